"""Downloads pretrained models, and reads and writes the files of our own."""

import io
import os
import sys
import zipfile
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from tutorloop.errors import InputError

Array = NDArray[Any]
FORMAT = 1


class Pretrained(NamedTuple):
    repository: str  # on Hugging Face
    files: tuple[str, ...]
    megabytes: int

    @property
    def folder(self) -> Path:
        chosen = os.environ.get("TUTORLOOP_MODELS")
        root = Path(chosen) if chosen else user_cache_path("tutorloop", appauthor=False)
        return root / self.repository.partition("/")[2]

    @property
    def present(self) -> bool:
        return all((self.folder / name).is_file() for name in self.files)

    def download(self) -> None:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        from huggingface_hub import hf_hub_download

        print(f"Downloading {self.repository} ({self.megabytes} MB), once…", file=sys.stderr)
        for name in self.files:
            try:
                hf_hub_download(self.repository, name, local_dir=self.folder, token=False)
            except Exception as error:  # the client's errors share no base
                reason = str(error).partition("\n")[0]
                raise InputError(f"{self.repository} could not be downloaded: {reason}") from None

    def obtain(self, otherwise: str) -> bool:
        """Downloads it unless the operator chose a folder. Warns, and is False, if it is absent."""
        try:
            if not self.present and os.environ.get("TUTORLOOP_MODELS"):
                raise InputError(f"There is no model in {self.folder}.")
            if not self.present:
                self.download()
        except InputError as error:
            print(f"{error}\n{otherwise} To get it, run: tutorloop models", file=sys.stderr)
        return self.present


@cache
def has_ml() -> bool:
    return all(find_spec(name) for name in ("torch", "transformers", "onnx"))


def require_ml(feature: str) -> None:
    if not has_ml():
        raise InputError(f'{feature} needs the ml extra. Install it with: pip install ".[ml]"')


def open_onnx(path: Path) -> Any:
    """Opens an ONNX model with one thread a call, as calls come from many, and no memory pool."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except Exception as error:  # its errors share no base
        raise InputError(f"{path} is damaged. Delete it, and run: tutorloop models") from error


def pack(kind: str, facts: object, arrays: Mapping[str, Array]) -> bytes:
    """Writes a NumPy archive with a JSON header. Nothing is pickled, so opening it runs nothing."""
    header = msgspec.json.encode({"kind": kind, "format": FORMAT, "facts": facts})
    buffer = io.BytesIO()
    np.savez(buffer, header=np.frombuffer(header, np.uint8), allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(kind: str, data: bytes, name: str = "That") -> tuple[Any, dict[str, Array]]:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(data)) as archive:
            arrays = dict(archive)
        header = msgspec.json.decode(arrays.pop("header").tobytes())
        found, newer = header["kind"], header["format"] > FORMAT
    except (zipfile.BadZipFile, ValueError, KeyError, EOFError):
        found, newer = "", False
    if newer:
        raise InputError(f"{name} was written by a newer tutorloop. Upgrade to open it.")
    if found != kind:
        raise InputError(f"{name} is not a tutorloop {kind} model. Give the file that fit wrote.")
    return header["facts"], arrays
