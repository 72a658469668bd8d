"""Rewrites OATutor's markup as Markdown."""

import re
from collections.abc import Callable

from tutorloop.display.render import escape, latex_fault
from tutorloop.importers.items import escape_setting

_FIGURE = re.compile(r"##([\w.-]+\.\w+)(?:##)?")
# A backslash and an n break the line, except where they start a LaTeX command.
_LINE_BREAK = re.compile(r"\\n(?!(?:eq?|u|ot|abla)\b)")
_SUM = re.compile(r"sum\{([^{}]*)\}\{([^{}]*)\}\{([^{}]*)\}")


def latex(source: str) -> str:
    """Cleans LaTeX of the leftovers of the converter that OATutor's authors used."""
    source = re.sub(r"\\operatorname\{(\d+)\}", r"\1", source)
    source = re.sub(r"(?<![\^_}a-zA-Z])\{([a-zA-Z]{2,})\}(?=\^)", r"\1", source)  # {cd}^2 is c d²
    source = re.sub(r"(?<=[\d{])\{([a-zA-Z]{2,})\}(?=\^)", r"\1", source)
    source = re.sub(r"_{2,}", lambda found: r"\_" * len(found[0]), source)
    return source.replace("**", "^").replace(r"\=", "=").strip()


def markdown(source: str, figure: Callable[[str], str]) -> str:
    """Converts one text. `figure` gives the Markdown for a figure's file name."""
    source = _SUM.sub(_sum, source)
    source = _FIGURE.sub(lambda found: f"\n{found[0]}\n", source)
    parts = source.split("$$")
    # Maths may not span a line break, so close it before one and open it again after.
    parts = [
        _LINE_BREAK.sub("$$\n$$", p) if at % 2 else p.replace("\\n", "\n")
        for at, p in enumerate(parts)
    ]
    lines = (line.strip() for line in "$$".join(parts).split("\n"))
    paragraphs = (
        figure(found[1]) if (found := _FIGURE.fullmatch(line)) else _paragraph(line)
        for line in lines
    )
    return "\n\n".join(filter(None, paragraphs))


def _sum(found: re.Match[str]) -> str:
    top = r"\infty" if found[2] == "inf" else found[2]
    body = found[3].replace("**", "^").replace("*", r"\cdot ")
    body = re.sub(r"\^\(([^()]*)\)", r"^{\1}", body)
    return rf"$$\sum_{{{found[1]}}}^{{{top}}} {body}$$"


def _paragraph(line: str) -> str:
    text = ""
    for at, part in enumerate(line.split("$$")):
        formula = latex(part) if at % 2 else ""
        if formula and not latex_fault(formula):
            # Touching a digit or other maths, a dollar would not be read as maths.
            text += f"{' ' * bool(re.search(r'[0-9$]$', text))}${formula}$"
        else:
            plain = escape((formula or part).replace("**", "^").replace(r"\$", "$"))
            text += " " * (text.endswith("$") and plain[:1].isdecimal()) + plain
    return escape_setting(text.strip())
