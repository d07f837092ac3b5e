"""A target that glides, and what a following eye tells about where it looks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gazeline.calibration.shots import Eye
from gazeline.procedures.settling import gaze_angles_deg
from gazeline.tracker import TrackedFace

LAGS_S = np.arange(-0.1, 0.62, 0.02)
"""By how much the pictures of a following eye may trail the target: the eye's lag, the screen's and the camera's."""
ON_PATH = 0.4
"""A look is on the path if it misses by less than this share of the gaze's spread."""
FOLLOWED_SHARE = 0.85
"""Of the frames. With fewer, a wrong map can fit as well as the right one, as for someone who sets off late."""
FEWEST_FRAMES = 12
SEEN_SHARE = 0.6


@dataclass(frozen=True)
class Glide:
    """Straight legs between corners, each of which starts and ends slowly."""

    corners_px: tuple[tuple[float, float], ...]
    duration_s: float

    def at(self, time_s: float) -> tuple[float, float]:
        x_px, y_px = self.points_px(np.array(time_s)).tolist()
        return x_px, y_px

    def points_px(self, times_s: np.ndarray) -> np.ndarray:
        """Before the start and after the end, the target rests."""
        corners_px, numbers = np.array(self.corners_px), np.arange(len(self.corners_px))
        ends = np.append(0, np.linalg.norm(np.diff(corners_px, axis=0), axis=1).cumsum())
        leg, along = np.divmod(np.interp(times_s / self.duration_s, ends / ends[-1], numbers), 1)
        eased = leg + (1 - np.cos(np.pi * along)) / 2
        return np.stack([np.interp(eased, numbers, axis) for axis in corners_px.T], -1)


def followed_points(
    glide: Glide, seen: Sequence[tuple[float, TrackedFace]], eye: Eye
) -> list[tuple[TrackedFace, tuple[float, float]]]:
    """For faces seen at these times, where each looked, if it was on the path. None if the gaze did not follow."""
    times_s = np.array([time_s for time_s, _ in seen])
    if len(seen) < FEWEST_FRAMES or len(set(times_s.astype(int))) < SEEN_SHARE * glide.duration_s:
        return []
    angles_deg = np.array([gaze_angles_deg(face, eye) for _, face in seen])
    paths_px = glide.points_px(times_s - LAGS_S[:, None])
    misses_deg = [_misses_deg(path_px, angles_deg) for path_px in paths_px]
    best = int(np.argmin(np.mean(misses_deg, 1)))
    spread_deg = np.median(np.linalg.norm(angles_deg - np.median(angles_deg, 0), axis=1))
    on_path = misses_deg[best] < ON_PATH * spread_deg
    if on_path.mean() < FOLLOWED_SHARE:
        return []
    return [(seen[index][1], tuple(paths_px[best, index].tolist())) for index in np.flatnonzero(on_path).tolist()]


def _misses_deg(points_px: np.ndarray, angles_deg: np.ndarray) -> np.ndarray:
    """How far each angle is from a linear map of its point, fitted so that a glance away counts for little."""
    terms, weights = np.column_stack([points_px, np.ones(len(points_px))]), np.ones((len(points_px), 1))
    for _ in range(4):
        mapping = np.linalg.lstsq(terms * weights, angles_deg * weights)[0]
        misses_deg = np.linalg.norm(terms @ mapping - angles_deg, axis=1)
        weights = (1 + misses_deg[:, None]) ** -0.5
    return misses_deg
