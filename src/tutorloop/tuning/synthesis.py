"""Makes dialogues between a tutor agent and a student agent, each with its own prompt."""

from collections.abc import Sequence
from functools import cache

from tutorloop import llm
from tutorloop.socratic import profiles, prompts
from tutorloop.socratic.numbers import numbers_in
from tutorloop.tuning.dialogues import MIN_TURNS, Dialogue

MAX_TURNS = 10
# Made-up characters, for the student agent to play.
PERSONAS = (
    "I spend my time at the skate park and learn tricks by falling off. I guess first and"
    " check later.",
    "I keep a notebook of the birds I see. I like quiet, and I want every step written in order.",
    "I write comics about space. I get bored by drills, and I want to know where a problem"
    " is going.",
    "I help at my family's market stall. Sums make sense to me when they are about real money.",
    "I play the cello and like patterns. I worry about being wrong, so I think for ages"
    " before I speak.",
    "I build machines in video games with my friends. I talk my way through things and skip"
    " the instructions.",
)
UNSEEN_PERSONAS = (
    "I bake every weekend and change the recipes. I need to picture the amounts.",
    "I play chess and like to plan the whole game. I dislike being hurried.",
    "I run cross-country and track my times. I give up on long explanations.",
)


@cache
def strategy_of(model: llm.Model, persona: str) -> str:
    return profiles.write_strategy(model, persona, profiles.infer_styles(model, persona))


def converse(
    tutor: llm.Model,
    student: llm.Model,
    problem: str,
    solution: str,
    persona: str,
    system: str = "",
    turns: int = MAX_TURNS,
) -> Dialogue:
    """Has the two agents talk until the student reaches the answer.

    By default the tutor has a strategy and the solution.
    """
    strategy = "" if system else strategy_of(tutor, persona)
    secret = f"The solution, for your eyes only: {solution}"
    system = system or prompts.tutor(problem, strategy, more=secret)
    playing = (
        f"You are a student of about ten, who says of themselves: {persona}\nYou are working"
        f" on: {problem}\n"
        "Answer only what your tutor asks, in one or two sentences, and make the mistakes"
        " that such a student would."
    )
    answer = (numbers_in(solution) or [0])[-1]
    made = Dialogue(problem, answer, persona, strategy, [], f"synthesised by {tutor.name}")
    while len(made.turns) < 2 * turns and not made.solved:
        made.turns.append(("tutor", tutor.chat(prompts.conversation(system, made.turns), 100)))
        reply = student.chat(prompts.conversation(playing, made.turns, "student"), 70)
        made.turns.append(("student", reply))
    return made


def synthesise(
    tutor: llm.Model, student: llm.Model, problems: Sequence[tuple[str, str]], number: int
) -> Dialogue:
    """Makes one dialogue. An unsolved or short one is marked rejected, so it is not redone."""
    made = converse(tutor, student, *problems[number], PERSONAS[number % len(PERSONAS)])
    made.keep = None if made.solved and len(made.turns) >= 2 * MIN_TURNS else False
    return made
