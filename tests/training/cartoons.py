"""Drawn eyes whose irises move with the gaze, for training tests that need neither data nor a renderer."""

import cv2
import numpy as np

from gazeline.geometry.angles import to_direction
from gazeline.geometry.camera import Camera
from gazeline.labelled.row import Row
from gazeline.labelled.writer import LabelsWriter, save_camera, save_image

IRIS_PX_PER_RAD = 25
SMALL_ENCODER = ["network.encoder.widths=[8,16,32]", "network.encoder.depths=[0,0,0]", "network.encoder.outputs=32"]
SMALL_EYE = [*SMALL_ENCODER, "network.context.widths=[4,4,4,4]", "network.hidden=32", "network.features=32"]


def as_options(overrides):
    return [word for override in overrides for word in ("--set", override)]


def write_cartoons(folder, subjects=4, frames=8, seed=0, rendered=False):
    """Faces rolled by up to 20°, with gaze up to 20° each way, straight before a long lens."""
    rng = np.random.default_rng(seed)
    save_camera(folder, Camera.centred(240, 160, 3000))
    if rendered:
        (folder / "render.json").write_text("{}")
    with LabelsWriter(folder) as labels:
        for subject, frame in np.ndindex(subjects, frames):
            gaze, roll = to_direction(rng.uniform(-0.35, 0.35, 2)), rng.uniform(-0.35, 0.35)
            corners = np.outer([-72, -24, 24, 72], [np.cos(roll), np.sin(roll)]) + np.array([119.5, 79.5])
            irises = corners.reshape(2, 2, 2).mean(1) + IRIS_PX_PER_RAD * gaze[:2]
            image = np.full((160, 240, 3), 110 + 10 * (subject % 5), np.uint8)
            for middle, iris in zip(corners.reshape(2, 2, 2).mean(1), irises, strict=True):
                cv2.ellipse(image, (middle, (48, 34), np.degrees(roll)), (230, 230, 230), -1, cv2.LINE_AA)
                cv2.ellipse(image, (iris, (14, 14), 0), (20, 20, 20), -1, cv2.LINE_AA)
            extra = {}
            for side, iris in zip(("right", "left"), irises if rendered else [], strict=False):
                extra |= {f"{side}_iris_x_px": iris[0], f"{side}_iris_y_px": iris[1], f"{side}_openness": 1}
            name = f"{subject}/{frame}.png"
            save_image(folder, name, image)
            labels.append(Row(name, f"{seed}{subject:03}", gaze=gaze, corners_px=corners, extra=extra))
    return folder
