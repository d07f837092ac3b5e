"""The folders that a recipe is given, divided into jobs that each yield faces."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from gazeline.errors import GazelineError
from gazeline.face.follower import FaceFollower
from gazeline.face.observation import Observation
from gazeline.labelled.folder import LabelledFolder, Rows, read_folder
from gazeline.labelled.observe import observe_rows
from gazeline.labelled.row import CAMERA_FILE, LABELS_FILE, Row
from gazeline.sources import open_source
from gazeline.sources.frame import Frame
from gazeline.sources.source import IMAGE_SUFFIXES
from gazeline.storage.suffixes import VIDEO_SUFFIXES

ROWS_IN_A_JOB = 1000
PHOTOGRAPHS_IN_A_JOB = 50
VIDEO_STEP_S = 0.1
FACES_IN_A_VIDEO = 4

Job = Callable[[], Iterator[tuple[Observation | None, Row, Frame]]]
Inputs = tuple[Iterator[Path], list[Job]]
"""Every file that the jobs read, and the jobs."""


def find_inputs(path: Path, labels_required: bool) -> Inputs:
    """A labelled folder, checked. Where no labels are needed, also any folder of photographs and videos."""
    if labels_required or (path / LABELS_FILE).exists() or not path.is_dir():
        return _labelled_inputs(read_folder(path, labels_required=labels_required))
    files = sorted(file for file in path.rglob("*") if not file.name.startswith("."))
    photographs = [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]
    videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
    if not photographs and not videos:
        raise GazelineError(f"{path}: holds no {LABELS_FILE}, photographs or videos")
    starts = range(0, len(photographs), PHOTOGRAPHS_IN_A_JOB)
    groups = [photographs[start : start + PHOTOGRAPHS_IN_A_JOB] for start in starts]
    jobs: list[Job] = [partial(_unlabelled_faces, path, group) for group in groups + [[video] for video in videos]]
    return iter(photographs + videos), jobs


def _labelled_inputs(folder: LabelledFolder) -> Inputs:
    table = folder.rows.table
    order = list(chain.from_iterable(folder.recordings()))
    jobs: list[Job] = []
    for start in range(0, len(order), ROWS_IN_A_JOB):
        indices = order[start : start + ROWS_IN_A_JOB]
        # Each job takes only its own rows to its process.
        text = {name: [column[index] for index in indices] for name, column in table.text.items()}
        numbers = {name: column[indices] for name, column in table.numbers.items()}
        own = Rows(replace(table, lines=table.lines[indices], text=text, numbers=numbers))
        jobs.append(partial(_labelled_faces, replace(folder, rows=own)))
    columns = (table.text.get(column, ()) for column in ("file", "depth_file", "camera_file"))
    names = chain([LABELS_FILE, CAMERA_FILE if (folder.path / CAMERA_FILE).exists() else ""], *columns)
    return (folder.locate(name) for name in names if name), jobs


def _labelled_faces(folder: LabelledFolder) -> Iterator[tuple[Observation | None, Row, Frame]]:
    for seen in observe_rows(folder, range(len(folder.rows))):
        yield seen.observation, seen.row, seen.frame


def _unlabelled_faces(root: Path, files: list[Path]) -> Iterator[tuple[Observation | None, Row, Frame]]:
    """A file is a subject, and each face that is followed through it a recording."""
    follower = FaceFollower(FACES_IN_A_VIDEO)
    for file in files:
        follower.reset()
        name, due_s = file.relative_to(root).as_posix(), 0.0
        with open_source(file) as source:
            for frame in source:
                if frame.time_s is not None:
                    if frame.time_s < due_s:
                        continue
                    due_s = frame.time_s + VIDEO_STEP_S * 0.99
                faces = [face for face in follower.observe(frame) if face.clear]
                for face in faces:
                    yield face, Row(name, name, str(face.face_id), time_s=frame.time_s), frame
                if not faces:
                    yield None, Row(name, name), frame
