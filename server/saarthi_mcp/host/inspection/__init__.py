"""Reports on servers and config files. Nothing here writes."""
