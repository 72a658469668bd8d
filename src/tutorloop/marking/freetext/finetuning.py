"""Tunes the entailment model on labels, and writes it for ONNX Runtime. It needs the ml extra."""

import logging
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import DebertaV2ForSequenceClassification
from transformers.utils import logging as transformers_logging

from tutorloop.files import Progress
from tutorloop.files.model_files import Array
from tutorloop.marking.freetext.entailment import DEBERTA, pair_of, pair_reader
from tutorloop.marking.freetext.fitting import fit_softmax, held_out_signals, labelled
from tutorloop.marking.freetext.model import QuestionModel, softmax

_PIECES = 450_000  # that training reads, at most. They take about four minutes on one core
_EPOCHS, _RATE = 8, 8e-5
_BATCH_PIECES = 600
_HELD_OUT = 0.12
_REACH = 64  # distances that attention tells apart. All 256 would nearly double the time
_HALF_IS_QUICKER = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
_BLEND = np.array([0.6, 0.5])


class _TrainingPair(NamedTuple):
    ids: list[int]
    kind: int
    quick: Array  # the quick model's chances, had it not seen this label


class _Classifier(torch.nn.Module):
    def __init__(self, kinds: int) -> None:
        super().__init__()
        transformers_logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        model: Any = DebertaV2ForSequenceClassification.from_pretrained(DEBERTA.folder)
        encoder = model.deberta.encoder
        middle = len(encoder.rel_embeddings.weight) // 2
        nearby = encoder.rel_embeddings.weight.data[middle - _REACH : middle + _REACH]
        encoder.rel_embeddings.weight = torch.nn.Parameter(nearby.clone())
        for layer in encoder.layer:
            layer.attention.self.pos_ebd_size = _REACH
        for frozen in (model.deberta.embeddings, encoder.rel_embeddings, encoder.LayerNorm):
            frozen.requires_grad_(False)
        # A right reply starts as one that entails the right answer, and any other as the rest.
        start = torch.full((kinds, 3), 0.25)
        entails = model.config.label2id["entailment"]
        start[:, entails], start[0] = 0, 0.5 * torch.eye(3)[entails]
        head = torch.nn.Linear(model.classifier.in_features, kinds)
        head.weight.data = start @ model.classifier.weight.data
        head.bias.data = start @ model.classifier.bias.data
        model.classifier, self.model = head, model

    def scores(self, ids: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.model(input_ids=ids, attention_mask=(ids != 0).long()).logits
        return logits.float()

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.scores(ids).softmax(-1)


def write_untuned(file: Path) -> None:
    _export(_Classifier(2), file)


def fine_tune(
    models: Mapping[str, QuestionModel], file: Path, progress: Progress = iter
) -> tuple[float, float]:
    """Tunes and writes it. Returns the quick model's weight, and its own: 0 if it does harm."""
    rows, random = _rows(models), Random(0)
    random.shuffle(rows)
    torch.manual_seed(0)
    classifier = _Classifier(len(rows[0].quick))
    held = rows[: min(int(len(rows) * _HELD_OUT), 400)]
    epochs = min(_PIECES / sum(len(row.ids) for row in rows), _EPOCHS)
    rest = rows[len(held) :]
    early = [b for _ in range(int(epochs) + 1) for b in _batches(rest, random)]
    early = early[: int(len(early) * epochs * 0.85 / (int(epochs) + 1))]
    # The held-out rows settle the blend, and are then learned from in the last steps.
    steps = early + _batches(held + random.sample(rest, len(held)), random)
    trained = [weight for weight in classifier.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(trained, fused=True)
    blend = _BLEND
    for at in progress(range(len(steps))):
        if at == len(early):
            blend = _blend(classifier, held)
        done = (at + 1) / (len(steps) + 1)
        optimiser.param_groups[0]["lr"] = _RATE * min(done / 0.1, (1 - done) / 0.9)
        wanted = torch.tensor([row.kind for row in steps[at]])
        scores = _scores(classifier.train(), steps[at])
        loss = torch.nn.functional.cross_entropy(scores, wanted, label_smoothing=0.03)
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(trained, 1)
        optimiser.step()
        optimiser.zero_grad()
    _export(classifier, file)
    return float(blend[0]), float(blend[1])


def _rows(models: Mapping[str, QuestionModel]) -> list[_TrainingPair]:
    tokenizer, rows = pair_reader(), []
    for model in models.values():
        if len(chosen := labelled(model)):
            question = model.question
            quick = question.pool(softmax(held_out_signals(model) @ model.shared.blend))
            for at, chances in zip(chosen, quick, strict=True):
                pair = pair_of(question.read(model.learned[at].reply), question.references)
                kind = int(question.kinds[model.classes[at]])
                rows.append(_TrainingPair(tokenizer.encode(*pair).ids, kind, chances))
    return rows


def _batches(rows: Sequence[_TrainingPair], random: Random) -> list[list[_TrainingPair]]:
    """Batches rows of about one length, so that little is spent on padding."""
    batches: list[list[_TrainingPair]] = [[]]
    for row in sorted(rows, key=lambda row: len(row.ids) * random.uniform(0.8, 1.2)):
        if len(batches[-1]) >= min(max(_BATCH_PIECES // len(row.ids), 8), 16):
            batches.append([])
        batches[-1].append(row)
    return random.sample(batches, len(batches))


def _scores(classifier: _Classifier, batch: Sequence[_TrainingPair]) -> torch.Tensor:
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row.ids) for row in batch], True)
    with torch.autocast("cpu", torch.bfloat16, enabled=_HALF_IS_QUICKER):
        return classifier.scores(ids)


def _blend(classifier: _Classifier, held: Sequence[_TrainingPair]) -> Array:
    with torch.no_grad():
        slow = torch.cat([_scores(classifier.eval(), [row]) for row in held]).log_softmax(1).numpy()
    quick = np.log(np.array([row.quick for row in held]) + 1e-9)
    truth = np.eye(quick.shape[1])[[row.kind for row in held]]
    blend = fit_softmax([np.dstack([quick, slow])], [truth], _BLEND, 200.0)
    gains = (truth * (np.log(softmax(np.dstack([quick, slow]) @ blend)) - quick)).sum(1)
    harms = gains.mean() < -1.64 * gains.std() / np.sqrt(len(gains))  # by more than chance would
    return np.array([1.0, 0.0]) if harms else blend


def _export(classifier: _Classifier, file: Path) -> None:
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".") as scratch:
        full, small = Path(scratch, "full.onnx"), Path(scratch, "small.onnx")
        with warnings.catch_warnings(action="ignore"):  # about tracing, which a test checks
            torch.onnx.export(
                classifier.eval(),
                (torch.arange(1, 20)[None],),
                full,
                input_names=["ids"],
                dynamic_axes={"ids": {1: "length"}},
                dynamo=False,
            )
        logging.disable(logging.WARNING)
        quantize_dynamic(full, small, ["Gather"], weight_type=QuantType.QInt8)
        logging.disable(logging.NOTSET)
        small.replace(file)
