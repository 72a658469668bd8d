"""Reads, reviews, splits and describes tutoring dialogues, kept as JSON lines."""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean

from msgspec import Struct

from tutorloop.files.jsonl import read_lines
from tutorloop.socratic import guard, prompts
from tutorloop.socratic.numbers import calculations_in, numbers_in
from tutorloop.socratic.working import ends_at

MIN_TURNS = 6  # each of two utterances


class Dialogue(Struct):
    problem: str
    answer: float
    persona: str
    strategy: str
    turns: list[tuple[str, str]]  # "tutor" or "student", and what they said
    source: str
    keep: bool | None = None  # nothing, until it has been reviewed

    def system(self, variant: str) -> str:
        """Writes the tutor's prompt. "no-simulation" has the persona in place of a strategy."""
        about = self.persona if variant == "no-simulation" else self.strategy
        return prompts.tutor(self.problem, about, socratic=variant != "no-socratic")

    @property
    def part(self) -> str:
        """Names its split, which goes by its problem so that none is in two as the data grows."""
        share = zlib.crc32(" ".join(self.problem.casefold().split()).encode()) % 100
        return "test" if share < 12 else "validation" if share < 17 else "train"

    @property
    def solved(self) -> bool:
        said = [text for who, text in self.turns if who == "student"]
        return ends_at(self.answer, said[-2:], set(numbers_in(self.problem)))

    def faults(self) -> list[str]:
        found, public, reached = [], self.problem, False
        for who, text in self.turns:
            reached = reached or (who == "student" and self.answer in numbers_in(text))
            if who == "tutor" and not reached and guard.reveals(text, self.answer, public):
                found.append("the tutor gives the answer")
            if who == "tutor" and not all(c.holds for c in calculations_in(text)):
                found.append("false arithmetic")
        if len({text for _, text in self.turns}) < 0.8 * len(self.turns):
            found.append("it repeats itself")
        return sorted(set(found))


class _MathDial(Struct):
    question: str
    ground_truth: str
    student_incorrect_solution: str
    student_profile: str
    conversation: str


def from_mathdial(path: Path) -> Iterator[Dialogue]:
    """Reads MathDial. Its profiles name a difficulty and no style, so that is the strategy."""
    for row in read_lines(path, _MathDial):
        turns = [("student", row.student_incorrect_solution.strip())]
        for utterance in row.conversation.split("|EOM|"):
            who, _, text = utterance.partition(":")
            text = re.sub(r"^\s*\((?:focus|probing|telling|generic)\)", "", text).strip()
            turns += [("tutor" if who.strip() == "Teacher" else "student", text)] if text else []
        persona, answer = row.student_profile, (numbers_in(row.ground_truth) or [0])[-1]
        strategy = f"Take one step at a time, and watch for this: {persona.partition('. ')[2]}"
        yield Dialogue(row.question, answer, persona, strategy, turns, "MathDial", keep=True)


def kept(dialogues: Iterable[Dialogue], part: str = "") -> list[Dialogue]:
    return [one for one in dialogues if one.keep is not False and part in ("", one.part)]


def statistics(dialogues: Sequence[Dialogue]) -> dict[str, float]:
    used = kept(dialogues)
    words = {
        who: [len(text.split()) for one in used for w, text in one.turns if w == who]
        for who in ("tutor", "student")
    }
    return {
        "dialogues": len(used),
        "rejected": len(dialogues) - len(used),
        "not_reviewed": sum(one.keep is None for one in used),
        **{part: len(kept(used, part)) for part in ("train", "validation", "test")},
        "turns": len(words["tutor"]),
        "turns_per_dialogue": round(len(words["tutor"]) / max(len(used), 1), 2),
        **{f"words_per_{who}_utterance": round(fmean(n or [0]), 2) for who, n in words.items()},
    }
