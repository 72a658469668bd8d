"""Reads Moodle's GIFT: questions in plain text, parted by blank lines."""

import re
from collections.abc import Iterator
from functools import partial

from tutorloop.errors import InputError
from tutorloop.importers.banks import answers
from tutorloop.importers.banks.markup import Files, Markup
from tutorloop.importers.items import GAP, Item, Option
from tutorloop.importers.result import Remark, Unconvertible
from tutorloop.importers.sources import BankFile

# An escaped sign is hidden as a noncharacter until the question has been taken apart.
_HIDDEN = {sign: chr(0xFDD0 + at) for at, sign in enumerate("\\:#={}~n")}
_SHOWN = str.maketrans({code: "\n" if sign == "n" else sign for sign, code in _HIDDEN.items()})
_FORMAT = re.compile(r"\s*\[(html|plain|markdown|moodle)\]", re.I)


def read(file: BankFile) -> Iterator[Item | Remark]:
    try:
        text = file.data.decode("utf-8-sig")
    except UnicodeDecodeError:
        fix = "Save it again, choosing the UTF-8 encoding."
        raise InputError(f"{file.path} is not UTF-8 text. {fix}") from None
    group, lines = "", re.sub(r"\r\n?", "\n", text).split("\n")
    text = "\n".join("//" if line.lstrip().startswith("//") else line.rstrip() for line in lines)
    line, end = 1, 0
    for block in re.finditer(r"(?:.+\n?)+", text):
        line, end = line + text.count("\n", end, block.start()), block.start()
        body = re.sub(r"^//$\n?", "", block[0], flags=re.M).strip()
        if category := re.match(r"\$CATEGORY:(.*)", body, re.I):
            group, body = category[1].rpartition("/")[2].strip(), body[category.end() :].strip()
        if body:
            hidden = re.sub(r"\\([\\:#={}~n])", lambda found: _HIDDEN[found[1]], body)
            item = Item(group=group, source=f"{file.name}, line {line}")
            yield answers.fill_or_skip(item, partial(_read, hidden, file.find_picture))


def _read(text: str, files: Files, item: Item) -> None:
    if title := re.match(r"::(.*?)::", text, re.S):
        item.name, text = title[1].translate(_SHOWN), text[title.end() :]
    markup = Markup(item, files)
    usual = found[1].lower() if (found := _FORMAT.match(text)) else "moodle"

    def shown(part: str) -> str:
        own = _FORMAT.match(part)
        if usual == "markdown":
            part = _FORMAT.sub("", part)
        else:  # a line that merely wraps is not a new paragraph
            part = re.sub(r"\s*\n\s*", " ", part[own.end() if own else 0 :])
        return markup(part.translate(_SHOWN), own[1].lower() if own else usual)

    if "{" not in text and "}" not in text:
        item.prompt = shown(text)
        return
    if not (parts := re.fullmatch(r"([^{}]*)\{([^{}]*)\}([^{}]*)", text)):
        raise Unconvertible(
            "It needs one pair of curly brackets. Leave a blank line between questions, and write"
            r" \{ for a bracket."
        )
    before, inside, after = parts.groups()
    stray_stop = after.strip() == "." and before.rstrip().endswith(("?", "."))
    gap = "\ufdef" if after.strip() and not stray_stop else ""
    item.prompt = shown(before + gap + after).replace("\ufdef", GAP)
    inside, general = inside.rsplit("####", 1) if "####" in inside else (inside, "")
    if not (inside := inside.strip()):
        raise Unconvertible(answers.ESSAY)
    truth, *comments = inside.split("#", 2)
    if inside.startswith("#"):
        answers.set_numbers(item, [_number(o, shown(o.feedback)) for o in _options(inside[1:], 1)])
    elif "~" in inside:
        options = [
            o._replace(text=shown(o.text), feedback=shown(o.feedback)) for o in _options(inside, 0)
        ]
        answers.set_choices(item, options, several="=" not in inside)
        item.settings["shuffle"] = "yes"
    elif "=" in inside and "->" in inside:
        pairs = [part.partition("->") for part in inside.split("=")[1:]]
        if not all(arrow for _, arrow, _ in pairs):
            raise Unconvertible("One of its pairs has no arrow.")
        item.type = "matching"
        item.pairs = [(shown(a), markup(b.translate(_SHOWN), "plain")) for a, _, b in pairs]
    elif truth.strip().upper() in ("T", "TRUE", "F", "FALSE"):
        (wrong, right, *_), true = map(shown, [*comments, "", ""]), truth.strip()[0] in "Tt"
        item.type = "choice"
        sides = (("True", true), ("False", not true))
        item.options = [Option(word, holds, right if holds else wrong) for word, holds in sides]
    else:
        options = [
            o._replace(text=o.text.translate(_SHOWN), feedback=shown(o.feedback))
            for o in _options(inside, 1)
        ]
        answers.set_words(item, options)
    answers.finish(item, shown(general))


def _options(inside: str, unmarked: float) -> Iterator[Option]:
    for sign, body in re.findall(r"([=~]|^)([^=~]*)", inside.strip()):
        if sign or body.strip():
            weight = re.match(r"\s*%(-?\d+(?:[.,]\d+)?)%", body)
            usual = {"=": 1, "~": 0}.get(sign, unmarked)
            credit = float(answers.number(weight[1])) / 100 if weight else usual
            text, _, feedback = body[weight.end() if weight else 0 :].partition("#")
            yield Option(text.strip(), credit, feedback)


def _number(option: Option, feedback: str) -> Option:
    if ".." in option.text:
        low, high = map(answers.number, option.text.split("..", 1))
        return answers.range_option(low, high, option.credit, feedback)
    value, _, within = option.text.partition(":")
    return Option(value or "*", option.credit, feedback, answers.number(within or "0"))
