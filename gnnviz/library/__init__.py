"""The host for Python: results, and their figures in a notebook or a file."""
