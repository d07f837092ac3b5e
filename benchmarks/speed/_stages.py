"""Gazeline's CPU time a frame on one video, stage by stage."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.speed._peer import WARM_UP_FRAMES
from gazeline.face import follower
from gazeline.face.depth import DepthCorrector
from gazeline.face.mesh import FaceMesh
from gazeline.face.search import FaceSearch
from gazeline.sources import open_source
from gazeline.tracker import Tracker

STAGES = ("decode", "search", "mesh", "depth", "crop", "gaze", "rest", "tracking", "total")


def measure_stages(video: Path, model: str, max_faces: int) -> dict[str, float]:
    """Milliseconds for each of STAGES, and the mean number of faces."""
    tracker, spent_s = Tracker(model, "cpu", max_faces=max_faces), Counter[str]()
    parts = {
        "search": (FaceSearch, "extended"),
        "mesh": (FaceMesh, "follow"),
        "depth": (DepthCorrector, "corrected"),
        "crop": (follower, "observe"),
        "gaze": (tracker.model, "estimate"),
        "tracking": (tracker, "track"),
    }
    faces = []
    with open_source(video) as source, ExitStack() as patches:
        for stage, (owner, name) in parts.items():
            patches.enter_context(patch.object(owner, name, _timed(getattr(owner, name), stage, spent_s)))
        for frame in source:
            if tracker.model.name == "dual":
                frame = replace(frame, depth_mm=_flat_depth_mm(frame.size_px[::-1]))
            faces.append(len(tracker.track(frame).faces))
            if frame.index == WARM_UP_FRAMES:
                spent_s.clear()
                faces, start_s = [], time.process_time()
        total_s = time.process_time() - start_s
    seconds = {stage: float(spent_s[stage]) for stage in parts}
    rest_s = 2 * seconds["tracking"] - sum(seconds.values())
    seconds |= {"rest": rest_s, "decode": total_s - seconds["tracking"], "total": total_s}
    return {stage: 1000 * seconds[stage] / len(faces) for stage in STAGES} | {"faces": float(np.mean(faces))}


def _timed(function: Callable[..., Any], stage: str, spent_s: Any) -> Callable[..., Any]:
    def timed(*arguments: Any) -> Any:
        start_s = time.thread_time()  # the decoder's threads run meanwhile
        result = function(*arguments)
        spent_s[stage] += time.thread_time() - start_s
        return result

    return timed


@cache
def _flat_depth_mm(shape: tuple[int, int]) -> np.ndarray:
    """Gives the dual model its work; what it makes of it does not matter here."""
    return np.full(shape, 600, np.uint16)
