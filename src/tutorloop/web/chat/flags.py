"""What passes between a student and their teachers: flags, replies to them, and news of marks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass, fields

from django.db.backends.utils import CursorWrapper

from tutorloop import events, grading
from tutorloop.course.posing import pose
from tutorloop.course.template import fill
from tutorloop.dialogue.marker import MARKER
from tutorloop.grading.corrections import disputed_in, override_in, regrades_in
from tutorloop.web.core import sql
from tutorloop.web.courses import catalogue
from tutorloop.web.projections.change import Change

_MARKED = "marked"
_NO_TURN = -1  # for news that is about a whole question or quiz
_RELEVANT = events.Flagged | events.Replied | events.Read | events.Reopened | events.Correction


@dataclass
class _Flag:
    """A row of `models.Flag`, while events are applied to it."""

    reason: str
    turn: int
    question: str
    at: float
    text: str = ""
    context: str = ""
    markable: bool = False
    handled: bool = False
    open: bool = False
    answer: str = ""
    answered_before: int | None = None
    unread: bool = False


Flags = dict[tuple[str, int, str], _Flag]  # by reason, turn and question
_COLUMNS = [field.name for field in fields(_Flag)]


def apply(cursor: CursorWrapper, changes: Sequence[Change]) -> None:
    relevant = [c for c in changes if any(isinstance(e, _RELEVANT) for _, e, _ in c.entries)]
    _fold(cursor, relevant, afresh=False)


def rebuild(cursor: CursorWrapper, students: Sequence[int], changes: Sequence[Change]) -> None:
    _fold(cursor, changes, afresh=True)


def _fold(cursor: CursorWrapper, changes: Sequence[Change], *, afresh: bool) -> None:
    """Applies events to their flags. Only what differs is written, so a flag keeps its id."""
    query = f"SELECT work_id, id, {', '.join(_COLUMNS)} FROM web_flag WHERE work_id IN ({{}})"
    stored = defaultdict(list)
    ids = [change.conversation for change in changes]
    for conversation_id, number, *row in sql.rows_in(cursor, query, ids):
        stored[conversation_id].append((number, row))
    new, updated, gone = [], [], []
    for change in changes:
        rows = stored[change.conversation]
        flags = {} if afresh else {tuple(row[:3]): _Flag(*row) for _, row in rows}
        _follow(change, flags)
        for number, row in rows:
            if (flag := flags.pop(tuple(row[:3]), None)) is None:
                gone.append((number,))
            elif flag != _Flag(*row):
                updated.append((*astuple(flag), number))
        new += [(change.conversation, change.student, *vars(f).values()) for f in flags.values()]
    settings = ", ".join(f"{name} = %s" for name in _COLUMNS)
    sql.execute_each(cursor, "DELETE FROM web_flag WHERE id = %s", gone)
    sql.execute_each(cursor, f"UPDATE web_flag SET {settings} WHERE id = %s", updated)
    sql.insert(cursor, f"web_flag (work_id, student_id, {', '.join(_COLUMNS)})", new)


def _follow(change: Change, flags: Flags) -> None:
    handed_in = change.was_finished
    for turn, event, _ in change.entries:
        if isinstance(event, events.Flagged):
            flags[event.reason, turn, event.question] = _raised(change, turn, event)
        elif isinstance(event, events.Replied):
            for flag in flags.values():
                if flag.turn == event.turn and flag.reason != _MARKED:
                    flag.handled, flag.open = True, False
                    _tell(flag, event.text, turn)
        elif isinstance(event, events.Read):
            for flag in flags.values():
                flag.unread = False
        elif isinstance(event, events.Finished):
            handed_in = True
        elif isinstance(event, events.Reopened):
            handed_in = False
            flags.pop((_MARKED, _NO_TURN, ""), None)
        elif isinstance(event, events.Correction) and not change.is_quiz:
            _news_of_mark(flags, turn, event)
        elif isinstance(event, events.Correction) and handed_in:
            news = flags[_MARKED, _NO_TURN, ""] = _Flag(_MARKED, _NO_TURN, "", event.time)
            _tell(news, _new_score(change), turn)
    for flag in flags.values():
        if flag.reason == "dispute" and flag.question in change.histories:
            flag.open = not (flag.handled or _is_settled(change.histories[flag.question], flag))


def _tell(flag: _Flag, text: str, turn: int) -> None:
    if text:
        flag.answer, flag.answered_before, flag.unread = text, turn, True


def _news_of_mark(flags: Flags, turn: int, event: events.Correction) -> None:
    """Tells the student of a changed mark, in place of any news that it would contradict."""
    about = event.turn if isinstance(event, events.Regraded) else _NO_TURN
    for reason, earlier, question in list(flags):
        if (reason, question) == (_MARKED, event.question) and about in (earlier, _NO_TURN):
            del flags[reason, earlier, question]
    if event.told:
        news = _Flag(_MARKED, about, event.question, event.time)
        flags[_MARKED, about, event.question] = news
        _tell(news, event.told, turn)


def _new_score(change: Change) -> str:
    """Words a quiz's new score, but not which answer changed, since others may be taking it."""
    share, waiting = grading.score(change.sheet, grading.scored(change.course, change.plan.lessons))
    name, percent = "marked.so-far" if waiting else "marked.score", grading.percentage(share)
    return change.course.language.say(name, percent=f"{percent}%", waiting=waiting)


def _is_settled(history: grading.Log, dispute: _Flag) -> bool:
    """Says whether a teacher has given a disputed mark some other way."""
    regrade = regrades_in(history).get(disputed_in(history, dispute.turn)[0])
    return override_in(history) == 1 or (regrade is not None and regrade.verdict == "correct")


def _raised(change: Change, turn: int, event: events.Flagged) -> _Flag:
    flag = _Flag(event.reason, turn, event.question, event.time, event.text, open=True)
    course, history = change.course, change.histories.get(event.question, ())
    section = course.sections.get(event.question)
    draws = [e.values for at, e in history if isinstance(e, events.Asked) and at <= turn]
    if not (section and section.question and draws):
        return flag
    values, late = draws[-1], False
    if event.reason == "dispute":
        answer = disputed_in(history, turn)[1]
        choosing = section.question.choices or section.question.can_switch  # a letter says little
        flag.text = answer.reading if choosing and answer.marker == MARKER else answer.reply
        scored = section in grading.scored(course, change.plan.lessons)
        flag.markable = answer.role == "main" and change.plan.graded and scored
        values, late = answer.values, flag.markable and (answer.attempt > 1 or answer.helped)
    texts = (*course.owner_of(section).prose, section.question.prompt)
    parts = [fill(text.source, values) for text in texts]
    parts.append(f"The key: {pose(section, values).unlettered_answer}")
    parts += ["They had already missed it or had help, so this earns only completion."] * late
    flag.context = catalogue.with_media(course, "\n\n".join(parts))
    return flag
