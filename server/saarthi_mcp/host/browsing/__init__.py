"""Finds servers in the registries, adds them, and keeps them up to date."""
