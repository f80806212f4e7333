"""Confines a local server with bubblewrap."""
