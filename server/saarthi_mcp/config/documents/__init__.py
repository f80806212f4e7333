"""A whole file: reading it, changing it, and converting another product's."""
