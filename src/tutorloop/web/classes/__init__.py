"""A class as a whole: its overview, settings, sections and staff."""
