"""The dual-stream network to and from `dual.onnx`, which runs one frame at a time and holds its own eye network."""

import json
import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from gazeline.errors import GazelineError
from gazeline.runtime import Network
from gazeline.storage.atomic import write_atomically
from gazeline_training.export import eye, int8
from gazeline_training.export.branch import run_only_when
from gazeline_training.export.weights import describe, export, load_weights, read_export
from gazeline_training.networks.dual import STATE_SIZE, STREAMS_SIZE, DualNetwork, DualNetworkSettings
from gazeline_training.networks.eye import EyeNetwork, EyeNetworkSettings

DUAL_FILE = "dual.onnx"
FLOAT_FOLDER = "float"
WEIGHTS_ROOM_BYTES = 32.2e6
"""With the graph, that keeps the file under 33 MB."""
WORST_INT8_SHIFT_DEG = 3.0
PREPROCESSING = (
    f"{eye.PREPROCESSING} planes: Cr, Cb, depth and known depth from 0 to 255, as gazeline.gaze.planes cuts them. "
    "elapsed_s and state: the time since the face's last frame and that frame's next_state, or zeros."
)


class StepOutputs(NamedTuple):
    angles_rad: Tensor
    error_rad: Tensor
    eye_angles_rad: Tensor
    eye_error_rad: Tensor
    openness: Tensor
    lid_gaps_mm: Tensor
    features: Tensor
    roll_rad: Tensor
    next_state: Tensor
    streams: Tensor
    due: Tensor


class Step(nn.Module):
    """One frame of each face. Each eye's own estimate is moved as far as the two eyes' is."""

    def __init__(self, network: DualNetwork) -> None:
        super().__init__()
        self.dual = network

    def forward(self, strip: Tensor, planes: Tensor, elapsed_s: Tensor, state: Tensor) -> StepOutputs:
        outputs = self.dual(strip[:, None], planes[:, None], elapsed_s[:, None], state)
        return StepOutputs(
            angles_rad=outputs.angles_rad[:, 0],
            error_rad=outputs.error_rad[:, 0],
            eye_angles_rad=outputs.eye.eye_angles_rad[:, 0] + outputs.angles_rad - outputs.eye.angles_rad,
            eye_error_rad=outputs.eye.eye_error_rad[:, 0] * outputs.error_rad / outputs.eye.error_rad,
            openness=outputs.eye.openness[:, 0],
            lid_gaps_mm=outputs.eye.lid_gaps_mm[:, 0],
            features=outputs.eye.features[:, 0],
            roll_rad=outputs.roll_rad[:, 0],
            next_state=outputs.state,
            streams=outputs.streams,
            due=outputs.due,
        )


def export_dual(
    network: DualNetwork, strips: Tensor, planes: Tensor, folder: Path, training_data: str, licence: str
) -> None:
    """Write `dual.onnx` with int8 weights, and `float/dual.onnx`; both checked on these two or more frames."""
    metadata = describe("dual", network, PREPROCESSING, training_data, licence)
    metadata["eye_network"] = network.eye.settings.model_dump_json()
    step, elapsed_s = Step(network).cpu().eval(), torch.full((len(strips),), 1 / 30)
    with torch.no_grad():
        state = step(strips, planes, elapsed_s, torch.zeros(len(strips), STATE_SIZE)).next_state
        expected_rad = step(strips, planes, elapsed_s, state).angles_rad.numpy()
    inputs = {"strip": strips, "planes": planes, "elapsed_s": elapsed_s, "state": state}
    plain = folder / FLOAT_FOLDER / DUAL_FILE
    plain.parent.mkdir(exist_ok=True)
    with warnings.catch_warnings():
        # Both are about sizes that the trace fixes: a step has one frame, and the state is an input.
        warnings.simplefilter("ignore", torch.jit.TracerWarning)
        warnings.filterwarnings("ignore", "Exporting a model to ONNX with a batch_size other than 1")
        export(step, inputs, StepOutputs._fields, plain, metadata)
    model = onnx.load_from_string(plain.read_bytes())
    int8.pack(model, WEIGHTS_ROOM_BYTES)
    run_only_when(model.graph, "streams", STREAMS_SIZE, "due")
    path = folder / DUAL_FILE
    write_atomically(path, model.SerializeToString())
    answers = Network(path, "cpu").run(**{name: values.numpy() for name, values in inputs.items()})
    if not np.degrees(np.abs(answers["angles_rad"] - expected_rad).mean()) < WORST_INT8_SHIFT_DEG:
        path.unlink()
        raise GazelineError(f"{path}: not written, as int8 weights change the gaze too much; use {plain.parent}")


def load_dual(path: Path) -> tuple[DualNetwork, dict[str, str]]:
    """The network with its weights expanded, in evaluation mode, and its metadata."""
    stored, metadata = read_export(path, "dual")
    network = DualNetwork(
        DualNetworkSettings().updated(json.loads(metadata.get("network", "{}"))),
        EyeNetwork(EyeNetworkSettings().updated(json.loads(metadata.get("eye_network", "{}")))),
    )
    load_weights(Step(network), int8.unpack(stored), path)
    return network.eval(), metadata
