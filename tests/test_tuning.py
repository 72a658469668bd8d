"""Synthesis, training and judging."""

import json
from random import Random

import pytest
from helpers import run
from model_server import ModelServer, Scripted

from tutorloop import llm
from tutorloop.cli.tuning import SMALL_MODEL
from tutorloop.files.jsonl import as_lines
from tutorloop.files.model_files import has_ml
from tutorloop.socratic import prompts
from tutorloop.tuning import dialogues, judging, synthesis

PAIR = ("Six bags hold 7 apples each. How many apples?", "6 * 7 = 42\n#### 42")
needs_ml = pytest.mark.skipif(not has_ml(), reason="needs the ml extra")


def talk(problem="What is 6 times 7?", *turns):
    turns = turns or [("tutor", "What do you notice?"), ("student", "Sevens."), ("tutor", "Go on.")]
    return dialogues.Dialogue(problem, 42, "I like bees.", "Use hives.", list(turns), "a test")


@pytest.mark.parametrize(("solved_at", "keep"), [(3, False), (6, None), (99, False)])
def test_only_solved_dialogues_of_over_five_turns_are_kept(solved_at, keep):
    tutor = Scripted(lambda sent: f"Question {'again ' * len(sent)}?")
    student = Scripted(lambda sent: "It is 42." if len(sent) // 2 >= solved_at else "Hmm.")
    assert synthesis.synthesise(tutor, student, [PAIR], 0).keep is keep
    assert ("42" in tutor.asked[-1][0]["content"], "42" in student.asked[0][0]["content"]) == (
        True,
        False,
    )


def test_review_finds_a_told_answer_and_false_sums():
    assert talk().faults() == []
    told = talk("How many?", ("tutor", "As 6 + 7 = 12, it is 42."), ("student", "42"))
    assert told.faults() == ["false arithmetic", "the tutor gives the answer"]


def test_the_split_is_by_problem():
    parts = {talk(f"Problem {n}").part == talk(f" problem  {n}").part for n in range(200)}
    assert parts == {True}
    assert {talk(f"Problem {n}").part for n in range(200)} == {"train", "validation", "test"}


def test_synthesis_carries_on_where_it_stopped(tmp_path):
    source, out = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_bytes(as_lines({"question": f"{PAIR[0]} {n}", "answer": PAIR[1]} for n in "ab"))
    with ModelServer("It is 42.") as server:
        command = ("tune", "synthesise", source, "-o", out, "--url", server.url, "--json")
        run(*command, "--limit", 1)
        server.asked.clear()
        assert json.loads(run(*command).stdout)["rejected"] == 2
    assert "apples? a" not in str(server.asked)


def test_a_judge_that_favours_a_position_gives_a_tie():
    fair = Scripted(lambda sent: "A > B" if "A:\ngood" in sent[-1]["content"] else "B > A")
    judges = (fair, Scripted("A > B"), Scripted("Both are nice."))
    verdicts = [judging.duel(judge, "coherence", "", "good", "poor", 1) for judge in judges]
    assert verdicts == ["win", "tie", "unreadable"]
    entries = {"x": "good", "y": "poor"}
    assert {judging.rank(fair, "relevance", "", entries, Random(n))[0] for n in range(8)} == {"x"}


@needs_ml
def test_training_has_its_loss_on_the_tutor_resumes_and_tutors(tmp_path, monkeypatch):
    from tutorloop.tuning import training

    tokenizer = llm.load_local(SMALL_MODEL)[1]
    ids, labels = training.encode(tokenizer, prompts.conversation("System.", talk().turns), 200)
    taught = tokenizer.decode([i for i, label in zip(ids, labels, strict=True) if label == i])
    assert taught == "What do you notice?<|im_end|>Go on.<|im_end|>"

    def stopping(steps):
        yield from steps[:2]
        raise KeyboardInterrupt

    monkeypatch.setattr(training, "_SAVE_EVERY", 2)
    recipe, seen = training.Recipe(SMALL_MODEL, steps=4, rank=4, rate=2e-3), []
    with pytest.raises(KeyboardInterrupt):
        training.train([talk()], tmp_path, recipe, stopping)
    losses = training.train([talk()], tmp_path, recipe, lambda steps: seen.extend(steps) or steps)
    assert (seen, len(losses), losses[-1] < losses[0]) == ([2, 3], 4, True)
    assert llm.open_model(str(tmp_path), seconds=120).chat(
        [{"role": "user", "content": "Hi"}], 5, 0
    )


@needs_ml
def test_reference_scores():
    from tutorloop.tuning.scoring import scores

    wanted = ["How many apples are in each of the bags?"]
    assert scores(wanted, wanted)["mean"] > 99.9
    assert scores(["Trains run late."], wanted)["ROUGE-1"] == 0
