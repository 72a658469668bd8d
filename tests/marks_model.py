"""The manual's rules for marks, written without the product's code, for one small course."""

from dataclasses import dataclass, field

WEIGHTS = {"sum": 1, "why": 2, "run": 3}
KEYS = {"sum": ("42", "24"), "run": ("3; 7; 5", "3; 4; 5")}  # before and after a fix
REPLIES = {
    "sum": ("42", "24", "17"),
    "why": ("ice is less dense than water", "its molecules sit further apart", "frozen is lighter"),
    "run": ("3; 7; 5", "3; 4; 5", "3; 4; 6", "9; 9; 9"),
}


def text_of_lesson(keys, *, quiz):
    blanks = "".join(f"- blank `{part}`\n" for part in keys["run"].split("; "))
    bodies = {
        "sum": f"What is the secret number?\n- right `{keys['sum']}`\n- hint: Guess.\n",
        "why": f'Why does ice float?\n- right "{REPLIES["why"][0]}"\n- hint: Think.\n'
        '- almost "because of its density" (vague)\n',
        "run": f"Count on: ___, ___, ___.\n{blanks}- hint: Up.\n",
    }
    return "---\nkind: quiz\n---\n" * quiz + "".join(
        f"## Question: {name}\nskills: {name}\ndifficulty: {WEIGHTS[name]}\n\n{body}\n"
        for name, body in bodies.items()
    )


def worth(question, reply, keys):
    """None is waiting."""
    if question == "why":
        return 1 if reply == REPLIES["why"][0] else None
    pairs = list(zip(reply.split("; "), keys[question].split("; "), strict=True))
    return round(sum(a == b for a, b in pairs) / len(pairs), 3)


@dataclass(eq=False)
class Attempt:
    reply: str
    credit: float | None
    label: int | None = None
    upheld: bool = False


@dataclass(eq=False)
class Question:
    attempts: list = field(default_factory=list)
    hinted_first: bool = False
    hinted: bool = False
    shown_at: int | None = None  # when it first showed anything of the student
    override: float | None = None
    overridden_at: int = 0

    @property
    def first(self):
        return 0 if self.hinted_first or not self.attempts else self.attempts[0].credit

    @property
    def credit(self):
        return (self.first or 0) if self.override is None else self.override

    @property
    def complete(self):
        solved = any(attempt.credit == 1 for attempt in self.attempts)
        return self.override == 1 or (solved and self.override != 0)

    @property
    def unmarked(self):
        return [a for a in self.attempts if a.credit is None and self.override is None]


@dataclass(eq=False)
class Go:
    """One student's run at the lesson or the quiz."""

    quiz: bool
    keys: dict
    began: int
    talk: object = None
    counts: bool = True
    questions: dict = field(default_factory=lambda: {name: Question() for name in WEIGHTS})
    left: list = field(default_factory=lambda: list(WEIGHTS))

    def moves_on(self):
        """From a question that a teacher has marked right while it was open."""
        question = self.questions[self.left[0]]
        solved = any(attempt.credit == 1 for attempt in question.attempts)
        return bool(question.attempts and (solved or question.override == 1) and self.left.pop(0))

    def answer(self, reply, now):
        name = self.left[0]
        question, credit = self.questions[name], worth(name, reply, self.keys)
        if credit != 1 and self.moves_on():
            return
        question.attempts.append(Attempt(reply, credit))
        question.shown_at = question.shown_at or now
        if self.quiz or credit in (1, None) or len(question.attempts) == 3:
            self.left.pop(0)

    def hint(self, now):
        if self.moves_on():
            return
        question = self.questions[self.left[0]]
        question.hinted, question.shown_at = True, question.shown_at or now
        question.hinted_first |= not question.attempts

    @property
    def score(self):
        return sum(WEIGHTS[n] * q.credit for n, q in self.questions.items()) / sum(WEIGHTS.values())

    @property
    def completion(self):
        return sum(question.complete for question in self.questions.values()) / len(WEIGHTS)

    @property
    def waiting(self):
        return sum(bool(question.unmarked) for question in self.questions.values())

    @property
    def review_rating(self):
        share = sum(question.credit for question in self.questions.values()) / len(WEIGHTS)
        return 3 if share >= 0.8 else 2 if share > 0.5 else 1

    def evidence(self):
        """When, the skill and the credit. What only a teacher marked has no time."""
        for name, q in self.questions.items():
            covered = q.shown_at and (self.quiz or q.shown_at < q.overridden_at)
            if q.shown_at:
                yield (
                    q.shown_at,
                    name,
                    q.override if covered and q.override is not None else q.first,
                )
            if q.override is not None and not covered:
                yield 0, name, q.override


def percent(share):
    return f"{min(int(share * 100 + 0.5 + 1e-9), 100 if share > 0.9999 else 99)}%"


def so_far(share, waiting):
    return percent(share) + f" so far, {waiting} to be marked" * bool(waiting)
