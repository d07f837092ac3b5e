"""Several folders' caches as one table of rows. Labels are in memory, pictures on disk."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gazeline.errors import GazelineError
from gazeline.storage.folders import crops_dir
from gazeline_training.datasets.cache import cached, read_index
from gazeline_training.datasets.cuts import Cut, grey_crop

log = logging.getLogger(__name__)


class Dataset:
    """A recording's rows are neighbours, and a sequence's are in order of time."""

    def __init__(self, caches: Sequence[Path]) -> None:
        self._caches = list(caches)
        indices = [read_index(cache) for cache in caches]
        parts = [dict(np.load(cache / "labels.npz")) for cache in caches]
        for part in parts:
            part.setdefault("has_target", np.zeros(len(part["subject"]), bool))
        counts = [len(part["subject"]) for part in parts]
        self._starts = np.cumsum([0, *counts])
        self.names: list[str] = [index["name"] for index in indices]
        self.pictures = {
            name: np.dtype((layout["dtype"], tuple(layout["shape"]))) for name, layout in indices[0]["pictures"].items()
        }
        """Each kind of picture's type and shape."""
        self.labels = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        """Numbers only. `recording` counts up from zero, across all the folders."""
        self.subjects = self.labels.pop("subject")
        self.folders = np.repeat(np.arange(len(caches)), counts)
        changes = [each[1:] != each[:-1] for each in (self.folders, self.subjects, self.labels["recording"])]
        self.labels["recording"] = np.concatenate([[0], np.any(changes, 0).cumsum()])

    def __len__(self) -> int:
        return len(self.subjects)

    @property
    def model_labelled(self) -> np.ndarray:
        """For each row, whether a teacher gave it its gaze."""
        return self.labels.get("label_error_rad", np.zeros(len(self))) > 0

    def rows_with_gaze(self, excused: np.ndarray | None = None) -> np.ndarray:
        """Every folder must have some, but for one whose rows are all `excused`."""
        labelled = np.isfinite(self.labels["gaze"][:, 0])
        for folder in np.unique(self.folders if excused is None else self.folders[~excused]):
            own, name = labelled[self.folders == folder], self.names[folder]
            if not own.any():
                raise GazelineError(f"{name}: training needs gaze_x, gaze_y and gaze_z; screen targets are not enough")
            if not own.all():
                log.warning("%s: left out %d rows that have no gaze direction", name, (~own).sum())
        return np.flatnonzero(labelled)

    def unlabelled(self) -> np.ndarray:
        """For each row, whether its folder has neither a gaze direction nor a screen target anywhere."""
        aimed = np.isfinite(self.labels["gaze"][:, 0]) | self.labels["has_target"]
        return ~np.isin(self.folders, self.folders[aimed])

    def read(self, name: str, rows: np.ndarray) -> np.ndarray:
        """The pictures of an array of rows, of any shape."""
        layout = self.pictures[name]
        pictures = np.empty(rows.size, layout)
        wanted = rows.ravel()
        folders = self.folders[wanted]
        offsets = (wanted - self._starts[folders]) * layout.itemsize
        for folder in np.unique(folders):
            # Read, not mapped: mapped pages count as the process's memory, and would grow with the data.
            with (self._caches[folder] / f"{name}.bin").open("rb", buffering=0) as file:
                places = np.flatnonzero(folders == folder)
                for run in np.split(
                    places, 1 + np.flatnonzero((np.diff(places) != 1) | (np.diff(wanted[places]) != 1))
                ):
                    file.seek(offsets[run[0]])
                    if file.readinto(pictures[run[0] : run[-1] + 1].data) != len(run) * layout.itemsize:
                        raise GazelineError(f"{file.name}: cut short; delete its folder, and it will be made again")
        return pictures.reshape(*rows.shape, *layout.shape)

    def describe(self, rows: np.ndarray) -> str:
        """What these rows are, for a model's metadata."""
        parts = []
        for folder, name in enumerate(self.names):
            if len(own := np.unique(rows[self.folders[rows] == folder])):
                kind = "rendered" if self.labels["rendered"][own].all() else "real"
                labels = ", model-labelled" if self.model_labelled[own].any() else ""
                people = len(np.unique(self.subjects[own]))
                parts.append(f"{name}: {len(own)} {kind} pictures of {people} subjects{labels}")
        return "; ".join(parts)


def open_dataset(
    folders: Sequence[str | Path], cache: str | Path = "", cut: Cut = grey_crop, labels_required: bool = True
) -> Dataset:
    """Check and cut whichever folders have no cache yet. An empty `cache` is `crops` in Gazeline's own folder."""
    if not folders:
        raise GazelineError("there is nothing to train on: give at least one --data folder")
    root = Path(cache) if cache else crops_dir()
    if not cache and root.is_dir():
        root.chmod(0o700)  # Earlier versions left crops here that every user could read.
    return Dataset([cached(Path(folder), root, cut, labels_required) for folder in folders])
