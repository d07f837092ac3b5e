"""Each folder's faces, cut once by all cores and kept on disk.

A cache is a folder: `cache.json`, `labels.npz` with the small arrays, and a raw `.bin` file for each kind of picture.
"""

import hashlib
import json
import logging
import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import lru_cache, partial
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from filelock import FileLock

from gazeline.errors import GazelineError
from gazeline.storage.atomic import write_atomically
from gazeline_training.datasets.cuts import Cut
from gazeline_training.datasets.inputs import Job, find_inputs
from gazeline_training.labels import RENDER_FILE
from gazeline_training.work import progress, usable_cores, worker_pool

FORMAT_VERSION = 1
INDEX_FILE = "cache.json"
LARGEST_LABEL = 64
"""Arrays with more values than this are pictures, and stay on disk."""
_FACE_STAGE = {
    "gazeline": ("face/*.py", "geometry/*.py", "gaze/planes.py", "labelled/observe.py"),
    "gazeline.models": ("face_mesh.onnx", "mtcnn_*.onnx"),
    "gazeline.assets": ("canonical_face.npz",),
    "gazeline_training": ("datasets/cuts.py",),
}

log = logging.getLogger(__name__)

_Part = tuple[dict[str, np.ndarray], dict[str, Any], int]


@lru_cache
def face_stage() -> str:
    """A fingerprint of the code and networks that decide where a crop is cut."""
    digest = hashlib.sha256()
    for package, patterns in _FACE_STAGE.items():
        for file in sorted(file for pattern in patterns for file in Path(str(package_files(package))).glob(pattern)):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def cached(folder: Path, root: Path, cut: Cut, labels_required: bool = True) -> Path:
    """The cache of a folder under `root`, cut now unless files and face stage are unchanged. A cache is its own."""
    if (folder / INDEX_FILE).is_file():
        index = read_index(folder)
        if (index.get("format_version"), index.get("cut")) != (FORMAT_VERSION, cut.__name__):
            raise GazelineError(f"{folder}: this cache was cut for another recipe or version")
        if index.get("face_stage") != face_stage():
            log.warning("%s: cut by another version's face stage; give its labelled folder to cut it again", folder)
        return folder
    files, jobs = find_inputs(folder, labels_required)
    rendered = (folder / RENDER_FILE).is_file()
    stamp = hashlib.sha256(f"{FORMAT_VERSION} {face_stage()} {rendered}".encode())
    for file in files:
        status = file.stat()
        stamp.update(os.fsencode(f"{file.name} {status.st_size} {status.st_mtime_ns}"))
    place = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:12]
    cache = root / f"{folder.resolve().name}-{cut.__name__}-{place}"
    root.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{cache}.lock"):
        if not (cache / INDEX_FILE).is_file() or read_index(cache).get("stamp") != stamp.hexdigest():
            (cache / INDEX_FILE).unlink(missing_ok=True)
            shutil.rmtree(cache, ignore_errors=True)
            cache.mkdir(mode=0o700)  # They are pictures of people's eyes.
            index = {"format_version": FORMAT_VERSION, "name": folder.resolve().name, "cut": cut.__name__}
            index |= {"face_stage": face_stage(), "stamp": stamp.hexdigest()}
            index["pictures"] = _fill(cache, folder, jobs, cut, rendered)
            # The index comes last and whole, so a cache that was interrupted is cut again.
            write_atomically(cache / INDEX_FILE, json.dumps(index))
    return cache


def read_index(cache: Path) -> dict[str, Any]:
    return json.loads((cache / INDEX_FILE).read_bytes())


def _fill(cache: Path, folder: Path, jobs: list[Job], cut: Cut, rendered: bool) -> dict[str, Any]:
    pictures: dict[str, Any] = {}
    labels, faceless = defaultdict(list), 0
    parts = progress(_run(jobs, cache, cut), "Cutting crops", len(jobs))
    for number, (part_labels, part_pictures, part_faceless) in enumerate(parts):
        faceless += part_faceless
        pictures |= part_pictures
        for name, values in part_labels.items():
            labels[name].append(values)
        for name in part_pictures:
            part = cache / f"{name}.{number}"
            with part.open("rb") as source, (cache / f"{name}.bin").open("ab") as whole:
                shutil.copyfileobj(source, whole, 1 << 23)
            part.unlink()
    if not labels:
        raise GazelineError(f"{folder}: no face was found in any picture")
    if faceless:
        log.warning("%s: left out %d pictures in which no face was found", folder, faceless)
    joined: dict[str, Any] = {name: np.concatenate(values) for name, values in labels.items()}
    np.savez(cache / "labels.npz", rendered=np.full(len(joined["subject"]), rendered), **joined)
    return pictures


def _run(jobs: list[Job], cache: Path, cut: Cut) -> Iterator[_Part]:
    work = partial(_cut_part, cache, cut)
    cores = usable_cores()
    if min(cores, len(jobs)) == 1:
        yield from map(work, range(len(jobs)), jobs, strict=True)
        return
    with worker_pool(min(cores, len(jobs)), partial(cv2.setNumThreads, 0)) as pool:
        yield from pool.map(work, range(len(jobs)), jobs)


def _cut_part(cache: Path, cut: Cut, number: int, job: Job) -> _Part:
    labels: dict[str, list[Any]] = defaultdict(list)
    pictures, files, faceless = {}, {}, 0
    with ExitStack() as stack:
        for observation, row, frame in job():
            if observation is None:
                faceless += 1
                continue
            labels["subject"].append(row.subject)
            labels["recording"].append(row.sitting[1])
            labels["has_target"].append(row.target_px is not None)
            labels["time_s"].append(np.nan if row.time_s is None else row.time_s)
            for name, values in cut(observation, row, frame).items():
                if np.size(values) <= LARGEST_LABEL:
                    labels[name].append(values)
                    continue
                if name not in files:
                    files[name] = stack.enter_context((cache / f"{name}.{number}").open("wb"))
                    pictures[name] = {"shape": values.shape, "dtype": values.dtype.name}
                files[name].write(values.tobytes())
    return {name: np.array(values) for name, values in labels.items()}, pictures, faceless
