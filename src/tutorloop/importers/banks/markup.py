"""Converts a bank's HTML and plain text to Markdown."""

import base64
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

import nh3
from markdownify import MarkdownConverter

from tutorloop.display.render import escape, is_remote, latex_fault
from tutorloop.errors import InputError
from tutorloop.importers.items import Item
from tutorloop.importers.pictures import picture
from tutorloop.importers.result import Unconvertible

Files = Callable[[str], bytes | None]  # a picture, by the path that the bank gives
MAX_TAGS, MAX_TEXT = 5000, 100_000
_TEX = re.compile(r"\\\((.{1,2000}?)\\\)|\\\[(.{1,2000}?)\\\]|\$\$(.{1,2000}?)\$\$", re.S)
_MATHML = re.compile(r"<(?:\w+:)?math\b.*?</(?:\w+:)?math>", re.S)
_EMBEDDED = re.compile(r"<(iframe|video|audio|object|embed|applet|script|svg|canvas|input)\b", re.I)
_RAISED = {
    "sup": str.maketrans("0123456789+-−n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻ⁿ"),
    "sub": str.maketrans("0123456789+-n", "₀₁₂₃₄₅₆₇₈₉₊₋ₙ"),
}
_CLEANER = nh3.Cleaner(
    attributes={"a": {"href"}, "img": {"src", "alt", "data-equation-content"}, "ol": {"start"}},
    url_schemes={"http", "https", "data"},
)


class Markup(MarkdownConverter):
    """Converts one item's texts, and notes on the item whatever can't be carried over."""

    def __init__(self, item: Item, files: Files) -> None:
        super().__init__(bullets="*", newline_style="backslash", table_infer_header=True)
        self.item, self.files = item, files

    def __call__(self, text: str | None, form: str = "html") -> str:
        """Converts text in a format. Moodle's own is plain text that may hold HTML."""
        text = (text or "").strip()
        if len(text) > MAX_TEXT and len(re.sub(r"base64,[\w+/=]*", "", text)) > MAX_TEXT:
            raise Unconvertible(f"One of its texts has over {MAX_TEXT:,} characters.")
        if form == "markdown":
            text = text.replace("@{", r"\@{")
            return re.sub(r"!\[([^\]]*)\]\(([^)\s]+)\)", lambda m: self._picture(m[2], m[1]), text)
        if "plain" in form or (form != "html" and not re.search(r"</\w+>|<(?:br|img)\b", text)):
            return self.escape(re.sub(r"[ \t]*\n[ \t]*", "\n\n", text), set())
        if text.count("<") > MAX_TAGS:
            raise Unconvertible(f"Its HTML has over {MAX_TAGS:,} tags.")
        if found := _EMBEDDED.search(text):
            self.item.notes.append(f"An embedded {found[1].lower()} was left out.")
        try:
            markdown = self.convert(_CLEANER.clean(_MATHML.sub(_latex_in, text)))
        except RecursionError:
            raise Unconvertible("Its HTML is nested too deeply.") from None
        markdown = markdown.replace("\xa0", " ") + "\n"
        markdown = re.sub(r"(?<!\\)\\\n(?:\s*\\\n)*\s*", "\n\n", markdown)
        return re.sub(r"\n\s*\n", "\n\n", markdown).strip()

    def escape(self, text: str, parent_tags: set[str]) -> str:
        done, end = "", 0
        for found in _TEX.finditer(text):
            done, end = done + escape(text[end : found.start()]), found.end()
            latex = found[found.lastindex or 1]
            done += self._formula(latex, bool(found[2]), done[-1:], text[end : end + 1])
        return done + escape(text[end:])

    def _formula(self, latex: str, display: bool = False, before: str = "", after: str = "") -> str:
        latex = " ".join(latex.replace(r"\displaystyle", "").split())
        if fault := latex_fault(latex):
            self.item.notes.append(f"The formula {latex[:40]} is shown as typed: {fault}.")
            return escape(latex)
        if display:
            return f"$${latex}$$"
        # Touching a digit, a dollar would be read as money.
        return f"{' ' * before.isdecimal()}${latex}${' ' * after.isdecimal()}"

    def convert_img(self, el: Any, text: str, parent_tags: set[str]) -> str:
        if latex := el.get("data-equation-content"):
            return self._formula(latex, False, "0", "0")
        return self._picture(el.get("src") or "", el.get("alt") or "")

    def _picture(self, source: str, label: str) -> str:
        label = escape(" ".join(label.split()))
        if source.startswith(("http:", "https:")):
            self.item.notes.append("A picture on another site became a link.")
            return f"[{label or 'picture'}](<{source}>)"
        try:
            data: bytes | None
            if source.startswith("data:"):
                data = base64.b64decode(source.partition(",")[2])
            else:
                data = self.files(unquote(source.partition("?")[0]))
            if data is None:
                raise InputError(f"The picture {source[:80]} is not in the bank.")
            path, self.item.media[path] = (found := picture("A file", data))[0], found[1]
        except (InputError, ValueError) as error:
            self.item.notes.append(f"{error} Its place is marked.")
            return rf"\[missing picture{': ' * bool(label)}{label}\]"
        if not label:
            self.item.notes.append("A picture has no description for screen readers.")
        return f"![{label or 'Picture'}]({path})"

    def convert_a(self, el: Any, text: str, parent_tags: set[str]) -> str:
        if is_remote(address := el.get("href") or "") and address.startswith("http"):
            return f"[{text or escape(address)}](<{address}>)"
        self.item.notes += ["A link into the old system was left out."] * bool(address)
        return text

    def convert_sup(self, el: Any, text: str, parent_tags: set[str]) -> str:
        plain = el.get_text().strip()
        raised = str(plain.translate(_RAISED[el.name]))
        sign = "^" if el.name == "sup" else "_"
        return f"{sign}({text})" if set(raised) & set(plain) else raised

    convert_sub = convert_sup

    def convert_del(self, el: Any, text: str, parent_tags: set[str]) -> str:
        return f"(struck out: {text})"

    convert_s = convert_del

    def convert_u(self, el: Any, text: str, parent_tags: set[str]) -> str:
        self.item.notes.append("Underlined text is in bold.")
        return text.replace(text.strip(), f"**{text.strip()}**", 1) if text.strip() else text


def _latex_in(found: re.Match[str]) -> str:
    if not (latex := re.search(r"x-tex[^>]*>([^<]+)", found[0])):
        raise Unconvertible("It has a formula in MathML, with no LaTeX beside it.")
    return rf"\({latex[1]}\)"
