"""The built-in question types. Each module defines `TYPE`, and is found by its name."""
