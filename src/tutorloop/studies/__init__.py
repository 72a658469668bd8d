"""Runs experiments: assigns conditions, computes statistics and writes the report."""
