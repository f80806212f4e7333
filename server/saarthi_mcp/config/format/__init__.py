"""The format itself: its fields, their other spellings, and the words that restrict."""
