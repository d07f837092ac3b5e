"""A target that glides, and what a following eye tells about where it looks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazeline.calibration.shots import Eye
from gazeline.procedures.settling import gaze_angles_deg
from gazeline.tracker import TrackedFace

LAGS_S = np.arange(-0.1, 0.42, 0.02)
"""By how much the pictures of a following eye may trail the target: the eye's lag, the screen's and the camera's."""
UNEXPLAINED = 0.4
"""The gaze did not follow if the path leaves more than this share of its spread unexplained."""
FEWEST_FRAMES = 12
SEEN_SHARE = 0.6


@dataclass(frozen=True)
class Glide:
    """Straight legs between corners, each of which starts and ends slowly."""

    corners_px: tuple[tuple[float, float], ...]
    duration_s: float

    def at(self, time_s: float) -> tuple[float, float]:
        """Before the start and after the end, the target rests."""
        corners_px = np.array(self.corners_px)
        ends = np.append(0, np.linalg.norm(np.diff(corners_px, axis=0), axis=1).cumsum())
        leg, along = divmod(np.interp(time_s / self.duration_s, ends / ends[-1], np.arange(len(ends))), 1)
        eased = leg + (1 - np.cos(np.pi * along)) / 2
        x_px, y_px = (float(np.interp(eased, np.arange(len(ends)), axis)) for axis in corners_px.T)
        return x_px, y_px


def followed_points(
    glide: Glide, seen: Sequence[tuple[float, TrackedFace]], eye: Eye
) -> list[tuple[TrackedFace, tuple[float, float]]]:
    """For faces seen at these times, where on the path each looked. None if the gaze did not follow all of it."""
    times_s = np.array([time_s for time_s, _ in seen])
    if len(seen) < FEWEST_FRAMES or len(set(times_s.astype(int))) < SEEN_SHARE * glide.duration_s:
        return []
    angles_deg = np.array([gaze_angles_deg(face, eye) for _, face in seen])
    paths = [[glide.at(time_s - lag_s) for time_s in times_s] for lag_s in LAGS_S]
    misses_deg = [_misses_deg(np.array(path), angles_deg) for path in paths]
    best = int(np.argmin(np.mean(misses_deg, 1)))
    spread_deg = np.median(np.linalg.norm(angles_deg - np.median(angles_deg, 0), axis=1))
    if not np.median(misses_deg[best]) < UNEXPLAINED * spread_deg:
        return []
    return [(face, point_px) for (_, face), point_px in zip(seen, paths[best], strict=True)]


def _misses_deg(points_px: np.ndarray, angles_deg: np.ndarray) -> np.ndarray:
    """How far each angle is from a linear map of its point, fitted so that a glance away counts for little."""
    terms, weights = np.column_stack([points_px, np.ones(len(points_px))]), np.ones((len(points_px), 1))
    for _ in range(4):
        mapping = np.linalg.lstsq(terms * weights, angles_deg * weights)[0]
        misses_deg = np.linalg.norm(terms @ mapping - angles_deg, axis=1)
        weights = (1 + misses_deg[:, None]) ** -0.5
    return misses_deg
