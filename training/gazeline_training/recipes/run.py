"""Running a recipe: its folds, its folder, and Lightning."""

import json
import logging
import os
import pickle
import warnings
from contextlib import closing, nullcontext
from copy import deepcopy
from pathlib import Path
from typing import Any

import lightning
import numpy as np
import torch
from lightning.pytorch.plugins.environments import LightningEnvironment, TorchElasticEnvironment
from lightning.pytorch.utilities.warnings import PossibleUserWarning

from gazeline.errors import GazelineError
from gazeline.storage.atomic import write_atomically
from gazeline.storage.outputs import guarded_folder
from gazeline_training.datasets.dataset import open_dataset
from gazeline_training.datasets.splits import held_out_subjects
from gazeline_training.recipes.monitor import CHECKPOINT_FILE, Monitor, inspect
from gazeline_training.recipes.pretrained import load_pretrained
from gazeline_training.recipes.recipe import Recipe
from gazeline_training.recipes.settings import RunSettings, load_settings, save_settings

SETTINGS_FILE = "settings.yaml"
RESULTS_FILE = "results.json"
MAY_CHANGE_ON_RESUMING = ("steps", "device", "processes", "cache", "gpu_cache_share", "checkpoint_every")

Results = dict[str, Any]


def is_first_process() -> bool:
    return not TorchElasticEnvironment.detect() or os.environ["RANK"] == "0"


def train(kind: type[Recipe], settings: RunSettings, out: Path) -> Results:
    """Split the rows by subject, train or resume, and export. Several folds go to `fold-N` under `out`."""
    torch.manual_seed(settings.seed)
    earlier = load_pretrained(settings.pretrained, kind.starts_from) if settings.pretrained else None
    dataset = open_dataset(settings.data, settings.cache, kind.cut, kind.needs_labels)
    start, history = kind.start(settings, dataset, earlier)
    settings = settings.updated({"network": start.settings.model_dump()})  # Pretrained parts keep their own shape.
    if len(settings.repeats) not in (0, len(dataset.names)):
        raise GazelineError(f"repeats needs one number for each of the {len(dataset.names)} data folders")
    usable, helpers = kind.prepare(settings, dataset, earlier)
    repeats = np.array(settings.repeats or [1] * len(dataset.names))[dataset.folders[usable]]
    # Agreeing with a teacher is no score, so its rows are never held out.
    subjects, scorable = dataset.subjects[usable], ~dataset.model_labelled[usable]
    rendered = dataset.labels["rendered"][usable]
    splits = dict(enumerate(held_out_subjects(subjects[scorable], rendered[scorable], settings.split), 1))
    if len(splits) > 1 and settings.split.fold:
        splits = {settings.split.fold: splits[settings.split.fold]}
    with guarded_folder(out) if is_first_process() else nullcontext():
        _claim(out, settings)
        folds = []
        for number, names in splits.items():
            kept_back = np.isin(subjects, names)
            rows, held = np.repeat(usable[~kept_back], repeats[~kept_back]), kept_back & scorable
            if not len(rows):
                raise GazelineError("the split leaves nothing to train on")
            folder = out if len(splits) == 1 else out / f"fold-{number}"
            folder.mkdir(parents=True, exist_ok=True)
            with torch.random.fork_rng(devices=[]):  # So that a fold starts alike, alone or after others.
                recipe = kind(deepcopy(start).train(), settings, dataset, rows, usable[held], **helpers)
                scores = fit(recipe, folder)
                if is_first_process():
                    recipe.export(folder, f"{settings.about_data} {dataset.describe(rows)}. {history}".strip())
            folds.append({"fold": number, "held_out": names.tolist(), "rows": int(held.sum()), "scores": scores})
        results = {"format_version": 1, "scores": _pooled(folds), "folds": folds}
        if is_first_process():
            write_atomically(out / RESULTS_FILE, json.dumps(results, indent=1))
    return results


def _pooled(folds: list[Results]) -> dict[str, float]:
    weights = [fold["rows"] for fold in folds]
    names = folds[0]["scores"]
    return {name: float(np.average([fold["scores"][name] for fold in folds], weights=weights)) for name in names}


def _claim(out: Path, settings: RunSettings) -> None:
    """Save the settings, unless that would mix this run with another that is already there."""
    settings = settings.updated({"data": [str(Path(folder).resolve()) for folder in settings.data]})
    saved = out / SETTINGS_FILE
    if any(out.glob(CHECKPOINT_FILE)) or any(out.glob(f"*/{CHECKPOINT_FILE}")):
        try:
            before = load_settings(settings, saved)
        except GazelineError:
            raise GazelineError(f"{out}: holds another run; choose another --out") from None
        for name, value in settings:
            if name not in MAY_CHANGE_ON_RESUMING and getattr(before, name) != value:
                raise GazelineError(f"{out}: holds a run whose setting `{name}` differs; choose another --out")
    elif any(out.glob("*.onnx")):
        raise GazelineError(f"{out}: holds a model that training would replace; choose another --out")
    elif saved.exists() and not saved.read_bytes().startswith(b"format_version"):
        raise GazelineError(f"{saved}: training would replace this file; choose another --out")
    elif not saved.exists() and (taken := [*out.glob(RESULTS_FILE), *out.glob("*.png"), *out.glob("fold-*")]):
        raise GazelineError(f"{out}: holds {taken[0].name}, which is of no run; choose another --out")
    if is_first_process():
        save_settings(settings, saved)


def fit(recipe: Recipe, out: Path) -> dict[str, float]:
    """Train, from the checkpoint in `out` if there is one, and score the held-out rows. Ends on the CPU."""
    settings, checkpoint = recipe.settings, out / CHECKPOINT_FILE
    if checkpoint.exists():
        _check_checkpoint(checkpoint, recipe)
    torch.backends.cuda.matmul.allow_tf32 = True
    recipe.network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    for name in ("lightning.pytorch", "lightning.fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    with closing(recipe), warnings.catch_warnings():
        # Lightning's advice is about its own loaders, and cannot be followed with these.
        warnings.simplefilter("ignore", PossibleUserWarning)
        warnings.filterwarnings("ignore", ".*(LeafSpec|resuming from a checkpoint that ended)")
        trainer = lightning.Trainer(
            **_placement(settings),
            max_steps=settings.steps,
            callbacks=[Monitor(out)],
            default_root_dir=out,
            benchmark=True,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
            use_distributed_sampler=False,
        )
        trainer.fit(recipe, ckpt_path=checkpoint if checkpoint.exists() else None, weights_only=True)
    scores = inspect(recipe.to(trainer.strategy.root_device), out) if is_first_process() else {}
    recipe.cpu().eval()
    return scores


def _check_checkpoint(path: Path, recipe: Recipe) -> None:
    try:
        recipe.load_state_dict(torch.load(path, "cpu", weights_only=True)["state_dict"])
    except pickle.UnpicklingError, RuntimeError, EOFError, KeyError, OSError:
        raise GazelineError(f"{path}: damaged, or not a checkpoint of this run; delete it to start again") from None


def _placement(settings: RunSettings) -> dict[str, Any]:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise GazelineError("CUDA is not available: torch sees no GPU")
    accelerator = "cuda" if settings.device != "cpu" and torch.cuda.is_available() else "cpu"
    if TorchElasticEnvironment.detect():
        local = int(os.environ["LOCAL_WORLD_SIZE"])
        machines = int(os.environ["WORLD_SIZE"]) // local
        return {"accelerator": accelerator, "strategy": "ddp", "devices": local, "num_nodes": machines}
    if accelerator == "cuda" and settings.processes > torch.cuda.device_count():
        raise GazelineError(f"{settings.processes} processes need as many GPUs; there are {torch.cuda.device_count()}")
    strategy = "ddp_spawn" if settings.processes > 1 else "auto"
    # Named, or Lightning would look for MPI and SLURM and take its processes from them.
    plugins = [LightningEnvironment()]
    return {"accelerator": accelerator, "strategy": strategy, "devices": settings.processes, "plugins": plugins}
