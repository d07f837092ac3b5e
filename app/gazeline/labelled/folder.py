"""Reading a labelled folder: images, `labels.csv` and perhaps `camera.yaml`."""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from gazeline.errors import GazelineError
from gazeline.geometry.angles import unit
from gazeline.labelled.row import (
    CAMERA_FILE,
    CORNER_COLUMNS,
    GAZE_COLUMNS,
    LABELS_FILE,
    NUMBER_COLUMNS,
    TARGET_COLUMNS,
    TEXT_COLUMNS,
    Row,
)
from gazeline.labelled.validation import check_labels
from gazeline.sources.frame import Frame
from gazeline.sources.images import read_image
from gazeline.sources.lens import Lens
from gazeline.storage.tables import Table, read_table


class Rows(Sequence[Row]):
    """Rows made on demand from columns, so that a million take little memory and pickle quickly."""

    def __init__(self, table: Table) -> None:
        self.table = table
        """For work on whole columns, such as `table.text["subject"]`."""

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, index: int) -> Row:  # type: ignore[override]
        index = range(len(self))[index]
        text = {name: column[index] for name, column in self.table.text.items()}
        numbers = {name: column.item(index) for name, column in self.table.numbers.items()}

        def number(name: str) -> float | None:
            return None if math.isnan(value := numbers.get(name, math.nan)) else value

        def vector(names: Sequence[str]) -> np.ndarray | None:
            return None if None in (number(names[0]), number(names[-1])) else np.array([numbers[n] for n in names])

        gaze, target, corners = vector(GAZE_COLUMNS), vector(TARGET_COLUMNS), vector(CORNER_COLUMNS)
        return Row(
            file=text["file"],
            subject=text["subject"],
            recording=text.get("recording") or text["subject"],
            gaze=None if gaze is None else unit(gaze),
            target_px=None if target is None else target[:2],
            screen_size_px=None if target is None else (round(target[2]), round(target[3])),
            calibration=number("calibration") == 1,
            time_s=number("time_s"),
            depth_file=text.get("depth_file") or None,
            camera_file=text.get("camera_file") or None,
            corners_px=None if corners is None else corners.reshape(4, 2),
            head_yaw_deg=number("head_yaw_deg"),
            extra={name: value for name, value in numbers.items() if name not in NUMBER_COLUMNS},
            index=index,
        )


@dataclass(frozen=True, eq=False)
class LabelledFolder:
    path: Path
    rows: Rows
    lens: Lens
    """For rows without a `camera_file`."""
    _row_lenses: dict[str, Lens] = field(default_factory=dict, repr=False)

    def frame(self, row: Row) -> Frame:
        """The row's picture, camera and depth."""
        try:
            image = read_image(self.locate(row.file))
            depth_mm = _read_depth(self.locate(row.depth_file), image.shape[:2]) if row.depth_file else None
            camera = self._lens_of(row).camera_for(image.shape[1::-1])
        except GazelineError as error:
            raise self.rows.table.error(row.index, str(error)) from None
        return Frame(row.index, row.time_s, image, camera, depth_mm, row.file)

    def locate(self, name: str) -> Path:
        """Where a file named in `labels.csv` is. Either slash parts folders, on any system."""
        return self.path / name.replace("\\", "/")

    def recordings(self) -> list[list[int]]:
        """The indices of each recording's rows: a sequence's by time, stills in the file's order."""
        table = self.rows.table
        subjects = table.text["subject"]
        names = table.text.get("recording", subjects)
        groups: dict[tuple[str, str], list[int]] = {}
        for index, (subject, name) in enumerate(zip(subjects, names, strict=True)):
            groups.setdefault((subject, name or subject), []).append(index)
        if "time_s" not in table.numbers:
            return list(groups.values())
        times_s = np.nan_to_num(table.numbers["time_s"], nan=-np.inf)
        return [sorted(group, key=times_s.item) for group in groups.values()]

    def _lens_of(self, row: Row) -> Lens:
        if not row.camera_file:
            return self.lens
        if row.camera_file not in self._row_lenses:
            # Neighbouring rows share a camera, but a folder may have a million in all.
            self._row_lenses.clear()
            self._row_lenses[row.camera_file] = Lens(self.locate(row.camera_file), may_be_cropped=True)
        return self._row_lenses[row.camera_file]


def read_folder(
    path: str | os.PathLike[str], *, labels_required: bool = True, camera_file: Path | None = None
) -> LabelledFolder:
    """Read and check `labels.csv`. `camera_file` replaces the folder's `camera.yaml`."""
    path = Path(path)
    if not path.is_dir():
        raise GazelineError(f"{path}: no such folder; give the folder that holds {LABELS_FILE}")
    if not (path / LABELS_FILE).is_file():
        raise GazelineError(f"{path}: not a labelled folder, as it has no {LABELS_FILE}")
    table = read_table(
        path / LABELS_FILE, text=TEXT_COLUMNS, numbers=NUMBER_COLUMNS, required=("file", "subject"), other_numbers=True
    )
    check_labels(table, labels_required)
    if camera_file is None and (path / CAMERA_FILE).is_file():
        camera_file = path / CAMERA_FILE
    return LabelledFolder(path, Rows(table), Lens(camera_file, may_be_cropped=True))


def _read_depth(path: Path, shape: tuple[int, ...]) -> np.ndarray:
    depth_mm = read_image(path, cv2.IMREAD_UNCHANGED)
    if depth_mm.dtype != np.uint16 or depth_mm.shape != shape:
        raise GazelineError(f"{path}: depth must be a 16-bit grey PNG of the image's size, {shape[1]}×{shape[0]}")
    return depth_mm
