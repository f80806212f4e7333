"""JSON with comments: text to a tree with offsets and problems, and minimal edits back to text."""
