"""Cuts a lesson file into its front matter and sections, keeping line numbers."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from tutorloop.course.findings import Finding, suggest

KINDS = ("Explain", "Say", "Example", "Question", "Check", "Help", "Problem", "Step")

_COMMENT = re.compile(r"(?<!\\)<!--.*?(?:-->|\Z)", re.S)
_HEADING = re.compile(r"(#{1,6}) *([^\s#].*)")
_NAMED = re.compile(r"(\w+) *(?:[:–—-] *(.*))?")
_RULE = re.compile(r"([-*_]) *(?:\1 *){2,}|[—–]+-?")
_FENCE = re.compile(r" *(```|~~~)")


class SourceLine(NamedTuple):
    number: int
    text: str
    code: bool = False  # inside a fenced block, where nothing is syntax

    @property
    def is_rule(self) -> bool:
        return not self.code and bool(_RULE.fullmatch(self.text.strip()))


class SettingValue(NamedTuple):
    value: str
    line: int

    def items(self) -> tuple[str, ...]:
        """Returns the value as a list, which is written `[a, b]`, `a, b` or as `- a` lines."""
        parts = re.split(r"[,;\n]", self.value.strip().removeprefix("[").removesuffix("]"))
        return tuple(item for part in parts if (item := part.strip(" \"'“”‘’")))


@dataclass
class Block:
    kind: str
    name: str
    line: int
    lines: list[SourceLine] = field(default_factory=list)


def slug(name: str) -> str:
    return "-".join(re.findall(r"[\w.]+", name.lower()))


def natural_order(name: str) -> list[tuple[int, str]]:
    """Returns a sort key by which lesson 2 comes before lesson 10."""
    return [(int(n or 0), word) for n, word in re.findall(r"(\d{0,9})(\D*)", name.lower())]


def numbered_lines(text: str) -> list[SourceLine]:
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")).replace("\xa0", " ")
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    lines, fence = [], ""
    for number, line in enumerate(text.split("\n"), 1):
        marker = found[1] if (found := _FENCE.match(line)) else ""
        lines.append(SourceLine(number, line.rstrip().expandtabs(4), bool(fence or marker)))
        fence = "" if marker == fence else fence or marker
    return lines


def front_matter(
    lines: list[SourceLine], known: Collection[str], file: str, findings: list[Finding]
) -> tuple[dict[str, SettingValue], list[SourceLine]]:
    """Returns the settings at the top, and the lines after them.

    They look like YAML but are read as plain `name: value` lines, so a title may hold a colon.
    """
    settings: dict[str, SettingValue] = {}
    rest = [line for line in lines if line.text][:2]
    if rest and (heading := re.fullmatch(r"# +(.+)", rest[0].text)):
        settings["title"] = SettingValue(heading[1], rest[0].number)
        lines, rest = lines[rest[0].number :], rest[1:]
    if not rest or not rest[0].is_rule:
        return settings, lines
    start = lines.index(rest[0])
    end = next((at for at in range(start + 1, len(lines)) if lines[at].is_rule), None)
    if end is None:
        fix = "Put a line of three dashes (---) after the last setting."
        findings.append(Finding(file, rest[0].number, "The settings are never closed.", fix))
        return settings, lines[start + 1 :]
    name = ""
    for number, text, _ in lines[start + 1 : end]:
        if not text or text.lstrip().startswith("#"):
            continue
        if name in settings and text.startswith((" ", "- ")):
            more = text.strip().removeprefix("- ")
            earlier = settings[name]
            settings[name] = earlier._replace(value=f"{earlier.value}\n{more}".strip())
            continue
        name, colon, value = (part.strip() for part in text.partition(":"))
        if colon and (name := name.lower()) in known:
            quoted = re.fullmatch(r"([\"'])(.*)\1|“(.*)”", value)
            value = (quoted[2] or quoted[3] or "") if quoted else value
            settings[name] = SettingValue(value, number)
        else:
            fix = suggest(name, known, f"Write “name: value”, using one of: {', '.join(known)}.")
            findings.append(Finding(file, number, f"There is no setting called “{name}”.", fix))
    after = lines[end + 1 :]
    title = next((line for line in after if line.text), None)
    if title and title.text.startswith("# ") and not _kind(title.text[2:]):
        settings.setdefault("title", SettingValue(title.text[2:], title.number))
        after = after[after.index(title) + 1 :]
    return settings, after


def _kind(heading: str) -> re.Match[str] | None:
    found = _NAMED.fullmatch(heading.strip(" #*"))
    return found if found and found[1].capitalize() in KINDS else None


def split_blocks(lines: list[SourceLine], file: str, findings: list[Finding]) -> list[Block]:
    """Cuts lines into sections at their headings. Text before the first heading is a `Say`."""
    blocks = [Block("say", "", next((line.number for line in lines if line.text), 1))]
    for line in lines:
        heading = None if line.code else _HEADING.fullmatch(line.text)
        named = _kind(heading[2]) if heading else None
        if heading and named and (len(heading[1]) <= 2 or named[1].lower() == "step" or named[2]):
            blocks.append(Block(named[1].lower(), slug(named[2] or ""), line.number))
        elif heading and len(heading[1]) == 2:
            word = re.split(r"[\s:]", heading[2])[0]
            fix = suggest(word, KINDS, "Use ### for a heading inside a section.")
            fix = f"Put a colon after “{word}”." if word.capitalize() in KINDS else fix
            message = f"“{heading[2]}” is not a kind of section ({', '.join(KINDS)})."
            findings.append(Finding(file, line.number, message, fix))
            blocks.append(Block("", "", line.number))
        else:
            blocks[-1].lines.append(line)
    if not any(line.text for line in blocks[0].lines):
        del blocks[0]
    return [block for block in blocks if block.kind]


def paragraphs(lines: list[SourceLine]) -> list[list[SourceLine]]:
    """Splits lines into paragraphs at blank lines. A rule is a paragraph of its own."""
    runs: list[list[SourceLine]] = [[]]
    for at, line in enumerate(lines):
        if line.is_rule:
            runs += [[line], []]
        elif line.text or line.code:
            runs[-1].append(line)
        elif at + 1 < len(lines) and lines[at + 1].text.startswith(" ") and runs[-1]:
            runs[-1].append(line)  # an indented paragraph belongs to its list item
        elif runs[-1]:
            runs.append([])
    return [run for run in runs if run]
