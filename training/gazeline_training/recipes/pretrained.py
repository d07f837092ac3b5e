"""What `--pretrained` means."""

from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from gazeline.errors import GazelineError
from gazeline.runtime import SHIPPED_MODELS
from gazeline_training.export.encoder import ENCODER_FILE, load_encoder
from gazeline_training.export.eye import EYE_FILE, load_eye
from gazeline_training.networks.cross_encoder import SplitEncoder, SplitEncoderSettings
from gazeline_training.networks.eye import EyeNetwork, EyeNetworkSettings

SHIPPED = ("shipped", "eye")

_Network = TypeVar("_Network", EyeNetwork, SplitEncoder)


def pretrained_file(pretrained: str) -> Path:
    """The `eye.onnx` or `encoder.onnx` of a run's folder, or the shipped eye model."""
    if pretrained in SHIPPED and not Path(pretrained).is_dir():
        return SHIPPED_MODELS / EYE_FILE
    for name in (EYE_FILE, ENCODER_FILE):
        if (Path(pretrained) / name).is_file():
            return Path(pretrained) / name
    raise GazelineError(f"{pretrained}: --pretrained is `shipped`, or a folder that holds {EYE_FILE} or {ENCODER_FILE}")


def starting_network(pretrained: str, settings: EyeNetworkSettings) -> tuple[EyeNetwork, str]:
    """The network to train, and a sentence on what it has learned from. Pretrained parts keep their own shape."""
    return _starting(pretrained, EyeNetwork, settings)


def starting_encoder(pretrained: str, settings: SplitEncoderSettings) -> tuple[SplitEncoder, str]:
    """As `starting_network`, for the Cross-Encoder. Its decoder always starts afresh."""
    return _starting(pretrained, SplitEncoder, settings)


def _starting(pretrained: str, kind: type[_Network], settings: Any) -> tuple[_Network, str]:
    """A network of the other kind lends only its encoder."""
    if not pretrained:
        return kind(settings), ""
    path = pretrained_file(pretrained)
    earlier, metadata = load_eye(path) if path.name == EYE_FILE else load_encoder(path)
    if isinstance(earlier, kind):
        network = earlier
    else:
        network = kind(replace(settings, encoder=earlier.settings.encoder))
        network.encoder = earlier.encoder
    return (
        network.train(),
        f"Started from an {metadata['kind']} model that learned from: {metadata.get('training_data')}",
    )
