"""Has a model rank tutors on the paper's six criteria, in a shuffled order."""

import re
from collections.abc import Mapping
from random import Random

from tutorloop import llm
from tutorloop.tuning.dialogues import Dialogue

# What each means, then a better and a worse reply to a student who likes football and said "is it
# 12?".
CRITERIA = {
    "coherence": (
        "follows logically from what was said",
        "You added the two teams. What did the question ask for?",
        "Triangles have three sides.",
    ),
    "relevance": (
        "deals with this student's own question",
        "Let's test 12. Does it fit the second sentence?",
        "Maths is useful in many jobs.",
    ),
    "personalisation": (
        "suits this student's interests and style",
        "Think of it as goals in two halves. How many in the first?",
        "Calculate the first quantity.",
    ),
    "engagement": (
        "gets the student to take part",
        "Good start! Which number would you try next?",
        "Read the solution.",
    ),
    "consistency": (
        "keeps to the student's style and to what it said before",
        "As before, one step at a time. What comes first?",
        "Ignore my steps and do it all at once.",
    ),
    "inspiration": (
        "sparks curiosity",
        "What would change if there were twice as many?",
        "That is all.",
    ),
}


def transcript(dialogue: Dialogue) -> str:
    return "\n".join(f"{who.capitalize()}: {text}" for who, text in dialogue.turns)


def rank(
    judge: llm.Model, criterion: str, persona: str, entries: Mapping[str, str], random: Random
) -> list[str] | None:
    """Ranks the entries, best first. Returns None if the judge does not give each one once."""
    meaning, better, worse = CRITERIA[criterion]
    names, letters = random.sample(list(entries), len(entries)), "ABCDEFGH"[: len(entries)]
    ask = (
        f"Rank the tutors by {criterion}: how far the tutor {meaning}. Answer with letters only,"
        " the best first."
    )
    messages = [{"role": "system", "content": ask}]
    for first, second, ranking in ((better, worse, "A > B"), (worse, better, "B > A")):
        example = f"Student: I like football.\n\nTutor A:\n{first}\n\nTutor B:\n{second}"
        messages.append({"role": "user", "content": example})
        messages.append({"role": "assistant", "content": ranking})
    lettered = zip(letters, names, strict=True)
    shown = "\n\n".join(f"Tutor {letter}:\n{entries[name]}" for letter, name in lettered)
    messages.append({"role": "user", "content": f"Student: {persona}\n\n{shown}"})
    found = re.findall(rf"\b[{letters}]\b", judge.chat(messages, 4 * len(names), 0))
    if sorted(found) != list(letters):
        return None
    return [names[letters.index(letter)] for letter in found]


def duel(judge: llm.Model, criterion: str, persona: str, ours: str, theirs: str, seed: int) -> str:
    """Judges two tutors in both orders, so that a judge that favours a position gives a tie."""
    orders = ({"win": ours, "lose": theirs}, {"lose": theirs, "win": ours})
    verdicts = [rank(judge, criterion, persona, entries, Random(seed)) for entries in orders]
    if not (verdicts[0] and verdicts[1]):
        return "unreadable"
    return verdicts[0][0] if verdicts[0] == verdicts[1] else "tie"
