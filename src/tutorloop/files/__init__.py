"""Reads and writes files: users' tables, JSON lines and models."""
