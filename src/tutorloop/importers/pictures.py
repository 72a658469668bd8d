"""Checks a picture from outside, and makes it a file of a course."""

import hashlib

import filetype

from tutorloop.display.render import IMAGES
from tutorloop.errors import InputError
from tutorloop.importers.xml import clean_svg

MAX_BYTES = 20_000_000


def picture(name: str, data: bytes) -> tuple[str, bytes]:
    """Returns the path to store a picture at, which comes from its content, and what to store."""
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is over {MAX_BYTES // 10**6} MB. Shrink it.")
    if (suffix := f".{filetype.guess_extension(data)}") not in IMAGES:
        if b"<svg" not in data[:4000]:
            raise InputError(f"{name} is not a picture. Use PNG, JPEG, GIF, WebP or SVG.")
        suffix, data = ".svg", clean_svg(name, data)
    return f"figures/{hashlib.sha256(data).hexdigest()[:12]}{suffix}", data
