"""Trains DKT with PyTorch: on a CPU or a GPU, and in several processes under torchrun."""

import os
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, distributed, nn

from tutorloop.errors import InputError
from tutorloop.files import Progress
from tutorloop.tracing.dkt import DKT, HIDDEN
from tutorloop.tracing.log import SPARE, Log

_BATCH, _WINDOW = 64, 200  # sequences; answers in one
_PAPER_EPOCHS, _PAPER_RATE, _PAPER_WARM_UP = 10, 0.001, 4000
_EPOCHS, _RATE, _PATIENCE = 40, 0.005, 3
_MAX_SKILLS = 2000  # the commonest; the rest share the spare places


class _Network(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.lstm = nn.LSTM(2 * width, HIDDEN, batch_first=True)
        self.output = nn.Linear(HIDDEN, width)

    def forward(self, places: Tensor, shares: Tensor, correct: Tensor) -> Tensor:
        """Returns the summed loss of predicting each answer from those before it."""
        inputs = shares.new_zeros(*correct.shape, 2 * self.width)
        inputs.scatter_add_(2, 2 * places + correct.long()[..., None], shares)
        hidden = nn.functional.pad(self.lstm(inputs)[0][:, :-1], (0, 0, 1, 0))
        odds = (self.output(hidden).gather(2, places) * shares).sum(2)
        return nn.functional.binary_cross_entropy_with_logits(
            odds, correct, shares.sum(2), reduction="sum"
        )


def fit_dkt(log: Log, *, paper: bool, progress: Progress = iter) -> DKT:
    """Trains DKT for the paper's fixed length, or else until held-out students stop gaining."""
    if len(np.unique(log.student)) < 10:
        raise InputError("DKT needs answers from at least 10 students. Use the default method.")
    processes, rank = int(os.environ.get("WORLD_SIZE", 1)), int(os.environ.get("RANK", 0))
    gpu = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    device = torch.device(gpu if torch.cuda.is_available() else "cpu")
    model, random = DKT(log.skills[:_MAX_SKILLS], {}), np.random.default_rng(0)
    torch.manual_seed(0)
    network = _Network(model.width).to(device)
    trained: nn.Module = network
    if processes > 1:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
        trained = nn.parallel.DistributedDataParallel(network)
    places, shares = log.places(model.known)

    def tensors(windows: list[range]) -> list[Tensor]:
        ranges = [torch.arange(window.start, window.stop) for window in windows]
        rows = nn.utils.rnn.pad_sequence(ranges, True, -1).numpy()
        tagging, present = log.tagging[rows], (rows >= 0)[..., None]
        parts = (places[tagging].astype(np.int64), shares[tagging] * present, log.correct[rows])
        return [torch.from_numpy(part).to(device) for part in parts]

    starts = np.flatnonzero(np.diff(log.student, prepend=-1)).tolist()
    runs = [range(*ends) for ends in zip(starts, [*starts[1:], len(log)], strict=True)]
    held = [] if paper else _windows(runs[::10])
    training = _windows([run for at, run in enumerate(runs) if paper or at % 10])
    optimiser = torch.optim.Adam(network.parameters(), _RATE)
    best, least, stale, step = network.state_dict(), np.inf, 0, 0
    for _ in progress(range(_PAPER_EPOCHS if paper else _EPOCHS)):
        for batch in _batches(training, random):
            step += 1
            if paper:  # the Noam schedule
                rise = min(step / _PAPER_WARM_UP, (_PAPER_WARM_UP / step) ** 0.5)
                optimiser.param_groups[0]["lr"] = _PAPER_RATE * rise
            # Every process must take every step, even with no share of a small batch.
            own = batch[rank::processes]
            loss = trained(*tensors(own or batch)) * bool(own) * processes / sum(map(len, batch))
            loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        if held:
            with torch.no_grad():
                loss = sum(float(network(*tensors(batch))) for batch in _batches(held, random))
            stale += 1
            if loss < least:
                best, least, stale = deepcopy(network.state_dict()), loss, 0
            if stale == _PATIENCE:
                break
    if processes > 1:
        distributed.destroy_process_group()
    found = {name: tensor.cpu().numpy() for name, tensor in best.items()}
    inputs = found["lstm.weight_ih_l0"].T + found["lstm.bias_ih_l0"] + found["lstm.bias_hh_l0"]
    outputs = np.column_stack([found["output.weight"], found["output.bias"]])
    if len(log.skills) <= _MAX_SKILLS:  # a new skill is taken to be like the average one
        outputs[-SPARE:] = outputs[:-SPARE].mean(0)
        average = inputs[: -2 * SPARE].reshape(-1, 2, 4 * HIDDEN).mean(0)
        inputs[-2 * SPARE :] = np.tile(average, (SPARE, 1))
    model.weights = {"input": inputs, "loop": found["lstm.weight_hh_l0"].T, "output": outputs}
    return model


def _windows(runs: list[range]) -> list[range]:
    return [run[at : at + _WINDOW] for run in runs for at in range(0, len(run), _WINDOW)]


def _batches(windows: list[range], random: np.random.Generator) -> list[list[range]]:
    """Batches windows of about one length, so that little is padding."""
    order = np.argsort([len(window) for window in windows] * random.uniform(0.8, 1.2, len(windows)))
    starts = random.permutation(range(0, len(order), _BATCH))
    return [[windows[at] for at in order[start : start + _BATCH]] for start in starts]
