"""Benchmark data sets, fetched on first use."""
