"""What `--pretrained` means."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from gazeline.errors import GazelineError
from gazeline.runtime import SHIPPED_MODELS
from gazeline_training.export.dual import DUAL_FILE, load_dual
from gazeline_training.export.eye import ENCODER_FILE, EYE_FILE, load_encoder, load_eye

_LOADERS: dict[str, Any] = {EYE_FILE: load_eye, ENCODER_FILE: load_encoder, DUAL_FILE: load_dual}


class Pretrained(NamedTuple):
    network: Any
    metadata: dict[str, str]

    @property
    def history(self) -> str:
        kind = "a dual" if self.metadata["kind"] == "dual" else f"an {self.metadata['kind']}"
        return f"Started from {kind} model that learned from: {self.metadata.get('training_data')}"


def load_pretrained(name: str, files: Sequence[str]) -> Pretrained:
    """The first of `files` in a run's folder, or among the `shipped` models. `eye` is the shipped eye model."""
    folder = Path(name)
    if name in ("shipped", "eye") and not folder.is_dir():
        folder, files = SHIPPED_MODELS, [EYE_FILE] if name == "eye" else files
    for file in files:
        if (folder / file).is_file():
            return Pretrained(*_LOADERS[file](folder / file))
    raise GazelineError(f"{name}: --pretrained is `shipped`, or a folder that holds {' or '.join(files)}")


def with_pretrained_encoder(kind: Any, shape: Any, earlier: Pretrained | None) -> tuple[Any, str]:
    """An eye network or a split encoder, and its history. An earlier network of the other kind lends its encoder."""
    if earlier is None:
        return kind(shape), ""
    if isinstance(earlier.network, kind):
        return earlier.network, earlier.history
    network = kind(shape.updated({"encoder": earlier.network.settings.encoder.model_dump()}))
    network.encoder = earlier.network.encoder
    return network, earlier.history
