"""The built-in question types. Each module or package defines `TYPE`, and is found by its name."""
