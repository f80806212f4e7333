"""Puts each question to the user once, wherever they are."""
