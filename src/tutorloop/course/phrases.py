"""Holds the tutor's phrases, the requests it understands and its number format, in one language."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

# The English phrases, apart from those that question types bring.
OWN_PHRASES = Path(__file__).with_name("language.toml").read_text(encoding="utf-8")
_DOTTED_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?!\d|\.\d)")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(\d+),(\d+)(?!\d|[.,]\d)")


def folded(text: str) -> str:
    """Returns the text without case, accents or punctuation."""
    parts = unicodedata.normalize("NFKD", text.casefold())
    letters = (char for char in parts if not unicodedata.combining(char))
    return " ".join(re.findall(r"[^\W_]+", "".join(letters)))


@dataclass(frozen=True, eq=False)
class Language:
    phrases: Mapping[str, list[str]]  # by "group.name"
    meanings: Mapping[str, str] = field(default_factory=dict)  # a plain request, and its English
    translated: bool = False  # the course has a language file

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
        """Returns a phrase's first wording."""
        return self.phrases[name][0].format(**fields)

    def buttons(self, *names: str) -> list[str]:
        return [self.phrases[f"button.{name}"][0] for name in names]

    def request(self, reply: str) -> str | None:
        """Returns the English for one of this language's requests, even with a slip in it."""
        if not self.meanings or len(said := folded(reply)) > 80:
            return None
        slips = int(len(said) > 4)
        found = process.extractOne(said, [*self.meanings], scorer=OSA.distance, score_cutoff=slips)
        return self.meanings[found[0]] if found else None

    def is_distress(self, reply: str) -> bool:
        signs = self.phrases["intents.distress"] if self.translated else ()
        return any(f" {folded(sign)} " in f" {folded(reply)} " for sign in signs)

    def read_numbers(self, reply: str) -> str:
        """Gives a reply's numbers a decimal point. Digits in a run such as 1,2,3 are a list."""
        if self.phrases["language.thousands"] == ["."]:
            reply = _DOTTED_THOUSANDS.sub(lambda number: number[0].replace(".", ""), reply)
        return _DECIMAL_COMMA.sub(r"\1.\2", reply) if self.comma else reply
