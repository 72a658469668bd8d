"""Fits the weights that mark free text before a teacher has labelled anything.

    python benchmarks/text_prior.py DATA/answers > src/tutorloop/marking/freetext/prior.json

It reads the training rows of each set in the folder, and counts every label but `correct` as wrong.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from tutorloop.files.tables import read_table
from tutorloop.marking.freetext import batch, supplies
from tutorloop.marking.freetext.features import PROFILE
from tutorloop.marking.freetext.fitting import fit_softmax, held_out_signals, labelled
from tutorloop.marking.freetext.model import QuestionModel, SharedModel

STIFFNESS = 15  # firm, since they must serve other subjects


def fit(folders, embedder):
    blank, models = SharedModel(embedder, np.zeros((PROFILE, 2)), np.array([0.6, 0.6, 1.5, 2])), []
    for folder in folders:
        train = read_table(folder / "train.csv", [batch.LABEL])
        train.columns[-1][:] = [x if x == "correct" else "wrong" for x in train.columns[-1]]
        task = batch.BatchMarker(read_table(folder / "questions.csv", [batch.ID]), train, embedder)
        models += [
            QuestionModel.fit(task.question(n), blank, labels) for n, labels in task.labels.items()
        ]
    truth = [model.truth[labelled(model)] for model in models]
    profiles = [model.features.profile[labelled(model)] for model in models]
    signals = [np.stack([profile, 0 * profile], 1) for profile in profiles]
    profile = fit_softmax(signals, truth, np.zeros(PROFILE), STIFFNESS)
    shared = replace(blank, profile=np.c_[profile, 0 * profile])
    signals = [held_out_signals(replace(model, shared=shared)) for model in models]
    blend = fit_softmax(signals, truth, blank.blend, STIFFNESS)
    return {"profile": profile.round(2).tolist(), "blend": blend.round(2).tolist()}


if __name__ == "__main__":
    assert supplies.embedder() == "minilm"
    sets = sorted(path.parent for path in Path(sys.argv[1]).glob("*/train.csv"))
    print(json.dumps({embedder: fit(sets, embedder) for embedder in ("minilm", "letters")}))
