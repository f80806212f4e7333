"""Tools as they are offered: their names, their schemas and search."""
