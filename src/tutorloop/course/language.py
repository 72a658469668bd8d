"""The tutor's own words, what it understands and how it writes numbers, in a course's language."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from string import Formatter
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tutorloop.course.findings import Finding, suggest

FILE = "language.toml"
TEMPLATE = Path(__file__).with_name(FILE).read_text(encoding="utf-8")


def _entries(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for group, entries in table.items():
        for name, wording in entries.items() if isinstance(entries, dict) else [("", entries)]:
            yield f"{group}.{name}", wording if isinstance(wording, list) else [wording]


def _plain(text: str) -> str:
    letters = (
        c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c)
    )
    return " ".join(re.findall(r"[^\W_]+", "".join(letters)))


@dataclass(frozen=True, eq=False)
class Language:
    phrases: Mapping[str, list[str]]  # by "group.name"
    meanings: Mapping[str, str] = field(default_factory=dict)  # a plain request, and its English

    @property
    def code(self) -> str:
        return self.phrases["language.code"][0]

    @property
    def is_english(self) -> bool:
        return self.code.lower().partition("-")[0] == "en"

    @property
    def comma(self) -> bool:
        return self.phrases["language.decimal"] == [","]

    def say(self, name: str, **fields: object) -> str:
        """A phrase's first wording."""
        return self.phrases[name][0].format(**fields)

    def request(self, reply: str) -> str | None:
        """The English for a reply that is one of this language's requests, or a slip from one."""
        if not self.meanings or len(said := _plain(reply)) > 80:
            return None
        if found := process.extractOne(
            said, list(self.meanings), scorer=OSA.distance, score_cutoff=int(len(said) > 4)
        ):
            return self.meanings[found[0]]
        return None

    def is_distress(self, reply: str) -> bool:
        signs = () if self is ENGLISH else self.phrases["intents.distress"]
        return any(f" {_plain(sign)} " in f" {_plain(reply)} " for sign in signs)

    def read_numbers(self, reply: str) -> str:
        """With a decimal point. Digits in a run such as 1,2,3 are a list."""
        if self.phrases["language.thousands"] == ["."]:
            reply = re.sub(
                r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?!\d|\.\d)",
                lambda n: n[0].replace(".", ""),
                reply,
            )
        return (
            re.sub(r"(?<![\d.,])(\d+),(\d+)(?!\d|[.,]\d)", r"\1.\2", reply) if self.comma else reply
        )


ENGLISH = Language(dict(_entries(tomllib.loads(TEMPLATE))))


def with_commas(number: str, *, latex: bool) -> str:
    return re.sub(r"(\d+)\.(\d+)", r"\\text{\1,\2}" if latex else r"\1,\2", number)


def _slots(wording: str) -> set[str]:
    return {
        f"{{{name}{'!' * bool(how or spec)}}}"
        for _, name, spec, how in Formatter().parse(wording)
        if name is not None
    }


def _fault(key: str, wordings: list[Any]) -> tuple[str, str] | None:
    if key not in ENGLISH.phrases:
        return f"The tutor has no phrase called {key}.", suggest(key, ENGLISH.phrases, "Remove it.")
    if not (wordings and all(isinstance(wording, str) and wording.strip() for wording in wordings)):
        return f"{key} is not some text.", "Put its words in quotes."
    allowed = {
        "language.decimal": r"[.,]",
        "language.thousands": "[.,]|space",
        "language.code": r"[a-zA-Z]{2,3}(-\w{2,8})*",
    }
    if not re.fullmatch(allowed.get(key, ".*"), wordings[0], re.S):
        return f"{key} can't be “{wordings[0]}”.", "See the note above it."
    wanted = _slots(ENGLISH.phrases[key][0])
    try:
        fits = all(_slots(wording) <= wanted for wording in wordings)
    except ValueError:
        fits = False
    fix = f"Leave {' and '.join(sorted(wanted))} untranslated." if wanted else "Take them out."
    return None if fits else (f"{key} has curly brackets that the tutor can't fill.", fix)


def read_language(text: str, findings: list[Finding]) -> Language:
    """Whatever the file leaves out stays in English."""
    # A word processor curls the quotes that stand around a phrase.
    text = re.sub(
        r"(?<=[=\[,]) *[“”]|[“”](?= *(?:, *[“”\"]|\]|$))",
        '"',
        text.replace("\r\n", "\n"),
        flags=re.M,
    )
    try:
        table = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        findings.append(
            Finding(
                FILE,
                int(line[1]) if line else 1,
                f"I can't read this: {error}.",
                'Write it like name = "words".',
            )
        )
        return ENGLISH
    phrases = dict(ENGLISH.phrases)
    for key, wordings in _entries(table):
        if fault := _fault(key, wordings):
            group, _, name = map(re.escape, key.partition("."))
            place = re.search(rf"^\[{group}\].*?^\"?{name}\"? *=", text, re.M | re.S)
            findings.append(
                Finding(FILE, text.count("\n", 0, place.end() if place else 0) + 1, *fault)
            )
        else:
            phrases[key] = wordings
    meanings = {
        _plain(wording): ENGLISH.phrases[key][0]
        for key, wordings in phrases.items()
        if key.startswith(("intents.", "button.")) and key != "intents.distress"
        for wording in wordings
        if wording not in ENGLISH.phrases[key] and _plain(wording)
    }
    return Language(phrases, meanings)
