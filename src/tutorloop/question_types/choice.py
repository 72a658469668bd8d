"""A question with lettered choices, of which the student picks one."""

from functools import cached_property
from itertools import combinations
from random import Random

from tutorloop.course.phrases import Language
from tutorloop.course.posing import Control, Marked, Posed, Widget
from tutorloop.course.question_type import TICK_BOX, EditorForm, QuestionType
from tutorloop.course.template import fill
from tutorloop.display.render import render
from tutorloop.marking import Mark, Verdict
from tutorloop.marking.choices import LETTERS, pick

_MAX_LABEL = 80


class PosedChoice(Posed):
    """Also the base of the other types that show lettered choices."""

    control: Control = "choice"
    any_one = True  # any one of the right choices answers it

    def prepare(self) -> None:
        written = self.question.choices
        self.choices = [fill(written[at].text.source, self.values) for at in self.order]

    @cached_property
    def plain_choices(self) -> list[str]:
        return [render(choice).text for choice in self.choices]

    @cached_property
    def right_places(self) -> list[int]:
        """Where the right choices stand: in the order of the answer, if that has one."""
        return [place for place, at in enumerate(self.order) if self.question.choices[at].right]

    @cached_property
    def clash(self) -> tuple[int, int] | None:
        lines = [self.question.choices[at].text.line for at in self.order]
        pairs = combinations(zip(lines, self.choices, strict=True), 2)
        return next(((a, b) for (a, first), (b, second) in pairs if first == second), None)

    @cached_property
    def prompt(self) -> str:
        texts = enumerate((fill(text.source, self.values) for text, _ in self.question.pairs), 1)
        lines = [f"**{number}.** {text}" for number, text in texts]
        lines += [f"**{LETTERS[at]})** {choice}" for at, choice in enumerate(self.choices)]
        return "\n\n".join([fill(self.question.prompt.source, self.values), *lines]).strip()

    def widget(self, language: Language) -> Widget:
        texts = enumerate(" ".join(text.split()) for text in self.plain_choices)
        labels = [f"{LETTERS[at]})" + f" {text}" * (len(text) <= _MAX_LABEL) for at, text in texts]
        return Widget(self.control, labels)

    def judge(self, reply: str, context: str, quiz: bool) -> Marked:
        places = pick(self.plain_choices, reply, several=not self.any_one)
        reading = "; ".join(self.plain_choices[place] for place in sorted(places))
        picked, rights = ({self.order[at] for at in group} for group in (places, self.right_places))
        if picked <= rights if self.any_one else picked == rights:
            branch = next((b for b in self.question.branches if b.kind == "right"), None)
            return Mark(Verdict.CORRECT, found=reading), branch
        branch = next((b for b in self.question.branches if b.choice in picked - rights), None)
        return Mark(Verdict.INCORRECT, "more" if picked < rights else "", found=reading), branch

    @cached_property
    def answer(self) -> str:
        shown = (f"**{LETTERS[at]})** {self.choices[at].rstrip('.')}" for at in self.right_places)
        return (" / " if self.any_one else "; ").join(shown)

    @property
    def unlettered_answer(self) -> str:
        return "; ".join(self.choices[at] for at in self.right_places)

    @cached_property
    def right_reply(self) -> str:
        places = self.right_places[:1] if self.any_one else self.right_places
        return ", ".join(f"{LETTERS[at]})" for at in places)

    def mistakes(self) -> dict[str, str]:
        wrong = ((b.choice, b.tag) for b in self.question.branches if b.kind == "wrong")
        return {f"{LETTERS[self.order.index(at)]})": tag for at, tag in wrong if at is not None}

    def guesses(self, source: Random) -> list[str]:
        return [f"{letter})" for letter in LETTERS[: len(self.choices)]]


TYPE = QuestionType(
    posed=PosedChoice,
    example="shuffle: yes\nWhich is even?\n- [x] 14\n- [ ] 21\n  - wrong (first-digit)\n- [ ] 35",
    word=TICK_BOX,
    usual=True,
    # Once every other choice has been tried, the last one is no longer an answer.
    attempts=lambda question: min(max(sum(not c.right for c in question.choices), 1), 3),
    form=EditorForm("choosing", "choices", position=1),
    write_settings=lambda rights: {"pick": "one"} if len(rights) > 1 else {},
)
