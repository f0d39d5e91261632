"""A task as a file that other programs read, and that loads back whole."""
