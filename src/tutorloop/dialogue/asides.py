"""Answers a question that a student asks along the way, from the course's own text."""

import re
from collections.abc import Iterable

from tutorloop import events
from tutorloop.course.glossary import Passage, glossary_of
from tutorloop.course.posing import Posed
from tutorloop.course.template import fill
from tutorloop.dialogue import teacher
from tutorloop.dialogue.asking import open_questions
from tutorloop.dialogue.turn import Cue, Turn
from tutorloop.display.render import render
from tutorloop.marking.freetext.words import terms_in
from tutorloop.marking.intents import intent_of

_LEAD = r"(?:(?:so|um+|wait|but|and|sorry|ok|hang on|please|quick question)\W+)*"
_WHAT = r"(?:wh?at|wot|waht|wht)"
_DEFINE = re.compile(
    rf"{_LEAD}(?:{_WHAT} (?:does|do|dose) (?!you)(.+?) (?:mean|stand for)"
    rf"|(?:{_WHAT} (?:do (?:you|u) mean by|is meant by|is the meaning of)|{_WHAT}(?:'?s| is| are)"
    r"|(?:can (?:you|u) )?(?:define|explain)|meaning of) (.+?)"
    rf"|(?:remind me|tell me|i (?:don'?t know|forgot|forget)) {_WHAT} (.+?) (?:is|are|means?)"
    r")(?: means?)?(?: again| please)?\W*",
    re.I,
)
_AUXILIARY = r"(?:is|are|was|were|does|do|did|can|could|would|will|should)(?:n'?t)?"
# "Why not 44?" proposes an answer, and "when it is cold?" gives one.
_ANSWERS = r"\w+ a?bout|why not \S+$|(?:when|where) (?:it|they|you|we|there|the|an?) [^,]*$"
_ASKS = re.compile(
    rf"{_LEAD}(?:(?:why|how|when|where|who)(?:'s| {_AUXILIARY}) .*"
    rf"|(?!{_ANSWERS})(?:{_WHAT}|why|how|when|where|which|who)(?:'?s)? .*\?)",
    re.I,
)
_POLAR = re.compile(rf"{_LEAD}{_AUXILIARY} .*\?", re.I)
_GIVES_AWAY = 0.5  # of the words that a right answer adds to its question


def respond(turn: Turn, reply: str) -> bool:
    """Deal with such a question, which costs nothing. False if the reply is not one."""
    text = " ".join(reply.replace("’", "'").split())
    section = turn.course.sections.get(turn.frame.at)
    asking = bool(section and section.question)
    named = _DEFINE.fullmatch(text) if len(text) < 120 else None
    # Where an answer is awaited, "is it the pulse?" is one.
    if not (named or _ASKS.fullmatch(text) or (not asking and _POLAR.fullmatch(text))):
        return False
    glossary, open_now = glossary_of(turn.course), open_questions(turn)
    term = named[named.lastindex or 1] if named else ""
    passage = glossary.define(term) if named else None
    if not passage and _is_something_else(text):
        return False
    if turn.lesson.quiz:
        turn.say(turn.phrase("quiz.no-help"))
        return True
    asked = set() if passage else set(glossary.terms(text))
    passage = passage or glossary.search(text)
    about = set(terms_in(term or text))
    held_back = any(
        _gives_away(posed, asked, passage) or (passage and _tries_a_guess(posed, about, passage))
        for posed in open_now
    )
    if not (held_back or passage):
        turn.cue = Cue(len(turn.messages) + 1, "aside")
    if held_back:
        turn.say(turn.phrase("aside.held-back"))
    elif passage:
        turn.log(events.Helped(*turn.stamp, turn.frame.at if asking else "", "answer"))
        turn.say(f"{turn.phrase('aside.found')}\n\n{passage.markdown}")
    elif turn.state.plan.teacher:
        teacher.pass_on(turn, turn.frame.at if section else "", reply, "aside.passed-on")
    else:
        turn.say(turn.phrase("aside.unknown"))
    if asking:
        turn.frame.waiting = False  # so that it is put again
    else:
        turn.say(turn.phrase("pause.ask"))
    return True


def _is_something_else(text: str) -> bool:
    """A request such as "what's the answer?", or a sum. The key must have no say in this."""
    return bool(intent_of(text)) or not any(len(t) > 1 and t.isalpha() for t in terms_in(text))


def _tries_a_guess(posed: Posed, about: set[str], passage: Passage) -> bool:
    """Whether it may be about a candidate answer. Holding back only the right one would tell."""
    if posed.choices:
        options = (_terms(choice) for choice in posed.choices)
        return _covers_any(_terms(passage.markdown), options, _prompt_terms(posed))
    parts = (part.question for part in (posed, *posed.blanks))
    wants_term = any(part.type == "text" and not part.is_open for part in parts)
    return wants_term and not about <= _terms(posed.prompt)


def _terms(markdown: str) -> set[str]:
    return set(terms_in(render(markdown).text))


def _prompt_terms(posed: Posed) -> set[str]:
    return _terms(fill(posed.question.prompt.source, posed.values))


def _covers_any(said: set[str], answers: Iterable[set[str]], prompt: set[str]) -> bool:
    added = (words - prompt or words for words in answers)
    return any(len(words & said) > _GIVES_AWAY * len(words) for words in added)


def _gives_away(posed: Posed, asked: set[str], passage: Passage | None) -> bool:
    """Whether the student is asking the open question itself, or the passage answers it."""
    prompt = _prompt_terms(posed)
    if len(asked) > 1 and len(asked & prompt) >= 0.75 * len(asked):
        return True
    if passage is None:
        return False
    text = render(passage.markdown).text
    said = set(terms_in(text))
    if posed.keys:
        numbers = re.findall(r"\d+(?:\.\d+)?", posed.right_reply)
        return bool(numbers) and set(numbers) <= set(re.findall(r"\d+(?:\.\d+)?", text))
    if posed.question.type == "yes-no":
        return len(prompt & said) >= _GIVES_AWAY * len(prompt)
    written = [key for b in posed.question.branches if b.kind == "right" for key in b.keys]
    rights = [fill(key, posed.values) for key in written]
    answers = (set(terms_in(right)) for right in rights)
    return _covers_any(said, answers, prompt)
