"""Deep knowledge tracing (Piech et al., 2015), served with NumPy. `dkt_training` fits it."""

import numpy as np

from tutorloop.files.model_files import Array
from tutorloop.tracing.tracer import Rows, State, Tracer, logistic

HIDDEN = 100


class DKT(Tracer):
    method = "dkt"

    def initial_state(self, students: int) -> State:
        return {name: np.zeros((students, HIDDEN), np.float32) for name in ("hidden", "cell")}

    def signals(self, state: State, rows: Rows) -> Array:
        outputs = np.einsum("nm,nmh->nh", rows.weights, self.weights["output"][rows.places])
        odds = (outputs[:, :-1] * state["hidden"]).sum(1) + outputs[:, -1]
        return logistic(odds)[:, None]

    def update(self, state: State, rows: Rows, signals: Array, correct: Array) -> None:
        # Picking a row is the same as multiplying by a one-hot vector of skill and result.
        picked = self.weights["input"][2 * rows.places + (correct[:, None] > 0)]
        inputs = np.einsum("nm,nmh->nh", rows.weights, picked)
        gates = inputs + state["hidden"] @ self.weights["loop"]
        enter, forget, new, leave = np.split(gates, 4, axis=1)
        state["cell"][:] = logistic(forget) * state["cell"] + logistic(enter) * np.tanh(new)
        state["hidden"][:] = logistic(leave) * np.tanh(state["cell"])
