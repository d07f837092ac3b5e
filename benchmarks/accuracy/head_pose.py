"""Head pose and eye distance on rendered people, anywhere in a 640×480 frame, from colour and with noisy depth.

python -m benchmarks accuracy head-pose DATA [--people N] [--in-profile]

The heads are the renderer's random ones, which differ in size and shape as people do, at 40 to 90 cm and turned
up to 35° from the camera. The seed is not the one that the average face was measured with. With --in-profile
they are turned 60° to 90° to either side, and two faces are asked for, as for people who face each other.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from gazeline.face.follower import FaceFollower
from gazeline.geometry.angles import head_angles_rad, head_rotation
from gazeline.geometry.camera import Camera
from gazeline.geometry.normalisation import facing_rotation
from gazeline.sources.frame import Frame
from gazeline_training.synthesis.assets import load_assets
from gazeline_training.synthesis.person import random_person
from gazeline_training.synthesis.pose import Pose
from gazeline_training.synthesis.renderer import Renderer
from gazeline_training.synthesis.room import random_room
from gazeline_training.synthesis.sensor import stereo_depth, webcam_faults

SIZE_PX = (640, 480)
CAMERA = Camera.typical(*SIZE_PX)
MOST_TURN_DEG = np.array([35, 22, 20])


def random_pose(rng: np.random.Generator, in_profile: bool = False) -> Pose:
    z_mm = rng.uniform(400, 900)
    half_mm = np.array(SIZE_PX) / 2 * z_mm / CAMERA.matrix[0, 0]
    origin_mm = np.append(rng.uniform([90, 70] - half_mm, half_mm - [90, 120]), z_mm)
    turn_deg = rng.uniform(-MOST_TURN_DEG, MOST_TURN_DEG)
    if in_profile:
        turn_deg = np.array([rng.choice([-1, 1]) * rng.uniform(60, 90), turn_deg[1] / 2, 0])
    turn = head_rotation(*np.radians(turn_deg))
    return Pose(origin_mm, facing_rotation(origin_mm, np.array([1.0, 0, 0])).T @ turn, np.zeros(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("assets", type=Path, help="the renderer's assets")
    parser.add_argument("--people", type=int, default=150)
    parser.add_argument("--in-profile", action="store_true")
    given = parser.parse_args()
    assets, rng, follower = load_assets(given.assets), np.random.default_rng(7), FaceFollower(1 + given.in_profile)
    renderer = Renderer(assets)
    errors: dict[str, list[list[float]]] = {"colour": [], "with depth": []}
    for _ in range(given.people):
        pose = random_pose(rng, given.in_profile)
        rendered = renderer.render(random_person(assets, rng), random_room(assets, rng), pose, CAMERA, SIZE_PX)
        colour = Frame(0, None, webcam_faults(rendered.image, rng), CAMERA)
        with_depth = replace(colour, depth_mm=stereo_depth(rendered.depth_mm, CAMERA.matrix[0, 0], rng))
        for rows, frame in zip(errors.values(), (colour, with_depth), strict=True):
            for face in follower.observe(frame)[:1]:
                angles_deg = np.degrees(head_angles_rad(face.head_to_camera) - head_angles_rad(pose.head_to_camera))
                distance_mm, true_mm = np.linalg.norm([face.origin_mm, pose.origin_mm], axis=1)
                rows.append([*angles_deg, distance_mm - true_mm, 100 * (distance_mm / true_mm - 1)])
    print("| mean error (95th percentile) | found | yaw, ° | pitch, ° | roll, ° | distance, mm | distance, % |")
    print("| --- " * 7 + "|")
    for name, rows in errors.items():
        cells = (f"{column.mean():.1f} ({np.percentile(column, 95):.1f})" for column in np.abs(rows).T)
        print(f"| {name} | {len(rows)} of {given.people} |", " | ".join(cells), "|")
