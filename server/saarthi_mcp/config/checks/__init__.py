"""The checks behind the diagnostics, each with its fixes."""
