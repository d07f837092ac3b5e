"""Fixations by dispersion threshold (I-DT; Salvucci and Goldberg, 2000), with the threshold set by the noise.

At a webcam's noise no single threshold both keeps a fixation whole and tells it from a neighbour. So the threshold
is tight, and pieces that lie at one place are merged afterwards, the usual selection rule (Hooge and others, 2022).
"""

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from gazeline.recording.recorded import Samples
from gazeline.study.settings import DEFAULT_SETTINGS, FixationSettings

RADIUS_SIGMAS = 2.5
STANDARD_ERRORS = 4.5
"""How far beyond the noise a step or a movement must lie to count."""
MAX_NOISE_PX = 150.0
"""Gaze that scatters more than this cannot be told from gaze that rests nowhere."""
MIN_SAMPLES = 3
"""A shorter piece is a saccade in flight or a glitch of the tracker."""
MAX_BLINK_S = 0.5
PURSUIT_PX_PER_S = 200.0


@dataclass(frozen=True)
class Fixation:
    start_s: float
    end_s: float
    x_px: float
    y_px: float
    samples: int
    spread_px: float
    """Root mean square distance of the samples from their centre."""
    step_px: float
    """Root mean square distance from one sample to the next."""

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s


def find_fixations(samples: Samples, settings: FixationSettings = DEFAULT_SETTINGS) -> list[Fixation]:
    # Points are complex numbers here, so that a distance is `abs` and a centre is `mean`.
    points = samples.points_px[:, 0] + 1j * samples.points_px[:, 1]
    rows = np.flatnonzero(samples.valid)
    noise_px = estimate_noise_px(samples)
    if noise_px is None or noise_px > MAX_NOISE_PX:
        return []

    def find_pieces(rows: np.ndarray) -> list[np.ndarray]:
        stretches = _split_at_gaps(samples, rows, settings.max_gap_s)
        pieces = [
            stretch[start:stop]
            for stretch in stretches
            for start, stop in pairwise(_borders(points[stretch], noise_px, settings.min_saccade_px))
        ]
        return [piece for piece in pieces if len(piece) >= MIN_SAMPLES]

    # The first pass weeds out stray samples, which would otherwise cut a fixation in two.
    pieces = find_pieces(rows)
    pieces = find_pieces(np.concatenate(pieces)) if pieces else []
    moving = _moving(pieces, samples.time_s, points, noise_px)
    fewest = round(settings.min_duration_s / samples.period_s, 2)
    return [
        _describe(samples, piece, points)
        for piece, moves in zip(pieces, moving, strict=True)
        if len(piece) >= fewest and not moves
    ]


def estimate_noise_px(samples: Samples) -> float | None:
    """The standard deviation on each axis, from the median step between samples, which saccades hardly move."""
    steps_px = np.linalg.norm(np.diff(samples.points_px[samples.valid], axis=0), axis=1)
    return float(np.median(steps_px)) / (2 * math.sqrt(math.log(2))) if len(steps_px) else None


def _split_at_gaps(samples: Samples, rows: np.ndarray, max_gap_s: float) -> list[np.ndarray]:
    gap_s = samples.time_s[rows[1:]] - samples.end_s[rows[:-1]]
    holds_blink = np.diff(np.cumsum(samples.status == "blink")[rows]) > 0
    longest_s = np.where(holds_blink, max(max_gap_s, MAX_BLINK_S), max_gap_s)
    return np.split(rows, np.flatnonzero(gap_s > longest_s) + 1)


def _borders(points: np.ndarray, noise_px: float, min_saccade_px: float) -> list[int]:
    """Where each piece of an unbroken stretch starts, and where the last one stops."""
    sums = list(accumulate(points.tolist(), initial=0j))

    def centre(start: int, stop: int) -> complex:
        return (sums[stop] - sums[start]) / (stop - start)

    def one_place(start: int, border: int, stop: int) -> bool:
        error_px = noise_px * math.sqrt(1 / (border - start) + 1 / (stop - border))
        return abs(centre(start, border) - centre(border, stop)) < max(STANDARD_ERRORS * error_px, min_saccade_px)

    def merge(borders: list[int]) -> list[int]:
        kept: list[int] = []
        for border in borders:
            while len(kept) >= 2 and one_place(kept[-2], kept[-1], border):
                kept.pop()
            kept.append(border)
        return kept

    def best_border(start: int, stop: int) -> int:
        """The border that leaves the least squared distance from the two centres."""
        return max(
            range(start + 1, stop),
            key=lambda at: (at - start) * (stop - at) * abs(centre(start, at) - centre(at, stop)) ** 2,
        )

    radius_px = max(RADIUS_SIGMAS * noise_px, min_saccade_px / 2)
    borders = [0]
    for index, point in enumerate(points[1:].tolist(), 1):
        if abs(point - centre(borders[-1], index)) > radius_px:
            borders.append(index)
    borders = merge([*borders, len(points)])
    for index in range(1, len(borders) - 1):
        borders[index] = best_border(borders[index - 1], borders[index + 1])
    return merge(borders)


def _moving(pieces: list[np.ndarray], time_s: np.ndarray, points: np.ndarray, noise_px: float) -> np.ndarray:
    """Which pieces are slices of a smooth pursuit: they move, or one movement explains three in a row better."""

    def movement(rows: np.ndarray) -> tuple[float, float]:
        """The speed of the steady movement that fits best, and how much of the scatter it explains."""
        times = time_s[rows] - time_s[rows].sum() / len(rows)
        speed = abs(times @ points[rows]) / (times @ times)
        return speed, speed**2 * (times @ times)

    beyond_noise = (STANDARD_ERRORS * noise_px) ** 2
    moving = np.array([speed > PURSUIT_PX_PER_S and part > beyond_noise for speed, part in map(movement, pieces)], bool)
    at_rest = [_scatter(points[piece]) for piece in pieces]
    for first in range(len(pieces) - 2):
        rows = np.concatenate(pieces[first : first + 3])
        if _scatter(points[rows]) - movement(rows)[1] < sum(at_rest[first : first + 3]):
            moving[first : first + 3] = True
    return moving


def _scatter(points: np.ndarray) -> float:
    """The sum of squared distances from the centre."""
    offsets = points - points.sum() / len(points)
    return float(np.vdot(offsets, offsets).real)


def _describe(samples: Samples, rows: np.ndarray, points: np.ndarray) -> Fixation:
    points = points[rows]
    centre, steps = complex(points.mean()), np.diff(points)
    return Fixation(
        start_s=float(samples.time_s[rows[0]]),
        end_s=float(samples.end_s[rows[-1]]),
        x_px=centre.real,
        y_px=centre.imag,
        samples=len(rows),
        spread_px=math.sqrt(_scatter(points) / len(rows)),
        step_px=math.sqrt(np.vdot(steps, steps).real / len(steps)),
    )
