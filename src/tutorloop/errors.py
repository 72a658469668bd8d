"""The error that people are meant to read."""


class InputError(ValueError):
    """Something that a user gave us cannot be used. The message names the place and the fix."""
