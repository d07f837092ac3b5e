"""What the recipes keep of each observed row. The names of the arrays are stored in caches."""

from collections.abc import Callable

import cv2
import numpy as np

from gazeline.face.observation import Observation
from gazeline.gaze.planes import crop_planes
from gazeline.geometry.angles import head_rotation, to_direction
from gazeline.geometry.normalisation import Normalisation
from gazeline.labelled.row import Row
from gazeline.sources.frame import Frame
from gazeline_training.labels import LANDMARK_COLUMNS, LANDMARKS, SIDES

Cut = Callable[[Observation, Row, Frame], dict[str, np.ndarray]]
"""A module-level function. Each array must have the same shape and type for every row."""


def grey_crop(observation: Observation, row: Row, frame: Frame) -> dict[str, np.ndarray]:
    """The crop in grey, and its labels in crop axes: NaN where a folder has none."""
    labels = {
        "corners_px": observation.crop_corners_px,
        "gaze": np.full(3, np.nan) if row.gaze is None else observation.camera_to_crop @ row.gaze,
        "nose": observation.camera_to_crop @ _nose(observation, row),
        "openness": [row.extra.get(f"{side}_openness", np.nan) for side in SIDES],
    }
    grey = cv2.cvtColor(observation.crop, cv2.COLOR_BGR2GRAY)
    # Labels stay in memory, and landmarks are half of them. An eighth of a pixel is fine enough.
    landmarks_px = _landmarks_px(observation, row, frame).astype(np.float16)
    return {"grey": grey, "marks_px": landmarks_px} | {
        name: np.asarray(value, np.float32) for name, value in labels.items()
    }


def colour_and_depth(observation: Observation, row: Row, frame: Frame) -> dict[str, np.ndarray]:
    """`grey_crop`, with the planes, the head's own x axis in crop axes, and whether the face stage found the face."""
    head_deg = np.array([row.head_yaw_deg, row.extra.get("head_pitch_deg"), row.extra.get("head_roll_deg")], float)
    head_to_camera = head_rotation(*np.radians(head_deg)) if np.isfinite(head_deg).all() else observation.head_to_camera
    return {
        **grey_crop(observation, row, frame),
        "planes": crop_planes(observation),
        "across": (observation.camera_to_crop @ head_to_camera[:, 0]).astype(np.float32),
        "tracked": np.array(row.corners_px is None),
        "has_depth": np.array(frame.depth_mm is not None),
    }


def _landmarks_px(observation: Observation, row: Row, frame: Frame) -> np.ndarray:
    """(2, landmarks, 2) in the crop."""
    landmarks_px = np.array([row.extra.get(name, np.nan) for name in LANDMARK_COLUMNS]).reshape(-1, 2)
    if not (known := np.isfinite(landmarks_px).all(1)).any():
        return np.full((2, len(LANDMARKS), 2), np.nan)
    view = Normalisation.facing(frame.camera, observation.origin_mm, observation.head_to_camera)
    landmarks_px[known] = view.to_crop_px(landmarks_px[known])
    return np.hstack([observation.crop_corners_px[[[0, 1], [3, 2]]], landmarks_px.reshape(2, -1, 2)])


def _nose(observation: Observation, row: Row) -> np.ndarray:
    """The labelled head pose, else the face stage's. Four corners alone do not tell pitch."""
    pitch_deg = row.extra.get("head_pitch_deg", np.nan)
    if row.head_yaw_deg is not None and np.isfinite(pitch_deg):
        return to_direction(np.radians([row.head_yaw_deg, pitch_deg]))
    return -observation.head_to_camera[:, 2] if row.corners_px is None else np.full(3, np.nan)
