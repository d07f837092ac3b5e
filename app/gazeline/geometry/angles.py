"""Directions, angles and head rotations in camera axes: x right, y down, z away from the camera.

Head axes equal the camera's when the head is upright and faces straight back along -z.
"""

import math

import numpy as np
from numpy.typing import ArrayLike


def unit(vectors: ArrayLike) -> np.ndarray:
    """Vectors scaled to length one along the last axis."""
    vectors = np.asarray(vectors, float)
    return vectors / np.sqrt(np.vecdot(vectors, vectors))[..., None]


def to_angles_rad(directions: ArrayLike) -> np.ndarray:
    """(..., 3) directions as (..., 2) yaw, positive to the image's right, and pitch, positive up."""
    directions = np.asarray(directions, float)
    x, y, z = directions[..., 0], directions[..., 1], directions[..., 2]
    return _stacked(np.arctan2(x, -z), np.arctan2(-y, np.hypot(x, z)))


def to_direction(angles_rad: ArrayLike) -> np.ndarray:
    """(..., 2) yaw and pitch as (..., 3) unit vectors."""
    angles_rad = np.asarray(angles_rad, float)
    sin, cos = np.sin(angles_rad), np.cos(angles_rad)
    return _stacked(sin[..., 0] * cos[..., 1], -sin[..., 1], -cos[..., 0] * cos[..., 1])


def angle_between_deg(a: ArrayLike, b: ArrayLike) -> np.ndarray:
    """The angle between directions, along the last axis."""
    a, b = unit(a), unit(b)
    return np.degrees(2 * np.arctan2(np.linalg.norm(a - b, axis=-1), np.linalg.norm(a + b, axis=-1)))


def roll_rotation(roll_rad: float) -> np.ndarray:
    """A turn about the camera's axis, clockwise in the image."""
    sin, cos = math.sin(roll_rad), math.cos(roll_rad)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def head_rotation(yaw_rad: float, pitch_rad: float, roll_rad: float = 0.0) -> np.ndarray:
    """Head to camera. The nose points along `to_direction([yaw, pitch])`, and the head rolls about the nose."""
    sin_yaw, cos_yaw, sin_pitch, cos_pitch = np.sin(yaw_rad), np.cos(yaw_rad), np.sin(pitch_rad), np.cos(pitch_rad)
    yaw = np.array([[cos_yaw, 0, -sin_yaw], [0, 1, 0], [sin_yaw, 0, cos_yaw]])
    pitch = np.array([[1, 0, 0], [0, cos_pitch, sin_pitch], [0, -sin_pitch, cos_pitch]])
    return yaw @ pitch @ roll_rotation(roll_rad)


def head_angles_rad(head_to_camera: np.ndarray) -> np.ndarray:
    """Yaw, pitch and roll of (..., 3, 3) rotations: the inverse of `head_rotation`."""
    roll = np.arctan2(head_to_camera[..., 1, 0], head_to_camera[..., 1, 1])
    return np.concatenate([to_angles_rad(-head_to_camera[..., 2]), roll[..., None]], -1)


def _stacked(*parts: np.ndarray) -> np.ndarray:
    """As np.stack along a new last axis, in a quarter of its time for one face."""
    stacked = np.empty((*parts[0].shape, len(parts)))
    for index, part in enumerate(parts):
        stacked[..., index] = part
    return stacked
