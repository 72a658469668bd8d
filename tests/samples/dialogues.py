"""A tiny problem and a dialogue about it."""

from tutorloop.tuning import dialogues

PAIR = ("Six bags hold 7 apples each. How many apples?", "6 * 7 = 42\n#### 42")


def talk(problem="What is 6 times 7?", *turns):
    turns = turns or [("tutor", "What do you notice?"), ("student", "Sevens."), ("tutor", "Go on.")]
    return dialogues.Dialogue(problem, 42, "I like bees.", "Use hives.", list(turns), "a test")
