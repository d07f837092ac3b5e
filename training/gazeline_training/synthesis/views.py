"""The two ways of photographing a sitter: a webcam's whole frame, and the eyes alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gazeline.geometry.angles import head_rotation, roll_rotation, to_angles_rad, unit
from gazeline.geometry.camera import Camera
from gazeline_training.synthesis import sensor
from gazeline_training.synthesis.chance import log_uniform
from gazeline_training.synthesis.person import Avatar
from gazeline_training.synthesis.pose import Pose
from gazeline_training.synthesis.renderer import Rendered, Renderer
from gazeline_training.synthesis.room import Room


@dataclass(frozen=True, eq=False)
class Photograph:
    pose: Pose
    """In the axes of the view's camera."""
    rendered: Rendered
    image: np.ndarray
    depth_mm: np.ndarray | None


class WebcamView:
    """One sitting somewhere in a 640×480 frame, with that camera's faults."""

    SIZE_PX = (640, 480)
    CAMERA = Camera.centred(*SIZE_PX, 570.0)

    def __init__(self, rng: np.random.Generator, depth: bool) -> None:
        self.distance_mm = log_uniform(rng, 400, 900)
        self._rng, self._depth, self._webcam = rng, depth, sensor.random_webcam(rng)
        self._turn = _facing(np.array([*rng.uniform([-0.3, -0.22], [0.3, 0.1]), 1])) @ roll_rotation(rng.normal(0, 0.1))

    def photograph(self, renderer: Renderer, person: Avatar, room: Room, poses: list[Pose]) -> Iterator[Photograph]:
        for pose in (_turned(pose, self._turn) for pose in poses):
            rendered = renderer.render(person, room, pose, self.CAMERA, self.SIZE_PX)
            focal_px = self.CAMERA.matrix[0, 0]
            depth_mm = sensor.stereo_depth(rendered.depth_mm, focal_px, self._rng) if self._depth else None
            yield Photograph(pose, rendered, sensor.webcam_faults(rendered.image, self._rng, self._webcam), depth_mm)


class EyeView:
    """The eyes as data normalisation shows them, a little larger than the crop and free of camera faults.

    Each picture has the perspective of its true distance, and is zoomed and labelled as if taken from 600 mm.
    """

    SIZE_PX = (256, 160)
    DISTANCE_MM = 600.0
    CAMERA = Camera(np.array([[1050, 0, 127.5], [0, 1050, 69.5], [0, 0, 1]]))

    def __init__(self, rng: np.random.Generator, depth: bool) -> None:
        self.distance_mm = log_uniform(rng, 380, 1000 if depth else 2500)
        self._rng, self._depth = rng, depth

    def photograph(self, renderer: Renderer, person: Avatar, room: Room, poses: list[Pose]) -> Iterator[Photograph]:
        poses = [_turned(pose, _facing(pose.origin_mm).T) for pose in poses]
        zooms = [pose.origin_mm[2] / self.DISTANCE_MM for pose in poses]
        shots = [(pose, Camera(self.CAMERA.matrix * [zoom, zoom, 1])) for pose, zoom in zip(poses, zooms, strict=True)]
        for (pose, camera), rendered in zip(shots, renderer.render_all(person, room, shots, self.SIZE_PX), strict=True):
            nearer = np.array([0, 0, pose.origin_mm[2] - self.DISTANCE_MM])
            depth_mm = None
            if self._depth:
                depth_mm = sensor.stereo_depth(rendered.depth_mm, camera.matrix[0, 0], self._rng)
                depth_mm = ((depth_mm - nearer[2] + 0.5) * (depth_mm > 0)).astype(np.uint16)
            moved = replace(pose, origin_mm=pose.origin_mm - nearer, target_mm=pose.target_mm - nearer)
            yield Photograph(moved, rendered, rendered.image, depth_mm)


def _facing(direction: np.ndarray) -> np.ndarray:
    """The turn, free of roll, that takes the camera's axis to a direction."""
    return head_rotation(*to_angles_rad(-unit(direction)))


def _turned(pose: Pose, turn: np.ndarray) -> Pose:
    return replace(
        pose,
        origin_mm=turn @ pose.origin_mm,
        head_to_camera=turn @ pose.head_to_camera,
        target_mm=turn @ pose.target_mm,
    )
