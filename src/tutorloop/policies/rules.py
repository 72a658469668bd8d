"""An ask-or-tell tactic, as rules that a teacher can read and the tutor can follow."""

from collections.abc import Mapping

from msgspec import Struct

EXPLORE = 0.1  # how often an adopted rule is gone against, so that it can still be tested

# What is logged at each step, in the four groups of Chi, Jordan, VanLehn and Litman.
FEATURES = {
    "autonomy": {
        "tells_since_ask": "the number of steps told since one was last asked",
        "asks_since_tell": "the number of steps asked since one was last told",
        "share_asked": "the share of steps that were asked",
        "share_asked_on_skill": "the share of this skill's steps that were asked",
        "share_helped": "the share of asked steps that needed help",
    },
    "time": {
        "seconds_studied": "the seconds studied so far",
        "seconds_on_problem": "the seconds spent on this problem",
        "seconds_since_skill": "the seconds of study since this skill last came up",
        "seconds_on_reply": "the seconds that the latest reply took",
    },
    "problem": {
        "step": "the step's number",
        "steps_in_problem": "the number of steps in the problem",
        "difficulty": "the step's difficulty",
        "prompt_words": "the number of words in the step",
        "steps_on_skill": "the number of steps met on this skill",
    },
    "performance": {
        "share_right": "the share of asked steps that were right at once",
        "share_right_on_skill": "the share of this skill's asked steps that were right at once",
        "streak": "the number right in a row",
        "last_right_on_skill": "the last result on this skill (1 if right)",
        "mastery": "mastery of this skill",
    },
}
_WORDS = {name: words for group in FEATURES.values() for name, words in group.items()}


class FeatureSplit(Struct, frozen=True):
    feature: str
    above: bool
    threshold: float

    def __str__(self) -> str:
        side = "over" if self.above else "at most"
        return f"{_WORDS.get(self.feature, self.feature)} is {side} {self.threshold:.6g}"


class Rule(Struct, frozen=True):
    when: list[FeatureSplit]
    action: str  # "ask", "tell" or "either"

    def __str__(self) -> str:
        verb = "ask or tell, either" if self.action == "either" else self.action
        conditions = " and ".join(map(str, self.when))
        return f"If {conditions}, {verb}." if conditions else f"Always {verb}."


class Tactic(Struct, frozen=True):
    adopted: bool
    rules: list[Rule]
    students: int
    evidence: str  # in words
    borrowed: bool = False  # adopted with the help of other skills' evidence

    @property
    def features(self) -> list[str]:
        return [*dict.fromkeys(condition.feature for rule in self.rules for condition in rule.when)]

    def chance_of_asking(self, context: Mapping[str, float]) -> float:
        for rule in self.rules:
            known = all(c.feature in context for c in rule.when)
            if known and all((context[c.feature] > c.threshold) == c.above for c in rule.when):
                return {"ask": 1 - EXPLORE, "tell": EXPLORE, "either": 0.5}[rule.action]
        return 0.5
