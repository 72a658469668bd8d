"""Turns other formats into lesson text."""
