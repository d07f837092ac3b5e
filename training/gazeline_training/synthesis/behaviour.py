"""What sitters do: unrelated glances, and a stretch of natural looking about.

Poses are for a face straight before the camera, at (0, 0, distance); `views.py` moves them about the frame.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from gazeline.geometry.angles import head_rotation, to_angles_rad, to_direction
from gazeline_training.synthesis.chance import chance, log_uniform, sometimes
from gazeline_training.synthesis.pose import Pose

_HEAD_LIMIT_RAD = np.radians([48, 35])
_EYE_IN_HEAD_RAD = np.radians([[-53, -42], [53, 32]])


def random_glance(distance_mm: float, rng: np.random.Generator) -> Pose:
    head_rad = _head_angles(rng)
    head_to_camera = head_rotation(head_rad[0], head_rad[1], rng.normal(0, 0.02))
    origin_mm = np.array([0, 0, distance_mm])
    target_mm = origin_mm + to_direction(_gaze_angles(head_rad, rng)) * distance_mm * rng.uniform(0.85, 1.3)
    blink = min(sometimes(rng, 0.08, 0.1, 1.6), 1)
    winks = rng.permutation([blink, 0]) if chance(rng, 0.15) else (blink, blink)
    widening_mm = rng.normal(0.1, 0.55) - sometimes(rng, 0.08, 0, 2)
    return Pose(origin_mm, head_to_camera, target_mm, (winks[0], winks[1]), widening_mm)


def random_sequence(times_s: np.ndarray, distance_mm: float, rng: np.random.Generator) -> list[Pose]:
    """Fixations, saccades, pursuit and blinks, with a head that sways and follows the eyes late and part of the way."""
    step_s = (times_s[-1] - times_s[0]) / max(len(times_s) - 1, 1) or 1.0

    def sway(spread: float, period_s: float, columns: int) -> np.ndarray:
        sigma = period_s / step_s
        margin = int(3 * sigma)
        smooth = gaussian_filter1d(rng.normal(0, spread, (len(times_s) + 2 * margin, columns)), sigma, axis=0)
        return smooth[margin : margin + len(times_s)] * np.sqrt(3.5 * sigma)

    rest_rad, unrest = _head_angles(rng), log_uniform(rng, 0.2, 2)
    gaze_rad = _scan_path(times_s, rest_rad, rng)
    following = gaussian_filter1d(gaze_rad - gaze_rad.mean(0), 0.25 / step_s, axis=0, mode="nearest")
    head_rad = rest_rad + rng.uniform(0, 0.4) * following + sway(0.04 * unrest, 0.5, 2)
    origins_mm = sway(8 * unrest, 0.6, 3) + np.array([0, 0, distance_mm])
    targets_mm = to_direction(gaze_rad) * distance_mm * rng.uniform(0.85, 1.3) + [0, 0, distance_mm]
    blinks = np.zeros(len(times_s))
    for start_s in rng.uniform(times_s[0], times_s[-1], rng.poisson(0.3 * np.ptp(times_s))):
        blinks += np.interp(times_s - start_s, np.array([0, 0.07, 0.11, 0.28]) * rng.uniform(0.8, 1.4), [0, 1, 1, 0])
    rolls_rad, widening_mm = sway(0.02, 0.6, 1)[:, 0], sway(0.3, 0.4, 1)[:, 0] + rng.normal(0.1, 0.45)
    turns_rad = np.column_stack([head_rad, rolls_rad])
    return [
        Pose(origins_mm[i], head_rotation(*turns_rad[i]), targets_mm[i], min(blinks[i], 1), widening_mm[i])
        for i in range(len(times_s))
    ]


def _scan_path(times_s: np.ndarray, head_rad: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    knots_s, places = [times_s[0] - rng.uniform(0, 0.3)], [_gaze_angles(head_rad, rng)]
    while knots_s[-1] < times_s[-1]:
        here, goal = places[-1], _gaze_angles(head_rad, rng)
        dwell_s, pursuit = log_uniform(rng, 0.2, 1.2), chance(rng, 0.15)
        drifted = here + (goal - here) * (min(0.4 * dwell_s, 0.6) if pursuit else 0.005)
        landed = drifted + (goal - drifted) * log_uniform(rng, 0.1, 1)
        saccade_s = 0.021 + 0.0022 * np.degrees(np.linalg.norm(landed - drifted))  # the main sequence
        knots_s += [knots_s[-1] + dwell_s, knots_s[-1] + dwell_s + saccade_s]
        places += [drifted, landed]
    return np.column_stack([np.interp(times_s, knots_s, axis) for axis in np.transpose(places)])


def _head_angles(rng: np.random.Generator) -> np.ndarray:
    while (abs(angles := np.radians(rng.normal(0, [25, 14]))) > _HEAD_LIMIT_RAD).any():
        pass
    return angles


def _gaze_angles(head_rad: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Most targets lie around the camera, as a screen does; the rest wherever the eyes can turn."""
    head_to_camera, (low, high) = head_rotation(*head_rad), _EYE_IN_HEAD_RAD
    while chance(rng, 0.6):
        angles = np.radians(rng.normal(0, [20, 17]))
        in_head = to_angles_rad(to_direction(angles) @ head_to_camera)
        if ((low < in_head) & (in_head < high)).all():
            return angles
    return to_angles_rad(head_to_camera @ to_direction(rng.uniform(low, high) * 0.85))
