"""`gazeline train`."""

from enum import StrEnum
from importlib import import_module
from pathlib import Path
from textwrap import shorten
from typing import Annotated

import typer

from gazeline.cli.console import say
from gazeline.cli.extras import require_train_extra


class RecipeName(StrEnum):
    CROSS_ENCODER = "cross-encoder"
    EYE = "eye"
    DUAL = "dual"


def train(
    recipe: Annotated[RecipeName, typer.Argument(help="What to train.")],
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The run's folder. Give it again to resume.")],
    data: Annotated[
        list[Path] | None, typer.Option(metavar="FOLDER", help="Labelled, or photographs and videos. Repeatable.")
    ] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="How many batches to learn from.")] = None,
    processes: Annotated[int | None, typer.Option(min=1, help="Train in this many processes, one a GPU.")] = None,
    pretrained: Annotated[
        str | None, typer.Option(metavar="DIR", help="Start from an earlier run, or from the `shipped` weights.")
    ] = None,
    settings: Annotated[
        str | None, typer.Option(metavar="FILE", help="A YAML file of settings, or a preset such as fine-tune.")
    ] = None,
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change one setting, such as batch=256.")
    ] = None,
    device: Annotated[str | None, typer.Option(metavar="auto|cpu|cuda", help="Where to train.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="The same seed gives the same run.")] = None,
) -> None:
    """Train a model on labelled folders or on unlabelled pictures, and export it for --model."""
    require_train_extra("training", "torch", "lightning", "onnx", "tensorboard")
    from gazeline_training.recipes.settings import load_settings

    module = import_module(f"gazeline_training.recipes.{recipe.name.lower()}")
    options = {"steps": steps, "processes": processes, "device": device, "seed": seed}
    given = [f"{name}={value}" for name, value in options.items() if value is not None]
    chosen = load_settings(module.DEFAULTS, settings, [*(overrides or []), *given])
    chosen = chosen.updated(
        {"data": list(map(str, data or chosen.data)), "pretrained": pretrained or chosen.pretrained}
    )
    results = module.train(chosen, out)
    if results["scores"]:
        subjects = [name for fold in results["folds"] for name in fold["held_out"]]
        say(f"Held out of training: {shorten(', '.join(subjects), 80)}")
        say(", ".join(f"{name} {value:.3f}" for name, value in results["scores"].items()))
    say(f"The run is in {out}")
