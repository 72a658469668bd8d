"""Reads a course's `language.toml`, and writes the English one that it starts from."""

import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from string import Formatter
from typing import Any

from tutorloop.course.findings import Finding, suggest
from tutorloop.course.phrases import OWN_PHRASES, Language, folded
from tutorloop.course.question_type import question_types

FILE = "language.toml"


def _entries(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for group, entries in table.items():
        for name, wording in entries.items() if isinstance(entries, dict) else [("", entries)]:
            yield f"{group}.{name}", wording if isinstance(wording, list) else [wording]


@cache
def template() -> str:
    """Returns the English file, with the phrases that the question types bring."""
    text = OWN_PHRASES
    for name, kind in question_types().items():
        added = {"note": kind.notes, "question": {name: kind.instruction}}
        for group, phrases in added.items():
            quoted = ((key, json.dumps(say, ensure_ascii=False)) for key, say in phrases.items())
            lines = "".join(f'"{key}" = {say}\n' for key, say in quoted if phrases[key])
            text = text.replace(f"\n[{group}]\n", f"\n[{group}]\n{lines}")
    return text


@cache
def english() -> Language:
    return Language(dict(_entries(tomllib.loads(template()))))


def _slots(wording: str) -> set[str]:
    slots = (slot for _, *slot in Formatter().parse(wording) if slot[0] is not None)
    return {f"{{{name}{'!' * bool(how or spec)}}}" for name, spec, how in slots}


def _fault(key: str, wordings: list[Any]) -> tuple[str, str] | None:
    if key not in (known := english().phrases):
        return f"The tutor has no phrase called {key}.", suggest(key, known, "Remove it.")
    if not (wordings and all(isinstance(wording, str) and wording.strip() for wording in wordings)):
        return f"{key} is not some text.", "Put its words in quotes."
    allowed = {"language.decimal": r"[.,]", "language.thousands": "[.,]|space"}
    allowed["language.code"] = r"[a-zA-Z]{2,3}(-\w{2,8})*"
    if not re.fullmatch(allowed.get(key, ".*"), wordings[0], re.S):
        return f"{key} can't be “{wordings[0]}”.", "See the note above it."
    wanted = _slots(known[key][0])
    try:
        fits = all(_slots(wording) <= wanted for wording in wordings)
    except ValueError:
        fits = False
    fix = f"Leave {' and '.join(sorted(wanted))} untranslated." if wanted else "Take them out."
    return None if fits else (f"{key} has curly brackets that the tutor can't fill.", fix)


def read_language(text: str, findings: list[Finding]) -> Language:
    """Reads a language file. Whatever it leaves out stays in English."""
    # A word processor curls the quotes that stand around a phrase.
    curled = r"(?m)(?<=[=\[,]) *[“”]|[“”](?= *(?:, *[“”\"]|\]|$))"
    text = re.sub(curled, '"', text.replace("\r\n", "\n"))
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        message, fix = f"I can't read this: {error}.", 'Write it like name = "words".'
        findings.append(Finding(FILE, int(line[1]) if line else 1, message, fix))
        return english()
    phrases = dict(english().phrases)
    for key, wordings in _entries(table):
        if fault := _fault(key, wordings):
            group, _, name = map(re.escape, key.partition("."))
            place = re.search(rf"^\[{group}\].*?^\"?{name}\"? *=", text, re.M | re.S)
            number = text.count("\n", 0, place.end() if place else 0) + 1
            findings.append(Finding(FILE, number, *fault))
        else:
            phrases[key] = wordings
    meanings = {
        folded(wording): english().phrases[key][0]
        for key, wordings in phrases.items()
        if key.startswith(("intents.", "button.")) and key != "intents.distress"
        for wording in wordings
        if wording not in english().phrases[key] and folded(wording)
    }
    return Language(phrases, meanings, translated=True)
