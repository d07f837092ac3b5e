"""Recordings with known fixations, for the tests and the benchmark."""

import csv
from dataclasses import dataclass, replace

import cv2
import numpy as np

from gazeline.recording.samples import Samples

SCREEN_PX = (1920, 1080)


@dataclass(frozen=True)
class Simulated:
    samples: Samples
    truth: np.ndarray
    """A row for each fixation: start, end, x, y."""
    blinks: np.ndarray
    """A row for each blink: start, end."""


def simulate(duration_s, seed, noise_px=30.0, rate_hz=30.0, dropped=0.05, shortest_saccade_px=100.0):
    """Fixations of 0.15 to 1.2 s joined by saccades of 30 to 70 ms; a blink of 0.1 to 0.3 s about every 4 s."""
    rng = np.random.default_rng(seed)
    truth, now_s, point = [], 0.0, np.divide(SCREEN_PX, 2)
    while now_s < duration_s:
        length_s = rng.uniform(0.15, 1.2)
        truth.append([now_s, now_s + length_s, *point])
        now_s += length_s + rng.uniform(0.03, 0.07)
        point = _next_point(point, shortest_saccade_px, rng)
    truth = np.array(truth)

    time_s = np.arange(0, truth[-1, 1], 1 / rate_hz)
    time_s = (time_s + rng.uniform(0, 0.004, len(time_s)))[rng.random(len(time_s)) >= dropped]
    points = np.column_stack([np.interp(time_s, truth[:, :2].ravel(), truth[:, axis].repeat(2)) for axis in (2, 3)])
    points += rng.normal(0, noise_px, points.shape)

    starts_s = np.cumsum(rng.uniform(2, 6, int(duration_s)))
    starts_s = starts_s[starts_s < duration_s - 1]
    blinks = np.column_stack([starts_s, starts_s + rng.uniform(0.1, 0.3, len(starts_s))])
    closed = np.searchsorted(blinks.ravel(), time_s) % 2 == 1
    points[closed] = np.nan
    return Simulated(Samples(time_s, np.where(closed, "blink", "ok"), points, SCREEN_PX), truth, blinks)


def _next_point(point, shortest_px, rng):
    while True:
        jump = rng.uniform(shortest_px, 700) * np.exp(2j * np.pi * rng.random())
        target = point + np.array([jump.real, jump.imag])
        if (target > 0).all() and (target < SCREEN_PX).all():
            return target


def score(found, truth):
    """The share of true fixations of 300 ms or more that were found, and how many found ones are invented.

    Found means within 30 px, with start and end each within 100 ms. Invented means that no true fixation within
    60 px lasts through half of it.
    """
    hits, invented = set(), 0
    for fixation in found:
        distance_px = np.hypot(truth[:, 2] - fixation.x_px, truth[:, 3] - fixation.y_px)
        late_s = np.maximum(abs(truth[:, 0] - fixation.start_s), abs(truth[:, 1] - fixation.end_s))
        overlap_s = np.minimum(truth[:, 1], fixation.end_s) - np.maximum(truth[:, 0], fixation.start_s)
        hits.update(np.flatnonzero((distance_px <= 30) & (late_s <= 0.1)))
        invented += not ((distance_px <= 60) & (overlap_s >= fixation.duration_s / 2)).any()
    wanted = set(np.flatnonzero(truth[:, 1] - truth[:, 0] >= 0.3))
    return len(hits & wanted) / len(wanted), invented


def steady(*stays, rate_hz=30.0):
    """Noiseless samples from (seconds, what) pairs: a point, a status, or None for frames that never came."""
    whats = [what for seconds, what in stays for _ in range(round(seconds * rate_hz))]
    frames = [(index / rate_hz, what) for index, what in enumerate(whats) if what is not None]
    return Samples(
        np.array([time_s for time_s, _ in frames]),
        np.array([what if isinstance(what, str) else "ok" for _, what in frames]),
        np.array([(np.nan, np.nan) if isinstance(what, str) else what for _, what in frames], float),
        SCREEN_PX,
    )


def write_csv(path, samples):
    """The columns that the analysis needs."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["time_s", "status", "screen_x_px", "screen_y_px", "screen_width_px", "screen_height_px"])
        for time_s, status, (x, y) in zip(samples.time_s, samples.status, samples.points_px, strict=True):
            point = ["", ""] if np.isnan(x) else [f"{x:.1f}", f"{y:.1f}"]
            writer.writerow([f"{time_s:.6f}", status, *point, *samples.screen_size_px])
    return path


def table(path, separator=","):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter=separator))


AREAS = """stimulus,area,points_px
wide.png,left,0 0 400 400
wide.png,corner,400 0 800 0 800 400
tall.png,top,0 0 300 300
tall.png,never,0 500 100 600
"""
SCREENS_PX = {"P1": (1920, 1080), "P2": (1280, 1024)}
ON_SCREENS_PX = {
    # Worked out by hand: (200, 200), (700, 100) and (500, 300) of wide.png, and (150, 100) of tall.png.
    "P1": [(480, 540), (1680, 300), (1200, 780), (960, 180)],
    "P2": [(320, 512), (1120, 352), (800, 672), (640, 170.7)],
}


def write_study(root):
    """Two people on different screens see an 800 × 400 picture from 101 to 105 s, and a 300 × 600 one until 107 s.

    They look left for 1 s, at the corner for 0.5 s, left for 1.5 s, and at no area for 1 s; then at the top.
    """
    for folder in "stimuli", "recordings":
        (root / folder).mkdir(parents=True)
    for name, shape in ("wide.png", (400, 800, 3)), ("tall.png", (600, 300, 3)):
        cv2.imwrite(str(root / "stimuli" / name), np.full(shape, (90, 60, 30), np.uint8))
    (root / "areas.csv").write_text(AREAS)
    for name, (left, corner, nowhere, top) in ON_SCREENS_PX.items():
        samples = steady((2, left), (0.5, corner), (1.5, left), (1, nowhere), (3, top))
        samples = replace(samples, time_s=samples.time_s + 100, screen_size_px=SCREENS_PX[name])
        write_csv(root / "recordings" / f"{name}.csv", samples)
        markers = "time_s,label\n100,cross\n101,wide.png\n105,tall.png\n107,end\n"
        (root / "recordings" / f"{name}.markers.csv").write_text(markers)
    return root
