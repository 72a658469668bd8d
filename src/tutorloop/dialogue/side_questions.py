"""Answers a question that a student asks along the way, from the course's own text."""

import re

from tutorloop.course.glossary import Passage, glossary_of
from tutorloop.course.posing import Posed, covers_any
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


def respond(turn: Turn, reply: str) -> bool:
    """Answers a student's own question, at no cost. Returns False if the reply is not one."""
    text = " ".join(reply.replace("’", "'").split())
    asking = bool(turn.section and turn.section.question)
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
        turn.log_help(turn.frame.at if asking else "", "answer")
        turn.say(f"{turn.phrase('aside.found')}\n\n{passage.markdown}")
    elif turn.state.plan.teacher:
        teacher.pass_on(turn, turn.frame.at if turn.section else "", reply, "aside.passed-on")
    else:
        turn.say(turn.phrase("aside.unknown"))
    if asking:
        turn.frame.waiting = False  # so that it is put again
    else:
        turn.say(turn.phrase("pause.ask"))
    return True


def _is_something_else(text: str) -> bool:
    """Whether it is a sum, or a request such as "what's the answer?". The key has no say in it."""
    return bool(intent_of(text)) or not any(len(t) > 1 and t.isalpha() for t in terms_in(text))


def _tries_a_guess(posed: Posed, about: set[str], passage: Passage) -> bool:
    """Whether it may be about a candidate answer. Holding back only the right one would tell."""
    if posed.choices:
        choices = (render(choice).text for choice in posed.choices)
        return covers_any(render(passage.markdown).text, choices, posed.prompt_terms)
    return posed.wants_term and not about <= set(terms_in(render(posed.prompt).text))


def _gives_away(posed: Posed, asked: set[str], passage: Passage | None) -> bool:
    """Whether the student is asking the open question itself, or the passage answers it."""
    if len(asked) > 1 and len(asked & posed.prompt_terms) >= 0.75 * len(asked):
        return True
    return passage is not None and posed.is_given_away_by(render(passage.markdown).text)
