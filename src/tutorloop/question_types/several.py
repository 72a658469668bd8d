"""A question with lettered choices, of which the student must pick all that are right."""

from collections.abc import Mapping, Sequence

from tutorloop.course.question_type import TICK_BOX, QuestionType
from tutorloop.question_types.choice import PosedChoice


class PosedSeveral(PosedChoice):
    control, any_one = "several", False


def _wants_all(ticked: Sequence[str], settings: Mapping[str, str]) -> bool:
    return settings["pick"] == "several" if "pick" in settings else len(ticked) > 1


TYPE = QuestionType(
    posed=PosedSeveral,
    example="Which are even?\n- [x] 14\n- [ ] 21\n  - wrong (first-digit)\n- [x] 36",
    word=TICK_BOX,
    settings={"pick": ("one", "several")},
    recognises=_wants_all,
    write_settings=lambda rights: {} if len(rights) > 1 else {"pick": "several"},
    instruction="*Choose all that apply.*",
    notes={"more": "Those are right, but there's more to choose."},
)
