"""A question whose key is a bare yes or no."""

from random import Random

from tutorloop.course.model import Branch
from tutorloop.course.phrases import Language
from tutorloop.course.posing import Marked, Posed, Widget
from tutorloop.course.question_type import QuestionType, no_rules
from tutorloop.marking import Mark, Verdict
from tutorloop.marking.freetext.words import terms_in
from tutorloop.marking.intents import Intent, intent_of


class PosedYesNo(Posed):
    def widget(self, language: Language) -> Widget:
        return Widget("choice", language.buttons("yes", "no"))

    def judge(self, reply: str, context: str, quiz: bool) -> Marked:
        if (said := intent_of(reply)) not in (Intent.YES, Intent.NO):
            return Mark(Verdict.NO_ANSWER, "yes-or-no"), None
        matched = next((at for at, (_, key) in enumerate(self.options) if key == said), None)
        verdict = Verdict.CORRECT if matched == 0 else Verdict.INCORRECT
        return self.with_branch(Mark(verdict, found=str(said), matched=matched))

    def is_request(self, reply: str, intent: Intent, mark: Mark) -> bool:
        return not mark.is_answer and intent not in (Intent.READY, Intent.WAIT)

    def is_given_away_by(self, passage: str) -> bool:
        return len(self.prompt_terms & set(terms_in(passage))) >= len(self.prompt_terms) / 2

    def guesses(self, source: Random) -> list[str]:
        return ["yes", "no"]


def _yes_or_no(word: str) -> str:
    return "yes" if word.strip(".").lower() in ("yes", "true") else "no"


def _read_rules(branch: Branch, text: str) -> Branch:
    return no_rules(branch._replace(keys=tuple(map(_yes_or_no, branch.keys))), text)


TYPE = QuestionType(
    posed=PosedYesNo,
    example="Is 7 a prime number?\n- right yes\n- wrong no (odd-is-composite)",
    key=r"(yes|no|true|false)\b",
    usual=True,
    read_rules=_read_rules,
    attempts=lambda question: 1,
    write_key=_yes_or_no,
    notes={"yes-or-no": "Is that a **yes** or a **no**?"},
)
