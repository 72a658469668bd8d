"""Tuning the entailment model."""

import pytest
from platformdirs import user_cache_path
from samples.free_text import LABELS, model


@pytest.mark.ml
def test_the_tuned_entailment_model_learns_and_exports_for_any_length(tmp_path, monkeypatch):
    from tutorloop.marking.freetext import entailment, finetuning
    from tutorloop.marking.freetext.reading import MINILM

    # A cache of its own: it is downloaded once, and the other tests don't mark with it.
    monkeypatch.setenv("TUTORLOOP_MODELS", str(user_cache_path("tutorloop-tests") / "with-ml"))
    for pretrained in (MINILM, entailment.DEBERTA):
        if not pretrained.present:
            pretrained.download()
    taught = model(LABELS)
    blend = finetuning.fine_tune({"gas": taught}, tmp_path / "tuned.onnx")
    tuned, asked = entailment.Entailment(tmp_path / "tuned.onnx", blend), taught.question
    replies = [
        "goes up since they bang into the sides really hard",
        "particles swell",
        "swell " * 300,
    ]
    right, *wrong = (tuned.chances(asked.read(text), asked.references)[0, 0] for text in replies)
    assert right > 0.6 > max(wrong)
