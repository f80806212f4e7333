"""Records what a release offers, and finds what later code has broken. See docs/compatibility.md."""
