"""What every run is told, from a YAML file and `name=value` overrides."""

import inspect
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import yaml

from gazeline.errors import GazelineError
from gazeline.storage.atomic import write_atomically
from gazeline_training.datasets.splits import SplitSettings
from gazeline_training.settings import Settings

FORMAT_VERSION = 1


class RunSettings(Settings):
    """What every recipe has."""

    data: tuple[str, ...] = ()
    repeats: tuple[int, ...] = ()
    """How often an epoch goes through each data folder. Empty for once each."""
    pretrained: str = ""
    licence: str = "Not stated. The terms of the training data apply."
    """Stored with the weights, as is `about_data`."""
    about_data: str = ""
    steps: int = 5000
    batch: int = 64
    """Samples in a step of each process."""
    optimiser: Literal["muon", "adam"] = "muon"
    learning_rate: float = 2e-3
    weight_decay: float = 0.1
    warm_up_share: float = 0.02
    decay_share: float = 0.7
    """The last part of the run, over which the learning rate falls to zero."""
    seed: int = 0
    split: SplitSettings = SplitSettings()
    device: Literal["auto", "cpu", "cuda"] = "auto"
    processes: int = 1
    mixed_precision: bool = True
    cache: str = ""
    """Where cut crops are kept. Empty for `crops` in Gazeline's own folder."""
    gpu_cache_share: float = 0.5
    """Crops are held on the GPU if they fit in this share of its free memory. Otherwise they stream from disk."""
    checkpoint_every: int = 500
    """Steps between checkpoints, each with a score on the held-out subjects."""

    def model_post_init(self, context: object) -> None:
        for name in ("steps", "batch", "processes", "checkpoint_every"):
            if getattr(self, name) < 1:
                raise GazelineError(f"{name} must be at least 1")


class _Reader(yaml.BaseLoader):
    """Every scalar stays text until its field says what it is: YAML would read the subject 0010 as eight."""

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        names = [str(name.value).lower() for name, _ in node.value]
        if twice := [name for name, times in Counter(names).items() if times > 1]:
            raise yaml.YAMLError(f"{twice[0]} is given twice")
        return dict(zip(names, super().construct_mapping(node, deep).values(), strict=True))


def load_settings[Own: Settings](defaults: Own, file: str | Path | None = None, overrides: Iterable[str] = ()) -> Own:
    """`file` is a YAML file, or the name of one in the recipe's folder. An override reads `augment.glare=0.3`."""
    settings = defaults
    if file is not None:
        presets = {path.stem: path for path in sorted(Path(inspect.getfile(type(defaults))).parent.glob("*.yaml"))}
        path = Path(file) if Path(file).is_file() else presets.get(str(file))
        if path is None:
            raise GazelineError(f"{file}: no such settings file; this recipe's presets are: {', '.join(presets)}")
        values = _parse(path.read_bytes(), file) or {}
        if isinstance(values, dict) and str(values.pop("format_version", FORMAT_VERSION)) != str(FORMAT_VERSION):
            raise GazelineError(f"{file}: written by another version of Gazeline")
        try:
            settings = settings.updated(values)
        except GazelineError as error:
            raise GazelineError(f"{file}: {error}") from None
    # All at once, as some settings are valid only together.
    changes: dict[str, Any] = {}
    for override in overrides:
        name, equals, text = override.partition("=")
        if not equals:
            raise GazelineError(f"{override}: a setting is given as name=value")
        *groups, last = name.strip().lower().split(".")
        place = changes
        for group in groups:
            place = place.setdefault(group, {})
            if not isinstance(place, dict):
                raise GazelineError(f"{override}: {group} was given a value of its own")
        place[last] = _parse(text, override) if text.startswith("[") else text.strip()
    return settings.updated(changes)


def save_settings(settings: RunSettings, path: Path) -> None:
    values = {"format_version": FORMAT_VERSION, **settings.model_dump(mode="json")}
    write_atomically(path, yaml.safe_dump(values, sort_keys=False, allow_unicode=True))


def _parse(text: str | bytes, source: str | Path) -> Any:
    try:
        return yaml.load(text, _Reader)
    except yaml.YAMLError as error:
        raise GazelineError(f"{source}: not valid YAML: {' '.join(str(error).split())}") from None
