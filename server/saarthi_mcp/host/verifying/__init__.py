"""Lists and runs saved checks."""
