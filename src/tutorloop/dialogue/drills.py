"""Runs practice and review, which ask a lesson's questions alone, with fresh draws."""

from tutorloop.course import Lesson, Section
from tutorloop.course.posing import draw, pose
from tutorloop.dialogue.state import Frame
from tutorloop.dialogue.turn import Turn

MASTERY = 3  # right in a row, unaided
_REVIEW = 2  # questions at most; one is enough if it is right


def drill_questions(lesson: Lesson) -> list[Section]:
    """Returns the questions to drill. It prefers drawn ones, as a fixed answer is soon learned."""
    asking = [s for s in lesson.path if (s.question or s.steps) and s.when is None]
    varied = [section for section in asking if section.parameters]
    return [] if lesson.quiz else [s for s in varied if s.kind == "check"] or varied or asking


def ask_next(turn: Turn, lesson: Lesson) -> bool:
    """Asks the next question of a drill. Returns False when there have been enough."""
    frame, record, sections = turn.frame, turn.record, drill_questions(lesson)
    frame.revealed.clear()
    if turn.state.plan.mode == "practice":
        # Answers that wait for a mark break a streak, so more of them would only add to the pile.
        stuck = record.waiting >= MASTERY or (frame.position >= MASTERY and not record.asked)
        enough = record.streak >= MASTERY or stuck
    else:
        enough = record.streak > 0 or frame.position >= _REVIEW
    if enough or not sections:
        return False
    section = sections[(turn.state.seed + frame.position) % len(sections)]
    values = dict(draw(section, {}, turn.random, avoid=[frame.practised]))
    frame.position += 1
    frame.practised = pose(section, values).answer if section.question else ""
    turn.state.detours.clear()
    turn.state.stack.append(Frame(section.address, values=values))
    return True
