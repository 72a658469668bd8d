"""Looks up a course's definitions and explanations, to answer a student's question."""

import math
import re
from collections import defaultdict
from functools import lru_cache
from random import Random
from typing import NamedTuple

from tutorloop.course.model import Course
from tutorloop.course.posing import draw
from tutorloop.course.rubrics import vocabulary_of
from tutorloop.course.template import fill
from tutorloop.marking.freetext.words import terms_in

_DEFINED = re.compile(r"\*\*([^*\n]{2,60})\*\*(?: \(([^()\n]{1,30})\))?")
_COVERS = 0.75  # of a question's words, weighed by their rarity


class Passage(NamedTuple):
    markdown: str
    lesson: str


class Glossary:
    """An index of a course. The first paragraph with a term in bold defines it and its acronym."""

    def __init__(self, course: Course) -> None:
        self.vocabulary = vocabulary_of(course)
        self.definitions: dict[tuple[str, ...], Passage] = {}
        self.index: dict[str, set[Passage]] = defaultdict(set)
        lessons = (course.lessons[name] for name in course.teaching)
        for section in (s for lesson in lessons for s in lesson.path if s.kind == "explain"):
            values = draw(section, {}, Random(0), first=True)
            for text in section.prose:
                passage = Passage(fill(text.source, values), section.lesson)
                for found in _DEFINED.finditer(passage.markdown):
                    for name in filter(None, found.groups()):
                        self.definitions.setdefault(terms_in(name), passage)
                for term in terms_in(passage.markdown) if "![" not in passage.markdown else ():
                    self.index[term].add(passage)
        self.size = len(set().union(*self.index.values()))

    def terms(self, text: str) -> tuple[str, ...]:
        return terms_in(" ".join(self.vocabulary.words(text)))

    def define(self, name: str) -> Passage | None:
        """Returns the passage that defines a term. Part of one will do, if only one term has it."""
        if not (wanted := self.terms(name)):
            return None
        partly = {found for term, found in self.definitions.items() if set(wanted) <= set(term)}
        return self.definitions.get(wanted) or (partly.pop() if len(partly) == 1 else None)

    def search(self, question: str) -> Passage | None:
        terms = {term: self.index.get(term, set()) for term in self.terms(question)}
        rarity = {t: math.log(1 + self.size / (len(found) or 1)) for t, found in terms.items()}
        scores: dict[Passage, float] = defaultdict(float)
        for term, found in terms.items():
            for passage in found:
                scores[passage] += rarity[term] / sum(rarity.values())
        ranks = {p: (round(scores[p], 6), -len(p.markdown)) for p in sorted(scores)}
        best = max(ranks, key=ranks.__getitem__, default=None)
        return best if best and scores[best] >= _COVERS else None


glossary_of = lru_cache(maxsize=8)(Glossary)
