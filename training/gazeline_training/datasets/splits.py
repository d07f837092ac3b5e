"""Who is held out of training. Always whole subjects: frames of one person are too much alike to test on."""

from typing import Literal

import numpy as np

from gazeline.errors import GazelineError
from gazeline_training.settings import Settings


class SplitSettings(Settings):
    kind: Literal["hold-out", "k-fold", "leave-one-out", "none"] = "hold-out"
    share: float = 0.05
    """The share of subjects that `hold-out` keeps back, unless `subjects` names them."""
    subjects: tuple[str, ...] = ()
    folds: int = 5
    fold: int = 0
    """The one fold to run, from 1. Zero runs them all."""


def held_out_subjects(subjects: np.ndarray, rendered: np.ndarray, settings: SplitSettings) -> list[np.ndarray]:
    """The names held out in each fold, given each row's subject. Beside real people, rendered ones always train."""
    names = np.unique(subjects if rendered.all() else subjects[~rendered])
    if settings.kind == "none" or not len(names):
        return [names[:0]]
    if settings.kind == "hold-out":
        return [_hold_out(names, np.unique(subjects), settings)]
    folds = len(names) if settings.kind == "leave-one-out" else settings.folds
    if not 2 <= folds <= len(names):
        raise GazelineError(f"cannot make {folds} folds of {len(names)} subjects")
    if settings.fold > folds:
        raise GazelineError(f"there is no fold {settings.fold} among {folds}")
    return np.array_split(names, folds)


def _hold_out(names: np.ndarray, everyone: np.ndarray, settings: SplitSettings) -> np.ndarray:
    if settings.subjects:
        if unknown := set(settings.subjects) - set(everyone):
            raise GazelineError(f"split.subjects: the data has no subject {min(unknown)}")
        return np.array(settings.subjects)
    count = min(int(np.ceil(settings.share * len(names))), len(names) - 1)
    # Not the run's seed: runs that are compared, or that follow each other, must hold out the same people.
    return np.sort(np.random.default_rng(0).permutation(names)[:count])
