"""A study's folder: `stimuli/`, `areas.csv` and `recordings/`."""

import random
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gazeline.errors import GazelineError
from gazeline.recording.outputs import MARKERS_SUFFIX, SUFFIXES
from gazeline.recording.sidecar import sidecar_beside
from gazeline.sources.images import natural_order
from gazeline.study.areas import Area, read_areas, write_areas
from gazeline.study.placement import Placement
from gazeline.study.stimuli import Stimulus, is_stimulus_name

_UNFIT_FOR_A_FILE = re.compile(
    r'[\0-\x1f<>:"/\\|?*]|^\.|\.$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)|\.(markers|screen)$', re.IGNORECASE
)
_LONGEST_NAME = 60
REHEARSAL = "Rehearsal"
"""With a number, the name of a recording that was only a try."""


@dataclass(frozen=True)
class Study:
    """Every call looks at the folder afresh."""

    root: Path

    @property
    def exists(self) -> bool:
        return (self.root / "stimuli").is_dir()

    def stimuli(self, seed: int | None = None) -> list[Stimulus]:
        """In the order of their names, or shuffled by a seed."""
        stimuli = [Stimulus(path) for path in _files(self.root / "stimuli") if is_stimulus_name(path.name)]
        if not stimuli:
            raise GazelineError(f"{self.root / 'stimuli'}: a study needs pictures or videos in this folder")
        if seed is not None:
            random.Random(seed).shuffle(stimuli)
        return stimuli

    def areas(self, stimuli: Iterable[Stimulus] | None = None) -> list[Area]:
        path = self.root / "areas.csv"
        return read_areas(path, stimuli or self.stimuli()) if path.exists() else []

    def save_areas(self, areas: Iterable[Area]) -> None:
        write_areas(self.root / "areas.csv", areas)

    def recordings(self) -> dict[str, Path]:
        """Each participant's gaze CSV."""
        return {path.stem: path for path in gaze_csvs(self.root / "recordings")}

    def rehearsals(self) -> list[str]:
        """The recordings that do not count, now that the study has a real participant."""
        names = list(self.recordings())
        tries = [name for name in names if re.fullmatch(rf"{REHEARSAL}\d+", name)]
        return tries if tries != names else []

    def new_recording(self, participant: str) -> Path:
        """The CSV for someone who has none yet. Names that differ only in case are one name, as on Windows."""
        name, folder = participant.strip(), self.root / "recordings"
        if not name or len(name) > _LONGEST_NAME or _UNFIT_FOR_A_FILE.search(name):
            raise GazelineError(f"{participant!r} cannot be a file's name; call the participant something like P01")
        taken = {path.name.casefold() for path in _files(folder)}
        if any(f"{name}{suffix}".casefold() in taken for suffix in SUFFIXES):
            raise GazelineError(f"{folder}: {name} has a recording already; give another name")
        return folder / f"{name}.csv"

    def accuracy_px(self, stimulus: Stimulus) -> float | None:
        """The participants' median error at validation, in this stimulus's pixels. None if nobody was validated."""
        rehearsals = self.rehearsals()
        csvs = [csv for name, csv in self.recordings().items() if name not in rehearsals]
        errors_px = [
            sidecar.profile.validation.accuracy_px / Placement(stimulus.size_px, sidecar.screen.size_px).scale
            for sidecar in map(sidecar_beside, csvs)
            if sidecar and sidecar.screen and sidecar.profile and sidecar.profile.validation
        ]
        return float(np.median(errors_px)) if errors_px else None


def study_of(csv: Path) -> Study | None:
    """The study to which a recording belongs."""
    folder = csv.absolute().parent
    return study if folder.name == "recordings" and (study := Study(folder.parent)).exists else None


def gaze_csvs(folder: Path) -> list[Path]:
    tables = (path for path in _files(folder) if path.suffix.lower() == ".csv")
    return [path for path in tables if not path.name.lower().endswith(MARKERS_SUFFIX)]


def _files(folder: Path) -> list[Path]:
    """But for hidden ones, and those with which Office marks a file as open."""
    paths = folder.iterdir() if folder.is_dir() else ()
    return sorted(
        (path for path in paths if path.is_file() and not path.name.startswith((".", "~$"))), key=natural_order
    )
