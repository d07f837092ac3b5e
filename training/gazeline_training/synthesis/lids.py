"""How lids, eye corners and the skin around them move with gaze and in a blink.

Vertical gaze is read largely from the lids, so their movement decides the pitch gain on real faces. Each
person has their own shares, in ranges that were chosen among a few by the error on real faces.
"""

from dataclasses import dataclass

import numpy as np

from gazeline.geometry.angles import unit
from gazeline_training.synthesis.chance import chance
from gazeline_training.synthesis.eyeball import Eyeballs
from gazeline_training.synthesis.pose import Pose
from gazeline_training.synthesis.rig import LID_REACH_MM, Rig, smoothstep

_LID_THICKNESS_MM = 0.55
_LASH_COUNTS = (110, 30)


@dataclass(frozen=True, eq=False)
class Lids:
    slack_mm: np.ndarray
    follow_up: np.ndarray
    """For each vertex of a margin: the share of the iris's upward movement that it makes."""
    follow_down: np.ndarray
    follow_sideways: np.ndarray
    least_gap_mm: float
    falloff: np.ndarray
    """For each of the rig's near vertices: the share of the margin's movement that reaches it."""
    lash_roots: np.ndarray
    """(L, M): each lash's root as a blend of margin vertices."""
    lash_directions: np.ndarray
    lash_length_mm: np.ndarray
    lash_is_upper: np.ndarray
    lash_width_mm: float


def random_arch(rig: Rig, rng: np.random.Generator) -> np.ndarray:
    """How much of a lid's movement each vertex of its margin makes: none at the corners, all near the middle."""
    skew, flatness = np.exp(rng.normal(0, [[0.2], [0.3]], (2, 2)))[:, rig.is_upper.astype(int)]
    return np.sin(np.pi * rig.along**skew).clip(0) ** (0.9 * flatness)


def random_slack_mm(rig: Rig, arch: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How far the lids have already moved when the eyes look ahead.

    Without this, stretched skin would tell a network the pitch exactly, as it does on no real face.
    """
    upper, lower, outer, inner = rng.normal(0, [1.0, 0.6, 0.4, 0.25]).clip(-2, 1.5) * chance(rng, 0.7)
    corners = outer * (1 - rig.along) + inner * rig.along
    return corners + arch * (np.where(rig.is_upper, upper, lower) - corners)


def random_lids(
    rig: Rig,
    vertices_mm: np.ndarray,
    eyeballs: Eyeballs,
    arch: np.ndarray,
    slack_mm: np.ndarray,
    rng: np.random.Generator,
) -> Lids:
    corners = rng.uniform(0.25, 0.7) * (1 - rig.along) + rng.uniform(0.1, 0.45) * rig.along

    def follow(upper: float, lower: float) -> np.ndarray:
        return corners + arch * (np.where(rig.is_upper, upper, lower) - corners)

    upper, lower = rng.uniform(1.35, 1.85), rng.uniform(0.35, 0.65)
    distance_mm, fold_share = rig.near_distance_mm, rng.uniform(0.1, 0.5)
    reach_mm = np.where(rig.is_upper, rng.uniform(6, 14), rng.uniform(4.5, 9)) @ rig.pull + 1
    lid = smoothstep(reach_mm, reach_mm * rng.uniform(0.1, 0.45), distance_mm)
    fold = smoothstep(rng.uniform(15, LID_REACH_MM), 2, distance_mm)

    is_upper = np.repeat([True, False], _LASH_COUNTS)
    along = rng.uniform(0.02, 0.85, len(is_upper))
    roots = np.exp(-(((along[:, None] - rig.along) / 0.05) ** 2)) * (is_upper[:, None] == rig.is_upper) + 1e-9
    roots /= roots.sum(1, keepdims=True)
    directions = unit(roots @ vertices_mm[rig.margins] - eyeballs.centres_mm[:, None]) * [0.7, 0.5, 1]
    directions[..., 1] += np.where(is_upper, rng.uniform(-0.8, 0.4), -0.5)
    length_mm = rng.uniform(3, 8.5) * rng.uniform(0.5, 1, len(along)) * (1 - 0.6 * along) * np.where(is_upper, 1, 0.55)
    return Lids(
        slack_mm=slack_mm,
        follow_up=follow(upper * rng.uniform(0.75, 1), lower * rng.uniform(0.9, 1.3)),
        follow_down=follow(upper, lower),
        follow_sideways=rng.uniform(0, 0.12) * (1 - rig.along) + rng.uniform(0, 0.2) * rig.arch,
        least_gap_mm=rng.uniform(1, 2.8),
        falloff=(1 - fold_share) * lid + fold_share * fold,
        lash_roots=roots,
        lash_directions=directions + rng.normal(0, 0.13, directions.shape),
        lash_length_mm=length_mm,
        lash_is_upper=is_upper,
        lash_width_mm=rng.uniform(0.05, 0.3),
    )


def move_lids(
    rig: Rig, lids: Lids, rest_mm: np.ndarray, eyeballs: Eyeballs, sight: np.ndarray, pose: Pose
) -> np.ndarray:
    """The head's vertices with the eyes looking along (2, 3) `sight`."""
    margins = rest_mm[rig.margins]
    iris_mm = sight * (eyeballs.iris_depth_mm + eyeballs.slip_mm)
    rise = iris_mm[:, 1:2] * np.where(iris_mm[:, 1:2] > 0, lids.follow_up, lids.follow_down)
    height = margins[..., 1] + lids.slack_mm + rise + pose.widening_mm * rig.arch * np.where(rig.is_upper, 1, -0.3)
    for eye, blink in enumerate(np.broadcast_to(pose.blink, 2)):
        height[eye] = _close(rig, -abs(margins[eye, :, 0]), height[eye], lids.least_gap_mm, blink)

    vertices = rest_mm.copy()
    near = vertices[rig.near]
    near[..., 0] += (iris_mm[:, :1] * lids.follow_sideways) @ rig.pull * lids.falloff
    near[..., 1] += (height - margins[..., 1]) @ rig.pull * lids.falloff
    vertices[rig.near] = near

    # Lay the margins on the turned ball, then keep the ball from coming through the skin.
    centres, turns = eyeballs.turned(sight)
    margins = vertices[rig.margins]
    lift = eyeballs.front_mm(margins, centres, turns[..., 2]) + _LID_THICKNESS_MM - margins[..., 2]
    on_ball = smoothstep(10.5, 7.5, np.linalg.norm(margins[..., :2] - centres[:, None, :2], axis=-1))
    near[..., 2] += np.maximum(lift, lift * on_ball) @ rig.pull * np.exp(-((rig.near_distance_mm / 6) ** 2))
    covering = np.linalg.norm(near[..., :2] - centres[:, None, :2], axis=-1) < eyeballs.radius_mm - 0.3
    covering &= rig.covers_ball
    ball = eyeballs.front_mm(near, centres, turns[..., 2]) + _LID_THICKNESS_MM + 0.15
    near[..., 2] = np.where(covering, np.maximum(near[..., 2], ball), near[..., 2])
    vertices[rig.near] = near
    return vertices


def _close(rig: Rig, x_mm: np.ndarray, height_mm: np.ndarray, least_gap_mm: float, blink: float) -> np.ndarray:
    """One margin's heights in a blink, which is mostly the upper lid's work. Short of one, the lids never meet."""
    upper, lower = rig.is_upper, ~rig.is_upper
    outline = np.r_[0, np.flatnonzero(lower), upper.sum() - 1]
    floor = np.interp(x_mm, x_mm[outline], height_mm[outline])
    ceiling = np.maximum(np.interp(x_mm, x_mm[upper], height_mm[upper]), floor + least_gap_mm * rig.arch)
    shut = 0.88 * floor + 0.12 * ceiling
    return (1 - blink) * np.where(upper, ceiling, floor) + blink * (shut - 0.5 * rig.arch * upper)


def lash_lines(lids: Lids, margins_mm: np.ndarray, lift: np.ndarray) -> np.ndarray:
    """Line ends as x, y, z and width. `lift` is how far each upper lid has turned up, in radians."""
    curl = np.where(lids.lash_is_upper, 1, -1)[:, None] * np.array([0, 1, 0])
    directions = unit(lids.lash_directions + lift[:, None, None] * np.maximum(curl, 0))
    length = lids.lash_length_mm[:, None]
    root = lids.lash_roots @ margins_mm + 0.3 * curl + [0, 0, 0.5]
    middle = root + directions * length * 0.55
    tip = middle + unit(directions + 0.7 * curl) * length * 0.45
    ends = np.empty((2, len(length), 4, 4), np.float32)
    ends[..., :3] = np.stack([root, middle, middle, tip], 2)
    ends[..., 3] = lids.lash_width_mm * np.where(lids.lash_is_upper, 1, 0.45)[:, None] * [1, 0.8, 0.8, 0.2]
    return ends
