"""The progress bar, curves, pictures and checkpoints of a run."""

import math
import time
from pathlib import Path
from typing import Any

import lightning
import numpy as np
import torch
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn
from torch.utils.tensorboard import SummaryWriter

from gazeline.errors import GazelineError, naming
from gazeline_training.recipes.recipe import Recipe

CHECKPOINT_FILE = "checkpoint.ckpt"
CURVE_EVERY = 25
MOST_SCORED_ROWS = 2048
LONGEST_UNSAVED_S = 20.0


def inspect(recipe: Recipe, out: Path, most_rows: int | None = None) -> dict[str, float]:
    """Draw the recipe's pictures, and score the held-out rows, or as many of them as are allowed."""
    rows = recipe.held_out
    if most_rows and len(rows) > most_rows:
        rows = np.sort(np.random.default_rng(0).choice(rows, most_rows, replace=False))
    with recipe.evaluating():
        recipe.draw(out)
        return recipe.score(rows) if len(rows) else {}


class Monitor(lightning.Callback):
    """Only the first process shows or writes anything."""

    def __init__(self, out: Path) -> None:
        self._out = out

    def on_train_start(self, trainer: lightning.Trainer, recipe: Any) -> None:
        self._saved_s = self._curve_s = time.monotonic()
        self._curve_step = trainer.global_step
        self._console = Console(stderr=True, markup=False, highlight=False, quiet=not trainer.is_global_zero)
        columns = *Progress.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[figures]}")
        self._progress = Progress(*columns, console=self._console, refresh_per_second=2)
        self._task = self._progress.add_task(
            "Training", total=trainer.max_steps, completed=trainer.global_step, figures=""
        )
        if trainer.global_step:
            self._console.print(f"Resuming at step {trainer.global_step}")
        self._progress.start()
        if trainer.is_global_zero:
            self._curves = SummaryWriter(str(self._out / "curves"), purge_step=trainer.global_step + 1)
            with recipe.evaluating():
                recipe.draw(self._out)

    def on_train_batch_end(self, trainer: lightning.Trainer, recipe: Any, *_: Any) -> None:
        step = trainer.global_step
        self._progress.update(self._task, completed=step)
        last, due = step == trainer.max_steps, step % recipe.settings.checkpoint_every == 0
        overdue = time.monotonic() - self._saved_s > LONGEST_UNSAVED_S
        if trainer.world_size > 1:
            # Processes must agree on when to save, which their clocks would not.
            overdue = step % CURVE_EVERY == 0 and trainer.strategy.broadcast(overdue)
        if last or due or overdue or step % CURVE_EVERY == 0:
            self._draw_curves(trainer, recipe)
        if last or due or overdue:
            draft = self._out / "checkpoint.draft"
            with naming(self._out / CHECKPOINT_FILE):
                trainer.save_checkpoint(draft, weights_only=False)
                if trainer.is_global_zero:
                    draft.replace(self._out / CHECKPOINT_FILE)
            self._saved_s = time.monotonic()
        if (due or last) and trainer.is_global_zero:
            scores = inspect(recipe, self._out, MOST_SCORED_ROWS)
            for name, value in scores.items():
                self._curves.add_scalar(f"held_out/{name}", value, step)
            figures = "".join(f", held-out {name} {value:.3g}" for name, value in list(scores.items())[:1])
            self._console.print(f"Step {step}: {self._figures}{figures}")

    def _draw_curves(self, trainer: lightning.Trainer, recipe: Recipe) -> None:
        """The only place where training waits for the device."""
        values = dict(zip(recipe.latest, torch.stack(list(recipe.latest.values())).tolist(), strict=True))
        step, now_s = trainer.global_step, time.monotonic()
        if not math.isfinite(values["loss"]):
            raise GazelineError(f"training diverged by step {step}; lower learning_rate")
        samples = (step - self._curve_step) * recipe.settings.batch * trainer.world_size
        values["samples_per_s"] = samples / max(now_s - self._curve_s, 1e-9)
        values["learning_rate"] = trainer.optimizers[0].param_groups[0]["lr"]
        self._curve_step, self._curve_s = step, now_s
        self._figures = f"loss {values['loss']:.3f}, {values['samples_per_s']:.0f} samples/s"
        self._progress.update(self._task, figures=self._figures)
        if trainer.is_global_zero:
            for name, value in values.items():
                self._curves.add_scalar(f"train/{name}", value, step)

    def on_train_end(self, trainer: lightning.Trainer, recipe: Any) -> None:
        self._progress.stop()
        if trainer.is_global_zero:
            self._curves.close()

    def on_exception(self, trainer: lightning.Trainer, recipe: Any, exception: BaseException) -> None:
        if hasattr(self, "_curves"):
            self.on_train_end(trainer, recipe)
