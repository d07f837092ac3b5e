"""Fixations by dispersion threshold (I-DT; Salvucci and Goldberg, 2000), with the threshold set by the noise.

At a webcam's noise no single threshold both keeps a fixation whole and tells it from a neighbour. So the threshold
is tight, and pieces that lie at one place are merged afterwards, the usual selection rule (Hooge and others, 2022).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gazeline.recording.samples import Samples
from gazeline.study.settings import DEFAULT_SETTINGS, FixationSettings

RADIUS_SIGMAS = 2.5
STANDARD_ERRORS = 4.5
"""How far beyond the noise a step or a movement must lie to count."""
MAX_NOISE_PX = 150.0
"""Gaze that scatters more than this cannot be told from gaze that rests nowhere."""
NEARBY_STEPS, NEARBY_SHARE = 15, 0.75
"""The noise is at least this share of that in so many steps beside a sample: lowered lids make the gaze noisier."""
MIN_SAMPLES = 3
"""A shorter piece is a saccade in flight or a glitch of the tracker."""
MAX_BLINK_S = 0.5
MAX_LID_FALL_S = 0.2
"""Falling lids are `unsure` until they prove to be a blink, which makes its gap longer."""
PURSUIT_PX_PER_S, DRIFT_PX_PER_S = 200.0, 40.0
"""The least speed of a pursuit, as seen in one piece and in three. Slower than both, the tracker is drifting."""
_MEDIAN_STEP_SIGMAS = 2 * math.sqrt(math.log(2))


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


def find_fixations(
    samples: Samples, settings: FixationSettings = DEFAULT_SETTINGS, cuts_s: Sequence[float] = ()
) -> list[Fixation]:
    """No fixation runs over a time in `cuts_s`."""
    # Points are complex numbers here, so that a distance is `abs` and a centre is `mean`.
    points = samples.points_px[:, 0] + 1j * samples.points_px[:, 1]
    rows = np.flatnonzero(samples.valid)
    noise_px = estimate_noise_px(samples)
    if noise_px is None or noise_px > MAX_NOISE_PX:
        return []
    noises_px = np.zeros(len(points))
    noises_px[rows] = np.maximum(NEARBY_SHARE * _nearby_noise_px(points[rows]), noise_px)

    def find_pieces(rows: np.ndarray) -> list[np.ndarray]:
        stretches = _split_at_gaps(samples, rows, settings.max_gap_s, cuts_s)
        pieces = [
            stretch[start:stop]
            for stretch in stretches
            for start, stop in pairwise(_borders(points[stretch], noises_px[stretch].tolist(), settings.min_saccade_px))
        ]
        return [piece for piece in pieces if len(piece) >= MIN_SAMPLES]

    # The first pass weeds out stray samples, which would otherwise cut a fixation in two.
    pieces = find_pieces(rows)
    pieces = find_pieces(np.concatenate(pieces)) if pieces else []
    if not pieces:
        return []
    rows, counts = np.concatenate(pieces), np.array([len(piece) for piece in pieces])
    firsts = np.cumsum(counts) - counts
    moments = _Moments.of(samples.time_s[rows], points[rows], counts)
    steps = np.append(abs(np.diff(points[rows])) ** 2, 0)
    steps[firsts - 1] = 0
    columns = (
        samples.time_s[rows[firsts]],
        samples.end_s[rows[firsts + counts - 1]],
        moments.centre.real,
        moments.centre.imag,
        counts,
        np.sqrt(moments.scatter / counts),
        np.sqrt(np.add.reduceat(steps, firsts) / (counts - 1)),
    )
    kept = (counts >= round(settings.min_duration_s / samples.period_s, 2)) & ~_moving(moments, noise_px)
    return list(map(Fixation, *(column[kept].tolist() for column in columns), strict=True))


def estimate_noise_px(samples: Samples) -> float | None:
    """The standard deviation on each axis, from the median step between samples, which saccades hardly move."""
    steps_px = np.linalg.norm(np.diff(samples.points_px[samples.valid], axis=0), axis=1)
    return float(np.median(steps_px)) / _MEDIAN_STEP_SIGMAS if len(steps_px) else None


def _nearby_noise_px(points: np.ndarray) -> np.ndarray:
    """The greater of that before each point and that after it, since the noise changes with a glance."""
    steps_px = np.pad(abs(np.diff(points)), NEARBY_STEPS, "reflect")
    medians_px = np.sort(sliding_window_view(steps_px, NEARBY_STEPS))[:, NEARBY_STEPS // 2]
    return np.maximum(medians_px[:-NEARBY_STEPS], medians_px[NEARBY_STEPS:]) / _MEDIAN_STEP_SIGMAS


def _split_at_gaps(samples: Samples, rows: np.ndarray, max_gap_s: float, cuts_s: Sequence[float]) -> list[np.ndarray]:
    gap_s = samples.time_s[rows[1:]] - samples.end_s[rows[:-1]]
    blink, unsure = (np.diff(np.cumsum(samples.status == status)[rows]) for status in ("blink", "unsure"))
    with_blink_s = MAX_BLINK_S + np.minimum(unsure * samples.period_s, MAX_LID_FALL_S)
    longest_s = np.maximum(max_gap_s, np.where(blink > 0, with_blink_s, 0))
    cut = np.diff(np.searchsorted(np.sort(cuts_s), samples.time_s[rows], "right")) > 0
    return np.split(rows, np.flatnonzero((gap_s > longest_s) | cut) + 1)


def _borders(points: np.ndarray, noises_px: list[float], min_saccade_px: float) -> list[int]:
    """Where each piece of an unbroken stretch starts, and where the last one stops."""
    sum_array = np.append(0, np.cumsum(points))
    sums = sum_array.tolist()

    def one_place(start: int, border: int, stop: int) -> bool:
        before, after = border - start, stop - border
        apart_px = abs((sums[border] - sums[start]) / before - (sums[stop] - sums[border]) / after)
        error_px = noises_px[border] * math.sqrt(1 / before + 1 / after)
        return apart_px < min_saccade_px or apart_px < STANDARD_ERRORS * error_px

    def merge(borders: list[int]) -> list[int]:
        kept: list[int] = []
        for border in borders:
            while len(kept) >= 2 and one_place(kept[-2], kept[-1], border):
                kept.pop()
            kept.append(border)
        return kept

    def best_border(start: int, stop: int) -> int:
        """The border that leaves the least squared distance from the two centres."""
        before, whole = np.arange(1, stop - start), sums[stop] - sums[start]
        excess = sum_array[start + 1 : stop] - sums[start] - before * (whole / (stop - start))
        return start + 1 + int((abs(excess) ** 2 / (before * before[::-1])).argmax())

    borders, start = [0], 0
    for index, point in enumerate(points[1:].tolist(), 1):
        away_px = abs(point - (sums[index] - sums[start]) / (index - start))
        if away_px > RADIUS_SIGMAS * noises_px[index] and away_px > min_saccade_px / 2:
            borders.append(start := index)
    borders = merge([*borders, len(points)])
    for index in range(1, len(borders) - 1):
        borders[index] = best_border(borders[index - 1], borders[index + 1])
    return merge(borders)


class _Moments(NamedTuple):
    """For each piece, its means, and sums of squares and products about them."""

    size: np.ndarray
    time_s: np.ndarray
    centre: np.ndarray
    time_scatter: np.ndarray
    scatter: np.ndarray
    drift: np.ndarray
    """Of time and place."""

    @classmethod
    def of(cls, time_s: np.ndarray, points: np.ndarray, counts: np.ndarray) -> Self:
        def total(values: np.ndarray) -> np.ndarray:
            return np.add.reduceat(values, np.cumsum(counts) - counts)

        mean_s, centre = total(time_s) / counts, total(points) / counts
        times, offsets = time_s - mean_s.repeat(counts), points - centre.repeat(counts)
        return cls(counts, mean_s, centre, total(times**2), total(abs(offsets) ** 2), total(times * offsets))

    def in_threes(self) -> Self:
        """Of every three pieces in a row, taken as one."""
        count, time_s, centre, *sums = (sliding_window_view(values, 3) for values in self)
        mean_s, middle = ((count * values).sum(1) / count.sum(1) for values in (time_s, centre))
        times, offsets = time_s - mean_s[:, None], centre - middle[:, None]
        between = times**2, abs(offsets) ** 2, times * offsets
        totals = ((within + count * more).sum(1) for within, more in zip(sums, between, strict=True))
        return type(self)(count.sum(1), mean_s, middle, *totals)

    @property
    def explained(self) -> np.ndarray:
        """How much of the scatter the steady movement that fits best explains."""
        return abs(self.drift) ** 2 / self.time_scatter

    def moves(self, least_px_per_s: float, noise_px: float) -> np.ndarray:
        """That movement is this fast, and more than noise."""
        fast = abs(self.drift) / self.time_scatter > least_px_per_s
        return fast & (self.explained > (STANDARD_ERRORS * noise_px) ** 2)


def _moving(pieces: _Moments, noise_px: float) -> np.ndarray:
    """Which pieces are slices of a smooth pursuit: they move, or one movement explains three in a row better."""
    moving = pieces.moves(PURSUIT_PX_PER_S, noise_px)
    if len(moving) >= 3:
        threes = pieces.in_threes()
        as_one = threes.scatter - threes.explained < sliding_window_view(pieces.scatter, 3).sum(1)
        moving |= np.convolve(as_one & threes.moves(DRIFT_PX_PER_S, noise_px), np.ones(3)) > 0
    return moving
