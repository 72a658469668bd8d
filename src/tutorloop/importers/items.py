"""Writes lesson text for a question, as a bank, a form or a model gives it."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count
from typing import NamedTuple
from unicodedata import normalize

from tutorloop.course.blocks import numbered_lines
from tutorloop.course.lessons import section_settings
from tutorloop.course.question_type import TICK_BOX, named_type, question_types
from tutorloop.course.questions import starts_item
from tutorloop.display.render import escape
from tutorloop.marking.keys import parse_key
from tutorloop.maths import MathsError

GAP = r"\_\_\_\_"


class Option(NamedTuple):
    text: str  # Markdown for a choice, and plain for a key
    credit: float = 1
    feedback: str = ""
    within: Decimal | None = None
    tag: str = ""


@dataclass
class Item:
    """A question to be written as lesson text, in Markdown. With no type, it is prose."""

    name: str = ""
    type: str | None = None
    prompt: str = ""
    options: list[Option] = field(default_factory=list)  # for ordering, in order
    pairs: list[tuple[str, str]] = field(default_factory=list)
    blanks: list["Item"] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)
    units: str = ""
    right: str = ""
    wrong: str = ""
    tell: str = ""
    hints: list[str] = field(default_factory=list)
    group: str = ""  # the lesson that it belongs in
    source: str = ""
    notes: list[str] = field(default_factory=list)  # what was changed on the way
    media: dict[str, bytes] = field(default_factory=dict)


def typed_as(answer: str) -> str:
    """Guesses how an answer that someone typed into a form or a cell should be marked."""
    if answer.strip(" .").lower() in ("yes", "no", "true", "false"):
        return "yes-no"
    has_words = re.search(r"[^\W\d]{3}|^[A-Z][a-z]?\d", re.sub("sqrt|sin|cos|tan|log", "", answer))
    if has_words or not re.search(r"[\d=^/√π]|@\{", answer):
        return "text"
    try:
        parse_key(answer)
    except MathsError:
        return "text"
    return "maths"


def new_name(words: str, taken: set[str]) -> str:
    """Makes an unused id from the first few words, and adds it to `taken`."""
    prose = re.sub(r"!\[.*?\)|\$.*?\$|@\{.*?\}", "", normalize("NFC", words[:300])).lower()
    name = stem = "-".join(re.findall(r"[^\W_]+", prose)[:5])[:40].strip("-") or "item"
    numbers = count(len(taken) if f"{stem}-9" in taken else 2)
    while name in taken:
        name = f"{stem}-{next(numbers)}"
    taken.add(name)
    return name


def escape_setting(line: str) -> str:
    """Escapes the colon of a line that would be taken for a setting."""
    name, colon, rest = line.partition(":")
    return f"{name}\\:{rest}" if colon and name.strip(" ").lower() in section_settings() else line


def escape_syntax(markdown: str) -> str:
    """Escapes Markdown, so that no line of it is taken for a heading, a setting or a branch."""
    lines = []
    for line in numbered_lines(markdown.strip().replace("<!--", r"<\!--")):
        text = line.text
        if not line.code:
            text = escape_setting(re.sub(r"^#{1,6} *(.+)", r"**\1**", text))
            text = re.sub(r"[-*+•–]", "∙", text, count=1) if starts_item(line) else text
        lines.append(text)
    fence = [line.lstrip()[:3] for line in lines if re.match(" *(```|~~~)", line)]
    return "\n".join(lines + fence[-1:] * (len(fence) % 2))


def bullet(head: str, text: str = "", indent: str = "") -> str:
    body = escape_syntax(text)
    body = "\n" * bool(re.match(r"```|~~~|\|", body)) + body  # a block must start its own line
    joint = " " if head.startswith("[") else ": "
    line = f"{indent}- {head}{joint * bool(body)}{body}".replace("\n", f"\n{indent}  ")
    return re.sub(r" +$", "", line, flags=re.M)


def key(item: Item, option: Option) -> str:
    assert item.type
    rules = [f"in {item.units}"] if item.units else []
    rules += [] if option.within is None else [f"within {option.within:f}"]
    return f"{question_types()[item.type].written_key(option.text)} {', '.join(rules)}".strip()


def wrong_branch(option: Option, written_key: str = "", indent: str = "") -> str:
    worth = f"worth {round(100 * option.credit, 2):g}%" if option.credit > 0 else ""
    head = " ".join(filter(None, ["wrong", written_key, worth, option.tag and f"({option.tag})"]))
    return bullet(head, option.feedback, indent)


def _says_something(option: Option) -> bool:
    return option.credit < 1 and bool(option.feedback or option.credit > 0)


def _joined(*texts: str) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def _typed(item: Item, first: str = "right", indent: str = "") -> list[str]:
    lines = []
    for at, option in enumerate(option for option in item.options if option.credit >= 1):
        head = f"{'right' if at else first} {key(item, option)}"
        lines.append(bullet(head, _joined(option.feedback, item.right), indent * bool(at)))
    wrongs = filter(_says_something, item.options)
    return lines + [wrong_branch(o, key(item, o), indent) for o in wrongs]


def _choices(item: Item) -> list[str]:
    lines = []
    for option in item.options:
        lines.append(bullet("[x]" if option.credit >= 1 else "[ ]", option.text))
        lines += [wrong_branch(option, indent="  ")] * _says_something(option)
    praise = _joined(*(o.feedback for o in item.options if o.credit >= 1), item.right)
    return lines + [bullet("right", praise)] * bool(praise)


def answer_of(item: Item) -> str:
    rights = [option.text for option in item.options if option.credit >= 1]
    if item.type and not question_types()[item.type].word:
        return f"**{escape(' '.join(f'{rights[0]} {item.units}'.split()))}**" if rights else ""
    pairs = [f"{left} → {right}" for left, right in item.pairs if left]
    return "\n\n".join(pairs or [*map(answer_of, item.blanks)] or rights)


def write(item: Item, kind: str = "Question") -> str:
    if item.type is None:
        return f"## {kind}: {item.name}\n\n{escape_syntax(item.prompt)}\n"
    written = named_type(item.type)
    if written.word == TICK_BOX:
        lines = _choices(item)
    elif not written.word:
        lines = _typed(item)
    else:
        lines = [
            bullet(written.word, re.sub(r"(?<!\S)(->|→)", "⟶", left) + f" -> {right}")
            for left, right in item.pairs
        ]
        lines += [bullet(written.word, option.text) for option in item.options]
        lines += [line for blank in item.blanks for line in _typed(blank, written.word, "  ")]
        lines += [bullet("right", item.right)] * bool(item.right)
    lines += [bullet("hint", hint) for hint in item.hints if hint]
    lines += [bullet("else", item.wrong)] * bool(item.wrong)
    lines += [bullet("tell", tell)] if (tell := item.tell or answer_of(item)) else []
    rights = [option.text for option in item.options if option.credit >= 1]
    settings = {**item.settings, **written.write_settings(rights)}
    top = "\n".join(
        f"{name}: {' '.join(value.split())}" for name, value in settings.items() if value
    )
    parts = [f"## {kind}: {item.name}", top, escape_syntax(item.prompt), "\n".join(lines)]
    return "\n\n".join(filter(None, parts)) + "\n"
