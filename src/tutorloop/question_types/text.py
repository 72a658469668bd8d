"""A question answered with a term or in the student's own words. Its keys are in quotes."""

import re

from tutorloop.course.findings import Mistake
from tutorloop.course.model import Branch, Choice, Question, Text
from tutorloop.course.posing import Marked, Posed
from tutorloop.course.question_type import QUOTES, QuestionType, no_rules
from tutorloop.marking import Mark
from tutorloop.marking.choices import LETTERS
from tutorloop.marking.intents import WANTS_HELP, Intent, is_acknowledgement
from tutorloop.marking.text import is_phrase, mark_exactly, mark_text

_PATTERNS = re.compile(
    r" *,? *(?:and )?(must say|if it says)((?:(?: *,? *or|,)? *[\"“”][^\"“”]+[\"“”])+)", re.I
)


class PosedText(Posed):
    def prepare(self) -> None:
        self.wants_term = not self.question.is_open

    def judge(self, reply: str, context: str, quiz: bool) -> Marked:
        examples = [self.typed_key(at) for at in range(len(self.options))]
        rights, others = examples[: self.rights], examples[self.rights :]
        if exact := self.question.settings.get("exact"):
            return self.with_branch(mark_exactly(rights, others, reply, case=exact == "case"))
        return self.with_branch(mark_text(rights, others, reply, quiz=quiz))

    def is_request(self, reply: str, intent: Intent, mark: Mark) -> bool:
        if mark.matched is not None or not mark.is_answer:
            return not mark.is_answer
        words = reply.lower().split()
        asking = words[0] in ("i", "i'm", "im", "can", "could") and len(words) <= 8
        return (len(words) <= 3 or asking) if intent in WANTS_HELP else is_acknowledgement(reply)


def _read_patterns(branch: Branch, text: str) -> Branch:
    while found := _PATTERNS.match(text):
        patterns, text = tuple(re.findall(QUOTES, found[2])), text[found.end() :]
        if not all(re.match(r"\s*\w", pattern) for pattern in patterns):
            raise Mistake("A pattern must start with a word.", 'Write it like "cardio*".')
        if found[1].lower() == "must say":
            branch = branch._replace(must_say=(*branch.must_say, patterns))
        elif branch.kind == "right":
            fix = "Use “must say” here, and “if it says” on other branches."
            raise Mistake("A word alone must not make an answer right.", fix)
        else:
            branch = branch._replace(if_it_says=branch.if_it_says + patterns)
    return no_rules(branch, text.strip(" ,"))


def _finish(question: Question) -> Question:
    rights = (key for branch in question.branches if branch.kind == "right" for key in branch.keys)
    is_open = "exact" not in question.settings and any(map(is_phrase, rights))
    return question._replace(in_words=True, is_open=is_open, as_choice=_as_choice(question))


def _as_choice(question: Question) -> Question | None:
    """Makes a choice of each branch's first example. Only the first right branch gives one."""
    first, *others = question.branches
    offered = [first, *(branch for branch in others if branch.kind != "right")]
    if not 1 < len(offered) <= len(LETTERS):
        return None
    return question._replace(
        type="choice",
        branches=tuple(b._replace(keys=(), choice=at) for at, b in enumerate(offered)),
        choices=tuple(Choice(Text(b.keys[0], b.line), b is first) for b in offered),
        attempts=min(question.attempts, len(offered) - 1),
        shuffle=True,
    )


TYPE = QuestionType(
    posed=PosedText,
    example='What does water boil into?\n- right "steam" or "vapour"\n- wrong "ice" (freezes)',
    key=QUOTES,
    usual=True,
    settings={"exact": ("yes", "case")},
    read_rules=_read_patterns,
    finish=_finish,
    write_key=lambda answer: '"' + re.sub('["“”]', "'", answer) + '"',
)
