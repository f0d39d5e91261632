"""Graphs in rows and columns, as people type them and spreadsheets save them."""
