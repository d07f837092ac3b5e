"""The one place that opens an ONNX model and picks its device."""

import hashlib
import io
import logging
import os
from contextlib import redirect_stdout
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import numpy as np

from gazeline.errors import GazelineError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, during the import below

import onnxruntime

DEVICES = ("auto", "cpu", "cuda")
SHIPPED_MODELS = Path(str(files("gazeline.models")))
FORMAT_VERSION = "1"

_CUDA = "CUDAExecutionProvider"
_FATAL_ONLY = 4
# The default search for convolution kernels takes seconds, and TF32 keeps only three digits.
CUDA_PROVIDER = (_CUDA, {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"})
_CUDA_NEEDS = "It needs onnxruntime-gpu[cuda,cudnn], NVIDIA's driver 580 or newer, and a Turing card or newer"
_TRIAL_SIDE = 32

log = logging.getLogger(__name__)


class Network:
    """An ONNX model, opened on the device asked for. `auto` is CUDA for as long as that works, and else the CPU.

    With `kind`, the file's metadata must name that kind and this format version.
    """

    def __init__(self, path: Path, device: str = "auto", threads: int = 1, kind: str | None = None) -> None:
        if device not in DEVICES:
            raise GazelineError(f"unknown device {device!r}: choose one of {', '.join(DEVICES)}")
        if threads < 1:
            raise GazelineError(f"the number of threads must be at least 1, not {threads}")
        if not path.is_file():
            raise GazelineError(f"{path}: no such model file")
        self.path, self._must_use_cuda, self._threads = path, device == "cuda", threads
        if device == "cuda" or (device == "auto" and _CUDA in onnxruntime.get_available_providers()):
            self._use_cuda()
        else:
            self._use_cpu()
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.input_shapes = {node.name: node.shape for node in self._session.get_inputs()}
        self._outputs = [node.name for node in self._session.get_outputs()]
        if kind and (self.metadata.get("kind"), self.metadata.get("format_version")) != (kind, FORMAT_VERSION):
            raise GazelineError(f"{path}: not a Gazeline {kind} model of format version {FORMAT_VERSION}")

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the weights."""
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    def run(self, **inputs: np.ndarray) -> dict[str, np.ndarray]:
        """The first axis of every input and output is the batch."""
        if self.device == "cuda":
            try:
                return self._run_singly(inputs)
            except Exception as error:  # such as another program taking the card's memory
                self._give_up_cuda(f"CUDA has failed: {_last_line(error)}")
        return dict(zip(self._outputs, self._session.run(self._outputs, inputs), strict=True))

    def _run_singly(self, inputs: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """CUDA plans every convolution again when the batch changes size, which would stall as faces come and go."""
        answers = [
            self._session.run(self._outputs, {name: values[index : index + 1] for name, values in inputs.items()})
            for index in range(len(next(iter(inputs.values()))))
        ]
        return dict(zip(self._outputs, map(np.concatenate, zip(*answers, strict=True)), strict=True))

    def _use_cuda(self) -> None:
        try:
            self._session, self.device = _open_on_cuda(self.path, session_options(self._threads)), "cuda"
        except Exception as error:  # onnxruntime's errors share no narrower base class
            hint = "" if isinstance(error, GazelineError) else f". {_CUDA_NEEDS}"
            self._give_up_cuda(f"CUDA is not available: {_last_line(error)}{hint}")

    def _give_up_cuda(self, reason: str) -> None:
        if self._must_use_cuda:
            raise GazelineError(reason)
        self._use_cpu()
        log.warning("%s; running on the CPU", reason)

    def _use_cpu(self) -> None:
        options = session_options(self._threads)
        try:
            session = onnxruntime.InferenceSession(self.path, options, ["CPUExecutionProvider"], enable_fallback=False)
        except Exception as error:
            raise GazelineError(f"{self.path}: not a model that can be run: {_last_line(error)}") from error
        self._session, self.device = session, "cpu"


def session_options(threads: int) -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_cpu_mem_arena = False
    options.log_severity_level = _FATAL_ONLY
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def blank_inputs(session: onnxruntime.InferenceSession) -> dict[str, np.ndarray]:
    """A batch of one, in zeros."""
    return {
        node.name: np.zeros([1, *(side if isinstance(side, int) else _TRIAL_SIDE for side in node.shape[1:])], "f4")
        for node in session.get_inputs()
    }


def _open_on_cuda(path: Path, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    if _CUDA not in onnxruntime.get_available_providers():
        raise GazelineError("this onnxruntime is the CPU build; swap it for onnxruntime-gpu")
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    with redirect_stdout(io.StringIO()) as printed:  # standard output may be the CSV
        onnxruntime.preload_dlls()
    session = onnxruntime.InferenceSession(path, options, [CUDA_PROVIDER], enable_fallback=False)
    if _CUDA not in session.get_providers():  # onnxruntime falls back to the CPU in silence
        first = next((f" ({line})" for line in printed.getvalue().splitlines() if line.startswith("Failed")), "")
        raise GazelineError(f"onnxruntime-gpu could not load the CUDA and cuDNN libraries{first}. {_CUDA_NEEDS}")
    # A card without a kernel, or a missing part of cuDNN, shows only now.
    session.run([node.name for node in session.get_outputs()], blank_inputs(session))
    return session


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2].rstrip(".")
