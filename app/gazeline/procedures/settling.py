"""Telling when the gaze has come to rest, from frames that hold noise, blinks and glances."""

from collections import deque

import numpy as np

from gazeline.calibration.shots import Eye
from gazeline.geometry.angles import to_angles_rad
from gazeline.procedures.positioning import eyes_open
from gazeline.tracker import Tracked, TrackedFace

REST_S = 0.4
FEWEST_FRAMES = 3
AROUND_BLINK_S = 0.08
"""Lids hide part of the eye for this long before and after the frames in which it looks shut."""
LEAST_TOLERANCE_DEG = 1.5
MOST_TOLERANCE_DEG = 7.0
TOLERANCE_STEPS = 2.2
AGREEING = 0.75


class OpenFrames[Item]:
    """Keeps something of each frame with open eyes, and its time, except beside a blink.

    However slow the camera is, one frame on each side of a blink is left out.
    A frame with no face is no blink: an infrared camera lights only every other one.
    """

    def __init__(self, eye: Eye) -> None:
        self._eye = eye
        self.kept: deque[tuple[float, Item]] = deque()
        self._blink_s = self._last_s = -np.inf

    def add(self, time_s: float, tracked: Tracked, item: Item) -> bool:
        """Whether the item is kept."""
        if not tracked.faces:
            return False
        last_s, self._last_s = self._last_s, time_s
        if not eyes_open(tracked.faces[0], self._eye):
            self._blink_s = time_s
            while self.kept and self.kept[-1][0] >= min(last_s, time_s - AROUND_BLINK_S):
                self.kept.pop()
        if clear := self._blink_s < min(last_s, time_s - AROUND_BLINK_S) or np.isinf(self._blink_s):
            self.kept.append((time_s, item))
        return bool(clear)


class Settling:
    """Takes one attempt's frames, and gives those of the first steady gaze."""

    def __init__(self, eye: Eye) -> None:
        self._eye, self._open = eye, OpenFrames[Tracked](eye)
        self._frames = self._open.kept
        self.gaze_deg = np.full(2, np.nan)
        """Where the steady gaze lies."""

    @property
    def progress(self) -> float:
        return min((self._frames[-1][0] - self._frames[0][0]) / REST_S, 1) if self._frames else 0

    def add(self, time_s: float, tracked: Tracked) -> list[Tracked]:
        """The steady frames, or none as yet."""
        frames = self._frames
        if not self._open.add(time_s, tracked, tracked):
            return []
        while len(frames) > FEWEST_FRAMES and time_s - frames[1][0] >= REST_S:
            frames.popleft()
        return self._steady() if len(frames) >= FEWEST_FRAMES and self.progress == 1 else []

    def _steady(self) -> list[Tracked]:
        angles_deg = np.array([gaze_angles_deg(tracked.faces[0], self._eye) for _, tracked in self._frames])
        # Eyes rest between jumps, so the median step is the camera's noise.
        step_deg = np.median(np.linalg.norm(np.diff(angles_deg, axis=0), axis=1))
        tolerance_deg = np.clip(TOLERANCE_STEPS * step_deg, LEAST_TOLERANCE_DEG, MOST_TOLERANCE_DEG)
        self.gaze_deg = np.median(angles_deg, 0)
        near = np.linalg.norm(angles_deg - self.gaze_deg, axis=1) < tolerance_deg
        early, late = (np.median(half, 0) for half in np.array_split(angles_deg, 2))
        if near.mean() < AGREEING or not near[-1] or np.linalg.norm(early - late) > tolerance_deg * 0.7:
            return []
        return [tracked for (_, tracked), keep in zip(self._frames, near, strict=True) if keep]


def gaze_angles_deg(face: TrackedFace, eye: Eye) -> np.ndarray:
    """As the model reads them, with no calibration."""
    one_eye = face.estimate.eye_directions[int(eye == "left")]
    return np.degrees(to_angles_rad(face.estimate.direction if eye == "both" else one_eye))
