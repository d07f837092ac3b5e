"""A few seconds of tracking, told in plain words: what the camera and the device gave, and what to change.

It keeps numbers only, so that its report can go into a bug report.
"""

import platform
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from itertools import pairwise

import numpy as np

from gazeline.gaze.estimate import GazeModel
from gazeline.procedures.positioning import DARK, problem
from gazeline.sources import Source
from gazeline.sources.source import DEFAULT_RATE_HZ
from gazeline.sources.watch import LOW_RATE_SHARE
from gazeline.tracker import Tracked

INSTRUCTION = "Sit as you usually do, and look steadily at the camera for five seconds."
SETTLING_S, DURATION_S = 1.0, 5.0
"""A camera's first pictures are left out, while it finds its exposure."""
STEADY_DEG = 2.0
WASHED_OUT = 0.25

_LIBRARIES = ("onnxruntime", "onnxruntime-gpu", "opencv-python-headless", "av", "numpy", "PySide6-Essentials")
_TOO_BRIGHT = "Too bright. Dim the light, or choose a shorter exposure."
_OFTEN = 0.3
_FEWEST_STEPS = 5


@dataclass(frozen=True)
class _Face:
    level: float
    """The brighter parts of the face, from 0 to 255."""
    washed_out: float
    between_eyes_px: float
    distance_mm: float
    has_depth: bool


class Checkup:
    """Give it a source's results in order until it is done."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._start_s: float | None = None
        self._times_s: list[float] = []
        self._faces: list[_Face] = []
        self._gazes: list[np.ndarray | None] = []
        self._problems: Counter[str | None] = Counter()
        self._size_px, self._lens_assumed, self._depth_camera = (0, 0), True, False
        self._is_video = False
        self.progress = 0.0

    @property
    def done(self) -> bool:
        return self.progress >= 1

    def add(self, tracked: Tracked) -> None:
        frame = tracked.frame
        if self._start_s is None or frame.position_s < self._start_s:  # a file may start again
            self._start_s = frame.position_s - self.progress * DURATION_S
        elapsed_s = max(frame.position_s - self._start_s, self.progress * DURATION_S)
        self.progress = elapsed_s / DURATION_S
        if self._source.live and elapsed_s < SETTLING_S:
            return
        self._times_s.append(elapsed_s)
        self._size_px = frame.size_px
        self._lens_assumed, self._depth_camera = frame.camera.assumed, frame.depth_mm is not None
        self._is_video = not self._source.live and frame.time_s is not None
        self._problems[_problem(tracked)] += 1
        # Stills have nothing to do with one another, and so no jitter.
        readable = tracked.samples[0].direction is not None and frame.time_s is not None
        self._gazes.append(tracked.faces[0].estimate.direction if readable else None)
        if tracked.faces:
            seen = tracked.faces[0].observation
            brightest, (right_px, left_px) = seen.crop.max(-1), frame.camera.project(seen.eyes_mm)
            self._faces.append(
                _Face(
                    level=float(np.percentile(brightest, 85)),
                    washed_out=_washed_out(seen.crop),
                    between_eyes_px=float(np.linalg.norm(right_px - left_px)),
                    distance_mm=float(np.linalg.norm(seen.origin_mm)),
                    has_depth=seen.crop_depth_mm is not None and bool(np.isfinite(seen.crop_depth_mm).mean() > 0.5),
                )
            )

    def report(self, model: GazeModel) -> dict[str, list[str]]:
        """Lines under titles. The last title holds what to change."""
        findings = [*self._camera(), *self._face(), *self._jitter()] if self._times_s else []
        problems = [text for text, count in self._problems.most_common() if count >= _OFTEN * len(self._times_s)]
        advice = [text for text in (*problems, *(advice for _, _, advice in findings)) if text]
        return {title: [found] for title, found, _ in findings} | {
            "Device": [device_line(model)],
            "To change": advice or ["Nothing." if self._times_s else "No picture came, so nothing could be checked."],
        }

    def _camera(self) -> Iterator[tuple[str, str, str]]:
        """Like the other parts of the report: a title, what was found, and advice if any."""
        name = self._source.name if self._source.live else "a file"
        yield "Camera", "{}, {}×{}".format(name, *self._size_px), ""
        if self._lens_assumed:
            advice = "For true distances, measure the lens: `gazeline lens`, or Camera › Measure the lens."
            yield "Lens", "not measured, so distances are estimates", advice
        else:
            yield "Lens", "known", ""
        span_s, taken_hz = self._times_s[-1] - self._times_s[0], self._source.rate_hz
        if span_s and taken_hz:
            tracked_hz, advice = (len(self._times_s) - 1) / span_s, ""
            if taken_hz < LOW_RATE_SHARE * DEFAULT_RATE_HZ:
                advice = "The camera is slow. Add light, or choose a shorter exposure or a smaller size."
            elif tracked_hz < LOW_RATE_SHARE * DEFAULT_RATE_HZ:
                advice = "The computer cannot keep up. Close other programs, or choose the eye model or a smaller size."
            yield "Frame rate", f"{taken_hz:.0f} a second from the camera, and {tracked_hz:.0f} tracked", advice
        elif span_s and self._is_video:
            yield "Frame rate", f"{(len(self._times_s) - 1) / span_s:.0f} a second", ""

    def _face(self) -> Iterator[tuple[str, str, str]]:
        if not (faces := self._faces):
            yield "Face", "none found", ""
            return
        level = _median(face.level for face in faces)
        if _median(face.washed_out for face in faces) > WASHED_OUT:
            yield "Light", "the face is washed out", _TOO_BRIGHT
        else:
            yield "Light", f"{'enough' if level >= DARK else 'too little'}: the face is at {level:.0f} of 255", ""
        size = f"{_median(face.between_eyes_px for face in faces):.0f} px between the eyes"
        distance = f"{_median(face.distance_mm for face in faces) / 10:.0f} cm away"
        yield "Face", f"{size}, {distance}, found in {len(faces) / len(self._times_s):.0%} of frames", ""
        if self._depth_camera:
            share = np.mean([face.has_depth for face in faces])
            advice = "The face often has no depth. Sit further back, and out of sunlight." if share < 1 - _OFTEN else ""
            yield "Depth", f"on the face in {share:.0%} of frames", advice

    def _jitter(self) -> Iterator[tuple[str, str, str]]:
        """The median step, which a glance or a blink does not move. The gaze is the model's, before any smoothing."""
        cosines = [a @ b for a, b in pairwise(gaze for gaze in self._gazes if gaze is not None)]
        if len(cosines) < _FEWEST_STEPS:
            yield "Jitter", "not measured", ""
            return
        step_deg = np.degrees(np.arccos(min(_median(cosines), 1)))
        advice = "The gaze is noisy. Light your face from the front, sit nearer, or smooth the gaze."
        yield "Jitter", f"{step_deg:.1f}° from one frame to the next", advice if step_deg > STEADY_DEG else ""


def versions() -> dict[str, list[str]]:
    return {
        "Gazeline": [f"{version('gazeline')} on Python {platform.python_version()}, {platform.platform()}"],
        "Libraries": [f"{name} {number}" for name in _LIBRARIES if (number := version(name))],
    }


def version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def device_line(model: GazeModel) -> str:
    return f"the {model.name} model runs on {'the CPU' if model.device == 'cpu' else 'the graphics card (CUDA)'}"


def as_text(sections: dict[str, list[str]]) -> str:
    return "\n".join(f"{title:12}" + f"\n{'':12}".join(lines) for title, lines in sections.items())


def _problem(tracked: Tracked) -> str | None:
    if not tracked.faces and _washed_out(tracked.frame.image[::8, ::8]) > WASHED_OUT:
        return _TOO_BRIGHT
    return problem(tracked)


def _washed_out(image: np.ndarray) -> float:
    """The share of the picture in which two or three colours are at their limit."""
    return float(np.mean((image >= 250).sum(-1) >= 2))


def _median(values: Iterable[float]) -> float:
    return float(np.median(list(values)))
