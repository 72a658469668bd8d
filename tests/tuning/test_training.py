"""Training an adapter."""

import pytest
from samples.dialogues import talk

from tutorloop import llm
from tutorloop.cli.tuning import SMALL_MODEL
from tutorloop.socratic import prompts


@pytest.mark.ml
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
