"""Renders Markdown with LaTeX maths, as safe HTML and as plain text."""

import html
import re
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# As in Pandoc, maths hugs its dollars and no digit follows it, so "$5 and $8" is money.
MATHS = re.compile(r"\$\$(.+?)\$\$|(?<![\\\d])\$(?=\S)((?:\\.|[^$\\])+?)(?<=\S)\$(?!\d)", re.S)
IMAGES = frozenset({".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"})
VIDEOS = frozenset({".mp4", ".webm"})

_MATHML = nh3.Cleaner(
    tags={
        "math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "msup", "msub", "msubsup", "mfrac",
        "msqrt", "mroot", "mover", "munder", "munderover", "mtable", "mtr", "mtd", "mstyle",
        "mpadded", "mphantom", "menclose",
    },
    attributes={
        "*": {
            "display", "displaystyle", "scriptlevel", "stretchy", "fence", "form", "accent",
            "mathvariant", "linethickness", "width", "minsize", "maxsize", "columnalign",
            "notation", "movablelimits",
        }
    },
)  # fmt: skip
_CHILDREN = {"mfrac": 2, "msup": 2, "msub": 2, "mroot": 2, "msubsup": 3, "msqrt": 1}
_ENVIRONMENT = re.compile(r"\\begin\{([^}]*)\}")
_ENVIRONMENTS = re.compile(r"[bBpvV]?matrix|smallmatrix|array|cases|align\*?|split")
_SPECIAL = re.compile(
    r"[\\`*\[\]$]|(?<![^\W_])_|_(?![^\W_])|<(?=[a-zA-Z/!?])|&(?=#?\w+;)|@(?=\{)|~(?=~)"
    r"|(?<=^\d)[.)](?= |$)|(?<=^\d\d)[.)](?= |$)|^[#>]|^[-+=](?=[-= ]|$)",
    re.M,
)


class Rendered(NamedTuple):
    text: str
    html: str


class _LatexError(ValueError):
    pass


def escape(text: str) -> str:
    """Returns text that Markdown will show as it is."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def is_remote(address: str) -> bool:
    return address.startswith("//") or bool(re.match(r"[a-zA-Z][a-zA-Z+.-]+:", address))


def _convert(latex: str) -> Element:
    """Converts a formula to MathML. It also refuses what the converter would let pass."""
    bare = re.sub(r"\\[\\{}]", "", latex)
    if bare.count("{") != bare.count("}"):
        raise _LatexError("its braces don't pair up")
    for name in _ENVIRONMENT.findall(latex):
        if not _ENVIRONMENTS.fullmatch(name):
            raise _LatexError(f"there is no environment called {name}")
    try:
        root = convert_to_element(re.sub(r"(?<!\\)%", r"\\%", latex))
    except Exception as error:  # the converter's errors share no base class and have no text
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(error).__name__).lower()
        known = type(error).__module__.startswith("latex2mathml")
        raise _LatexError(words.removesuffix(" error") if known else "it is incomplete") from None
    for element in root.iter():
        if element.tag == "mi" and (element.text or "").startswith("\\"):
            raise _LatexError(f"there is no command {element.text}")
        if len(element) < _CHILDREN.get(element.tag, 0):
            raise _LatexError("a fraction, root or power is missing a part")
        # The converter leaves entities in its text. Serialising escapes whatever they stand for.
        element.text = element.text and html.unescape(element.text)
    return root


@lru_cache(maxsize=32768)
def latex_fault(latex: str) -> str:
    """Returns why a formula can't be shown, or "" if it can."""
    try:
        _convert(latex)
    except _LatexError as error:
        return str(error)
    return ""


@lru_cache(maxsize=8192)
def render_maths(latex: str, display: bool = False) -> Rendered:
    try:
        root = _convert(latex)
    except _LatexError:
        return Rendered(latex, f"<code>{html.escape(latex)}</code>")
    root.set("display", "block" if display else "inline")
    for element in root.iter("mo"):
        if element.text in ("(", ")", "[", "]", "|", "{", "}") and "fence" not in element.attrib:
            element.set("stretchy", "false")
    text = " ".join(_spell(root).replace("−", "-").split())
    return Rendered(text, _MATHML.clean(tostring(root, encoding="unicode")))


def _spell(element: Element) -> str:
    """Writes MathML on one line, as a student would type it."""
    tag, parts = element.tag, [_spell(child) for child in element]
    if tag == "mfrac":
        return f"{_grouped(parts[0])}/{_grouped(parts[1])}"
    if tag == "msqrt":
        return f"√({''.join(parts)})"
    if tag == "mroot":
        return f"√[{parts[1]}]({parts[0]})"
    if tag in ("msup", "msub", "msubsup"):
        marks = {"msup": "^", "msub": "_", "msubsup": "_^"}[tag]
        return parts[0] + "".join(m + _grouped(p) for m, p in zip(marks, parts[1:], strict=False))
    if tag in ("mtable", "mtr"):
        return ("; " if tag == "mtable" else ", ").join(parts)
    if not parts:
        return " " if tag == "mspace" else element.text or ""
    line = ""
    for at, (child, part) in enumerate(zip(element, parts, strict=True)):
        leading = not line.strip() or line.rstrip()[-1] in "(=<>≤≥≠,[{+−×·"
        if (part and part in "=<>≤≥≠≈×·÷∪∈→") or (part in ("+", "−", "±") and not leading):
            part = f" {part} "
        elif child.tag == "mfrac" and not (leading and _is_break(parts[at + 1 : at + 2])):
            part = f"({part})"
        line += part + (" " if part == "," and not _is_thousands(parts[at + 1 :]) else "")
    return line


def _is_break(following: list[str]) -> bool:
    return not following or following[0] in "=<>≤≥≠+−±,)]}"


def _is_thousands(following: list[str]) -> bool:
    return bool(following) and re.fullmatch(r"0\d\d(\.\d+)?", following[0]) is not None


def _grouped(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"[\d.]+|\w|√?\([^()]*\)", text) else f"({text})"


def _read_maths(state: StateInline, silent: bool) -> bool:
    found = state.src[state.pos] == "$" and MATHS.match(state.src, state.pos, state.posMax)
    if not found:
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.markup = found[1] or found[2], "$$" if found[1] else "$"
    state.pos = found.end()
    return True


def _write_maths(_renderer: Any, tokens: list[Token], at: int, *_: Any) -> str:
    return render_maths(tokens[at].content, tokens[at].markup == "$$").html


def _write_media(_renderer: Any, tokens: list[Token], at: int, *_: Any) -> str:
    source = html.escape(str(tokens[at].attrs["src"]))
    label = html.escape(_plain(tokens[at].children or []))
    if is_remote(source):  # embedding it would tell another site about every student
        return f'<a href="{source}" target="_blank" rel="noopener noreferrer">{label or source}</a>'
    if PurePosixPath(source).suffix.lower() in VIDEOS:
        return f'<video src="{source}" aria-label="{label}" controls preload="metadata"></video>'
    return f'<img src="{source}" alt="{label}">'


def _write_link(_renderer: Any, tokens: list[Token], at: int, *_: Any) -> str:
    address = html.escape(str(tokens[at].attrs["href"]))
    return f'<a href="{address}" target="_blank" rel="noopener noreferrer">'


def _plain(tokens: list[Token]) -> str:
    text, link = "", ""
    for token in tokens:
        if token.type == "formula":
            text += render_maths(token.content).text
        elif token.type == "image":
            text += f"[{_plain(token.children or [])}: {token.attrs['src']}]"
        elif token.type == "link_open":
            link = str(token.attrs["href"])
        elif token.type == "link_close" and not text.endswith(link):
            text += f" ({link})"
        elif token.type == "list_item_open":
            text += f"{token.info}. " if token.info else "• "
        elif token.type in ("td_close", "th_close"):
            text += " | "
        elif token.type in ("hardbreak", "paragraph_close", "heading_close", "tr_close"):
            text = text.removesuffix(" | ") + "\n"
        elif token.type == "softbreak":
            text += " "
        else:
            text += _plain(token.children) if token.children else token.content
    return text


# With `html` off, tags in a lesson are shown as text, and markdown-it refuses script links.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.inline.ruler.before("escape", "formula", _read_maths)
_MARKDOWN.add_render_rule("formula", _write_maths)
_MARKDOWN.add_render_rule("image", _write_media)
_MARKDOWN.add_render_rule("link_open", _write_link)


@lru_cache(maxsize=8192)
def render(markdown: str) -> Rendered:
    tokens = _MARKDOWN.parse(markdown)
    page = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return Rendered(_plain(tokens).strip(), page.strip())
