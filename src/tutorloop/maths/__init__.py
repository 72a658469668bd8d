"""Reads, compares and prints maths. Nothing that is read is ever executed."""

from tutorloop.maths.compare import same
from tutorloop.maths.nodes import MathsError, Node, TooLarge, Undefined
from tutorloop.maths.parser import parse
from tutorloop.maths.printer import to_latex, to_text
from tutorloop.maths.tokens import ParseContext

__all__ = [
    "MathsError",
    "Node",
    "ParseContext",
    "TooLarge",
    "Undefined",
    "parse",
    "same",
    "to_latex",
    "to_text",
]
