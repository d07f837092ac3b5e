"""Writing a labelled folder. Any process may save pictures; one process then appends their rows.

A row is appended only after its files are whole, so a folder is valid wherever a run stops.
"""

import csv
import math
import os
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from gazeline.errors import GazelineError, naming
from gazeline.geometry.camera import Camera
from gazeline.labelled.row import CAMERA_FILE, CORNER_COLUMNS, GAZE_COLUMNS, LABELS_FILE, TARGET_COLUMNS, Row
from gazeline.sources.camera_file import write_camera
from gazeline.storage.csv_file import csv_text
from gazeline.storage.locks import GrowingFile
from gazeline.storage.tables import as_text_cell, read_table

_JPEG_QUALITY = 95


def save_image(folder: Path, name: str, image: np.ndarray | bytes) -> None:
    """Save a picture, or uint16 depth as PNG, in the format that the name ends with. Bytes are saved as they are."""
    path = folder / name
    settings = [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY] if path.suffix.lower() == ".jpg" else []
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(image if isinstance(image, bytes) else cv2.imencode(path.suffix, image, settings)[1].tobytes())


def save_camera(folder: Path, camera: Camera, name: str = CAMERA_FILE, size_px: tuple[int, int] | None = None) -> None:
    """Save the whole folder's camera or, under another name, one for rows' `camera_file`."""
    write_camera(folder / name, camera, size_px)


class LabelsWriter:
    """Appends to `labels.csv`, carrying on where an earlier run stopped. The first row decides the columns."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / LABELS_FILE
        self._columns: list[str] = []
        self.done: set[str] = set()
        """The `file` of every row that is written, by this run or an earlier one."""
        self._unended = b""
        with ExitStack() as stack, naming(self._path):
            folder.mkdir(parents=True, exist_ok=True)
            self._file = stack.enter_context(GrowingFile(self._path, append=True))
            if self._file.tell():
                self._resume()
            stack.pop_all()

    def append(self, *rows: Row) -> None:
        """Add rows, leaving out any whose file is there already."""
        for row in rows:
            if self._unended:
                self._end_last_line(row)
            if row.file in self.done:
                continue
            cells = _cells(row)
            columns, header = self._columns or list(cells), [] if self._columns else [list(cells)]
            if unknown := cells.keys() - columns:
                raise GazelineError(f"{self._path} has no column {min(unknown)}: it holds other data; use a new folder")
            self._file.write(csv_text([*header, [cells.get(name, "") for name in columns]]).encode())
            self._columns = columns
            self.done.add(row.file)

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _resume(self) -> None:
        with self._path.open("rb") as file:
            header = file.readline()
            if not header.startswith(b"file,subject") or not header.endswith(b"\n"):
                raise GazelineError(f"{self._path} was saved by another program, and is left alone; use a new folder")
            self._unended = next((line for line in file if not line.endswith(b"\n")), b"")
        self._columns = header.decode(errors="replace").strip().split(",")
        if len(self._last_cells()) < len(self._columns):
            self._drop_last_line()
        files = read_table(self._path, text=["file"]).text["file"]
        self.done = set(files[:-1] if self._unended else files)

    def _end_last_line(self, row: Row) -> None:
        """A last line with no end was cut short, if this run carries on with that row. Else an editor left it so."""
        if (file := self._last_cells()[0]) == as_text_cell(row.file):
            self._drop_last_line()
        elif row.file not in self.done:
            self._file.write(b"\n")
            self.done.add(file)
            self._unended = b""

    def _last_cells(self) -> list[str]:
        return next(csv.reader(self._unended.decode(errors="replace").splitlines()), [])

    def _drop_last_line(self) -> None:
        self._file.truncate(self._file.seek(-len(self._unended), os.SEEK_END))
        self._unended = b""


def _cells(row: Row) -> dict[str, str]:
    text = {
        "file": row.file,
        "subject": row.subject,
        "recording": row.recording,
        "depth_file": row.depth_file,
        "camera_file": row.camera_file,
    }
    numbers: dict[str, float | None] = {"calibration": row.calibration, "time_s": row.time_s}
    if row.gaze is not None:
        numbers.update(zip(GAZE_COLUMNS, row.gaze, strict=True))
    if row.target_px is not None and row.screen_size_px is not None:
        numbers.update(zip(TARGET_COLUMNS, (*row.target_px, *row.screen_size_px), strict=True))
    if row.corners_px is not None:
        numbers.update(zip(CORNER_COLUMNS, row.corners_px.ravel(), strict=True))
    numbers |= {"head_yaw_deg": row.head_yaw_deg, **row.extra}
    return {name: as_text_cell(value) for name, value in text.items() if value is not None} | {
        name: _number_cell(name, value) for name, value in numbers.items() if value is not None
    }


def _number_cell(name: str, value: float) -> str:
    decimals = 3 if name.endswith(("_px", "_mm", "_deg")) else 6
    return "" if math.isnan(value) else f"{value:.{decimals}f}".rstrip("0").rstrip(".")
