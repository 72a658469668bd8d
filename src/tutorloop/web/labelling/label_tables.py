"""A class's labels as a table, which `tutorloop mark text --train` reads too."""

from collections.abc import Iterator

from django.utils.translation import gettext

from tutorloop.course.blocks import slug
from tutorloop.course.findings import suggest
from tutorloop.course.posing import Posed
from tutorloop.course.rubrics import OTHER, sample_of
from tutorloop.dialogue.inputs import MAX_REPLY
from tutorloop.errors import InputError
from tutorloop.files.tables import parse_table
from tutorloop.marking.freetext.rubric import ANSWER, ID, LABEL
from tutorloop.web.access import StaffAccess
from tutorloop.web.core import sql
from tutorloop.web.labelling import labels, training
from tutorloop.web.models import Classroom, Label

MAX_BYTES, MAX_ROWS = 20_000_000, 50_000
KINDS = ("wrong", "almost", "right")


def rows(classroom: Classroom) -> Iterator[list[object]]:
    yield ["question_id", "answer", "label", "kind", "feedback"]
    added = {(row.question, row.name): row for row in classroom.added_classes.all()}
    for label in classroom.labels.order_by("id").iterator():
        own = added.get((label.question, label.name))
        made = [own.kind, own.feedback] if own else ["", ""]
        yield [label.question, label.text, label.name, *made]


def add(access: StaffAccess, name: str, data: bytes) -> int:
    """Imports all of a table's labels or none, changing no marks. Returns how many were new."""
    table, classroom = parse_table(name, data, (ID, ANSWER, LABEL), MAX_BYTES), access.classroom
    if len(table.numbers) > MAX_ROWS:
        fault = gettext("{name} has over {max_rows:,} rows. Split it.")
        raise InputError(fault.format(name=name, max_rows=MAX_ROWS))
    columns = map(table.column, (ID, ANSWER, LABEL, ("kind",), ("feedback",)))
    asked: dict[str, tuple[Posed, dict[str, labels.LabelOption]]] = {}
    with sql.writing():
        stored = classroom.labels.order_by("id").values_list("question", "text", "name")
        held = {row[:2]: row[2] for row in stored}
        new, batch = [], labels.next_batch(classroom)
        common = {"classroom": classroom, "batch": batch, "by": access.staff.user_id}
        for number, typed, text, label, kind, feedback in zip(table.numbers, *columns, strict=True):
            if not (label and text):
                continue
            try:
                if len(text) > MAX_REPLY or "\0" in text:
                    fault = f"an answer must be plain text of at most {MAX_REPLY:,} characters."
                    raise InputError(fault)
                if typed not in asked:
                    asked[typed] = _question(access, typed)
                posed, known = asked[typed]
                if slug(label) not in known and kind.lower() in KINDS:
                    added = labels.add_class(classroom, posed, label, kind.lower(), feedback)
                    known[slug(label)] = added
                if not (option := known.get(slug(label))):
                    fix = (
                        f"Use one of {', '.join(known)}, or give it a kind: wrong, almost or right."
                    )
                    raise InputError(f"that question has no class “{label[:60]}”. {fix}")
            except InputError as error:
                raise InputError(f"{name}, row {number}: {error}") from None
            address, text = posed.section.address, text.removeprefix("'")  # a spreadsheet's guard
            if held.get((address, text)) != option.name:
                held[address, text] = option.name
                fields = {"name": option.name, "right": option.right, "credit": option.right}
                new.append(Label(question=address, text=text, **common, **fields))
        Label.objects.bulk_create(new, 500)
        training.queue_refits(classroom.id, {label.question for label in new})
        access.audit(f"Imported {len(new):,} labels.")
    return len(new)


def _question(access: StaffAccess, typed: str) -> tuple[Posed, dict[str, labels.LabelOption]]:
    """Finds a question and its classes. Its lesson may be left out, if its id is unique."""
    sections, (lesson, _, name) = access.course.sections, typed.rpartition("#")
    found = [
        a for a, s in sections.items() if s.id == slug(name) and slug(lesson) in ("", s.lesson)
    ]
    if len(found) != 1 or not (posed := sample_of(access.course, found[0])):
        fix = suggest(typed, sections, "Write its id as lesson#question.")
        raise InputError(f"“{typed[:80]}” is not one text question of this course. {fix}")
    known = {option.name: option for option in labels.label_options(access.classroom, posed)}
    usual = {"correct": next(iter(known.values())), "incorrect": known[OTHER]}
    return posed, usual | known
