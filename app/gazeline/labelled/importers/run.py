"""Running an import: choosing rows, saving pictures on every core, resuming, and accounting for what is skipped."""

import json
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from importlib import import_module
from itertools import islice, repeat
from pathlib import Path

from gazeline.errors import GazelineError, describe
from gazeline.geometry.camera import Camera
from gazeline.labelled.importers import KINDS
from gazeline.labelled.importers.part import Part, Pictures, Skipped
from gazeline.labelled.row import CAMERA_FILE, Row
from gazeline.labelled.writer import LabelsWriter, save_camera, save_image
from gazeline.storage.atomic import write_atomically
from gazeline.storage.csv_file import csv_bytes

SKIPPED_FILE = "skipped.csv"
_RECORD_FILE = "import.json"
_FORMAT_VERSION = 1
_MOST_WORKERS = 8

Outcome = tuple[Row, Camera | Skipped]
Progress = Callable[[Iterator[Outcome], str, int], Iterator[Outcome]]
"""Wraps the work on one part, given its description and number of rows."""


@dataclass
class Tally:
    written: int = 0
    already_there: int = 0
    skipped: list[Skipped] = field(default_factory=list)


def import_data_set(
    kind: str,
    source: Path,
    folder: Path,
    only: Sequence[str] = (),
    every: int = 1,
    progress: Progress = lambda outcomes, description, total: outcomes,
) -> Tally:
    """Add to `folder` what it lacks of the parts whose names match a pattern in `only`, taking one row in `every`."""
    parts = _find_parts(kind, source, only)
    _claim(kind, source, folder)
    tally = Tally()
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    with LabelsWriter(folder) as labels, ThreadPoolExecutor(workers) as pool:
        for number, part in enumerate(parts, 1):
            rows = _rows_to_write(part, every, labels.done, tally)
            cameras_saved = set()
            outcomes = _save_pictures(part, rows, folder, pool, 2 * workers)
            for row, outcome in progress(outcomes, f"{part.name} ({number} of {len(parts)})", len(rows)):
                if isinstance(outcome, Skipped):
                    tally.skipped.append(outcome)
                else:
                    if row.camera_file not in cameras_saved:
                        save_camera(folder, outcome, row.camera_file or CAMERA_FILE)
                        cameras_saved.add(row.camera_file)
                    labels.append(row)
                    tally.written += 1
    write_atomically(folder / SKIPPED_FILE, csv_bytes(("name", "reason", "detail"), map(vars, tally.skipped)))
    return tally


def _find_parts(kind: str, source: Path, only: Sequence[str]) -> list[Part]:
    if kind not in KINDS:
        raise GazelineError(f"cannot import {kind}: the kinds are {', '.join(KINDS)}")
    if not source.is_dir():
        raise GazelineError(f"{source}: no such folder; unpack the download and give the folder that it makes")
    importer = import_module(f"{__package__}.{kind}")
    parts: list[Part] = importer.find_parts(source.resolve())
    if not parts:
        raise GazelineError(f"{source}: no {kind} data here; expected files such as {importer.EXPECTED}")
    for pattern in only:
        if not any(fnmatchcase(part.name, pattern) for part in parts):
            raise GazelineError(f"{source}: nothing is named like {pattern}; names are such as {parts[0].name}")
    return [part for part in parts if not only or any(fnmatchcase(part.name, pattern) for pattern in only)]


def _claim(kind: str, source: Path, folder: Path) -> None:
    """Only an empty folder, or one from an import of this kind, is written to."""
    if folder.resolve().is_relative_to(source.resolve()) or source.resolve().is_relative_to(folder.resolve()):
        raise GazelineError(f"{folder}: the new folder and {source} must not lie inside one another")
    record = json.dumps({"format_version": _FORMAT_VERSION, "kind": kind}).encode()
    if (folder / _RECORD_FILE).is_file() and (folder / _RECORD_FILE).read_bytes() == record:
        return
    if folder.exists() and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())):
        raise GazelineError(f"{folder}: it holds something other than an import of {kind}; give a new folder")
    write_atomically(folder / _RECORD_FILE, record)


def _rows_to_write(part: Part, every: int, done: set[str], tally: Tally) -> list[Row]:
    try:
        entries = list(part.rows())[::every]
    except (GazelineError, OSError) as error:
        tally.skipped.append(Skipped(part.name, "whole subject or session unreadable", describe(error)))
        return []
    rows: dict[str, Row] = {}
    for entry in entries:
        if isinstance(entry, Skipped):
            tally.skipped.append(entry)
        elif entry.file in rows:
            tally.skipped.append(Skipped(entry.file, "listed twice"))
        else:
            rows[entry.file] = entry
    tally.already_there += len(done.intersection(rows))
    return [row for file, row in rows.items() if file not in done]


def _save_pictures(
    part: Part, rows: list[Row], folder: Path, pool: ThreadPoolExecutor, ahead: int
) -> Iterator[Outcome]:
    """Each row's outcome in order, with only a few pictures in memory at a time."""
    saves = (pool.submit(_save, folder, *job) for job in zip(rows, _guarded_reads(part, rows), strict=False))
    running = deque(islice(saves, ahead))
    for row in rows:
        running.extend(islice(saves, 1))
        yield row, running.popleft().result()


def _guarded_reads(part: Part, rows: list[Row]) -> Iterator[Callable[[], Pictures] | str]:
    """Once a part fails, as when its video is cut short, every further row gets the cause in place of pictures."""
    try:
        yield from part.pictures(rows)
    except (GazelineError, OSError) as error:
        yield from repeat(describe(error))


def _save(folder: Path, row: Row, read: Callable[[], Pictures] | str) -> Camera | Skipped:
    if isinstance(read, str):
        return Skipped(row.file, "video or calibration missing or damaged", read)
    try:
        pictures = read()
    except (GazelineError, OSError) as error:
        return Skipped(row.file, "picture missing or damaged", describe(error))
    save_image(folder, row.file, pictures.image)
    if row.depth_file and pictures.depth_mm is not None:
        save_image(folder, row.depth_file, pictures.depth_mm)
    return pictures.camera
