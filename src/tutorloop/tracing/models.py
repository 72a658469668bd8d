"""Fits and loads any of the knowledge models."""

from pathlib import Path

from tutorloop.errors import InputError
from tutorloop.files import Progress, model_files
from tutorloop.tracing.bkt import BKT, fit_bkt
from tutorloop.tracing.blend import Blend
from tutorloop.tracing.dkt import DKT
from tutorloop.tracing.fitting import fit_blend
from tutorloop.tracing.log import Log
from tutorloop.tracing.tracer import Tracer

METHODS = ("default", "bkt", "dkt", "dkt-paper")


def fit(log: Log, method: str = "default", progress: Progress = iter) -> Tracer:
    """Fits a model. With an empty log, the default suits a class that has no history."""
    if method not in METHODS:
        raise InputError(f"There is no method “{method}”. Choose from: {', '.join(METHODS)}.")
    log = log.answered()
    if method.startswith("dkt"):
        model_files.require_ml("DKT")
        from tutorloop.tracing.dkt_training import fit_dkt

        return fit_dkt(log, paper=method == "dkt-paper", progress=progress)
    return (fit_bkt if method == "bkt" else fit_blend)(log, progress)


def loads(data: bytes, name: str = "That") -> Tracer:
    facts, weights = model_files.unpack("tracing", data, name)
    kinds: dict[str, type[Blend | BKT | DKT]] = {"default": Blend, "bkt": BKT, "dkt": DKT}
    return kinds[facts["method"]](facts["skills"], weights)


def load(path: Path | str) -> Tracer:
    return loads(Path(path).read_bytes(), str(path))
