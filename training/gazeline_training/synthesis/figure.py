"""A person in a pose, as the shapes that are drawn."""

from dataclasses import dataclass

import numpy as np

from gazeline.geometry.angles import unit
from gazeline.geometry.camera import Camera
from gazeline_training.synthesis.assets import Assets
from gazeline_training.synthesis.head_model import SIDES
from gazeline_training.synthesis.lids import lash_lines, move_lids
from gazeline_training.synthesis.materials import Glasses
from gazeline_training.synthesis.person import Avatar
from gazeline_training.synthesis.pose import Pose
from gazeline_training.synthesis.room import FLIP


@dataclass(frozen=True, eq=False)
class Figure:
    """In model axes."""

    model_to_camera: np.ndarray
    camera_mm: np.ndarray
    vertices_mm: np.ndarray
    eye_centres_mm: np.ndarray
    eye_to_model: np.ndarray
    irises_mm: np.ndarray
    lashes: np.ndarray

    def in_camera_mm(self, points_mm: np.ndarray) -> np.ndarray:
        return (points_mm - self.camera_mm) @ self.model_to_camera.T


def pose_figure(assets: Assets, person: Avatar, pose: Pose) -> Figure:
    model_to_camera = pose.head_to_camera * FLIP
    camera_mm = person.origin_mm - np.asarray(pose.origin_mm) @ model_to_camera
    eyeballs = person.eyeballs
    sight = unit(camera_mm + np.asarray(pose.target_mm) @ model_to_camera - eyeballs.centres_mm)
    if person.glasses:  # a lens that shrinks the world also shrinks the turn away from its axis that the eye must make
        lenses_mm = _lens_centres_mm(person.glasses)
        ahead_mm = lenses_mm[:, 2:] - eyeballs.centres_mm[:, 2:]
        unbent_mm = eyeballs.centres_mm + sight * ahead_mm / sight[:, 2:]
        bent_mm = lenses_mm + (unbent_mm - lenses_mm) / (1 - ahead_mm * person.glasses.power_per_mm)
        sight = unit(bent_mm - eyeballs.centres_mm)
    vertices = move_lids(assets.rig, person.lids, person.vertices_mm, eyeballs, sight, pose)
    centres, turns = eyeballs.turned(sight)
    lashes = lash_lines(person.lids, vertices[assets.rig.margins], 0.8 * sight[:, 1] - pose.blink)
    irises = centres + turns[..., 2] * eyeballs.iris_depth_mm
    return Figure(model_to_camera, camera_mm, vertices, centres, turns, irises, lashes)


def project_landmarks(assets: Assets, person: Avatar, figure: Figure, camera: Camera) -> tuple[np.ndarray, np.ndarray]:
    """The lenses' optical centres, and (2, 8, 2) landmarks of each eye as they are seen through them.

    The landmarks are the outer and inner corner, the centres of iris and ball, the middles of the upper and lower lid,
    and the outer and inner edge of the iris.
    """
    head, vertices, irises = assets.head, figure.vertices_mm, figure.irises_mm
    lids = [vertices[lid[:, lid.shape[1] // 2]] for lid in (head.upper_lids, head.lower_lids)]
    outwards = figure.eye_to_model[..., 0] * SIDES[:, None] * person.eyeballs.iris_radius_mm
    landmarks = [*vertices[head.corners.T], irises, figure.eye_centres_mm, *lids, irises + outwards, irises - outwards]
    landmarks_mm = np.stack(landmarks, 1)
    landmarks_px = camera.project(figure.in_camera_mm(landmarks_mm).reshape(-1, 3)).reshape(2, -1, 2)
    if (glasses := person.glasses) is None:
        return landmarks_px[:, 2], landmarks_px
    lenses_mm = _lens_centres_mm(glasses)
    lenses_px = camera.project(figure.in_camera_mm(lenses_mm))[:, None]
    behind_mm = (lenses_mm[:, None, 2:] - landmarks_mm[..., 2:]) / unit(figure.camera_mm - person.origin_mm)[2]
    return lenses_px[:, 0], lenses_px + (landmarks_px - lenses_px) / (1 - behind_mm * glasses.power_per_mm)


def _lens_centres_mm(glasses: Glasses) -> np.ndarray:
    x, y, z = glasses.centre_mm
    return np.array([[side * x, y + 3, z - glasses.wrap * x] for side in SIDES])
