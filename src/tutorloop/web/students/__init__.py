"""Getting students into a class, and exporting, merging or erasing their records."""
