"""A run's settings: frozen dataclasses, filled from a YAML file and `name=value` overrides."""

import dataclasses
import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import yaml

from gazeline.errors import GazelineError
from gazeline.storage.files import write_atomically
from gazeline_training.datasets.splits import SplitSettings

FORMAT_VERSION = 1
PRESETS = Path(__file__).parent

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class RunSettings:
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
    split: SplitSettings = field(default_factory=SplitSettings)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    processes: int = 1
    mixed_precision: bool = True
    cache: str = ""
    """Where cut crops are kept. Empty for `crops` in Gazeline's own folder."""
    gpu_cache_share: float = 0.5
    """Crops are held on the GPU if they fit in this share of its free memory. Otherwise they stream from disk."""
    checkpoint_every: int = 500
    """Steps between checkpoints, each with a score on the held-out subjects."""

    def __post_init__(self) -> None:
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


def load_settings(defaults: Settings, file: str | Path | None = None, overrides: Iterable[str] = ()) -> Settings:
    """`file` is a YAML file or a preset's name. An override reads `augment.glare=0.3`."""
    settings = defaults
    if file is not None:
        presets = _presets(defaults)
        path = Path(file) if Path(file).is_file() else presets.get(str(file))
        if path is None:
            raise GazelineError(f"{file}: no such settings file; this recipe's presets are: {', '.join(presets)}")
        values = _parse(path.read_bytes(), file) or {}
        if isinstance(values, dict) and str(values.pop("format_version", FORMAT_VERSION)) != str(FORMAT_VERSION):
            raise GazelineError(f"{file}: written by another version of Gazeline")
        try:
            settings = updated(settings, values)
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
    return updated(settings, changes)


def updated(settings: Any, values: Any, prefix: str = "") -> Any:
    """A dataclass with the values of a nested mapping put in, each checked against its field's type."""
    if not isinstance(values, Mapping):
        raise GazelineError(f"{prefix.rstrip('.') or 'settings'} must be name: value pairs")
    kinds, changes = get_type_hints(type(settings)), {}
    for name, value in values.items():
        if name not in kinds:
            near = get_close_matches(name, kinds, 1)
            hint = f"did you mean {prefix}{near[0]}?" if near else f"there are {', '.join(kinds)}"
            raise GazelineError(f"no setting is named {prefix}{name}; {hint}")
        if dataclasses.is_dataclass(kinds[name]):
            changes[name] = updated(getattr(settings, name), value, f"{prefix}{name}.")
        else:
            changes[name] = _checked(value, kinds[name], f"{prefix}{name}")
    return dataclasses.replace(settings, **changes)


def as_plain(settings: Any) -> dict[str, Any]:
    """Nested dictionaries and lists."""
    return json.loads(json.dumps(dataclasses.asdict(settings)))


def save_settings(settings: RunSettings, path: Path) -> None:
    values = {"format_version": FORMAT_VERSION, **as_plain(settings)}
    write_atomically(path, yaml.safe_dump(values, sort_keys=False, allow_unicode=True))


def _presets(defaults: Any) -> dict[str, Path]:
    """A preset is a file named RECIPE-NAME.yaml, beside the recipe's module."""
    prefix = type(defaults).__module__.rpartition(".")[2].replace("_", "-") + "-"
    return {path.stem.removeprefix(prefix): path for path in sorted(PRESETS.glob(f"{prefix}*.yaml"))}


def _parse(text: str | bytes, source: str | Path) -> Any:
    try:
        return yaml.load(text, _Reader)
    except yaml.YAMLError as error:
        raise GazelineError(f"{source}: not valid YAML: {' '.join(str(error).split())}") from None


def _checked(value: Any, kind: Any, name: str) -> Any:
    if get_origin(kind) is tuple:
        items = value if isinstance(value, list | tuple) else [value]
        return tuple(_checked(item, get_args(kind)[0], name) for item in items)
    if kind is str and isinstance(value, str):
        return value
    text = str(value).lower()
    if get_origin(kind) is Literal:
        if text in get_args(kind):
            return text
        raise GazelineError(f"{name} must be one of {', '.join(get_args(kind))}, not {value!r}")
    if kind is bool and text in ("true", "false", "yes", "no"):
        return text in ("true", "yes")
    try:
        if kind in (int, float) and 0 <= kind(text) < math.inf:
            return kind(text)
    except ValueError:
        pass
    wanted = {int: "a whole number, 0 or more", float: "a number such as 0.5, 0 or more", bool: "true or false"}
    raise GazelineError(f"{name} must be {wanted.get(kind, 'text')}, not {value!r}")
