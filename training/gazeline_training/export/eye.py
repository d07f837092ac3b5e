"""The eye network to and from `eye.onnx`, and a pretrained patch encoder to and from `encoder.onnx`."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from torch import Tensor

from gazeline_training.export.weights import describe, export, load_weights, read_export
from gazeline_training.networks.cross_encoder import SplitEncoder, SplitEncoderSettings
from gazeline_training.networks.eye import EyeNetwork, EyeNetworkSettings
from gazeline_training.settings import Settings

EYE_FILE, ENCODER_FILE = "eye.onnx", "encoder.onnx"
OUTPUTS = ("angles_rad", "error_rad", "eye_angles_rad", "eye_error_rad", "openness", "lid_gaps_mm", "features")
PREPROCESSING = (
    "strip: 192×96 grey levels from 0 to 255, cut from the normalised crop with the middles of the eyes' corners "
    "level at (47.5, 51.5) and (143.5, 51.5). Angles are yaw and pitch in the strip's axes. Right eye first."
)
_PATCH = "patch: one eye's 64×40 grey levels from 0 to 255, as the camera sees it"


def export_eye(network: EyeNetwork, strips: Tensor, path: Path, training_data: str, licence: str) -> None:
    export(network, {"strip": strips}, OUTPUTS, path, describe("eye", network, PREPROCESSING, training_data, licence))


def export_encoder(network: SplitEncoder, patches: Tensor, path: Path, training_data: str, licence: str) -> None:
    metadata = describe("encoder", network, _PATCH, training_data, licence)
    export(network, {"patch": patches}, ("gaze", "eye"), path, metadata)


def _load(kind: str, build: Any, defaults: Settings, path: Path) -> tuple[Any, dict[str, str]]:
    """The network, in evaluation mode, and its metadata."""
    weights, metadata = read_export(path, kind)
    network = build(defaults.updated(json.loads(metadata.get("network", "{}"))))
    load_weights(network, weights, path)
    return network.eval(), metadata


load_eye = partial(_load, "eye", EyeNetwork, EyeNetworkSettings())
load_encoder = partial(_load, "encoder", SplitEncoder, SplitEncoderSettings())
