"""The demo clip: an averaged face, which is nobody's, looking about in a loop.

usage: python -m gazeline_training.synthesis.demo ASSETS OUT.mp4
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from gazeline.geometry.angles import head_rotation, to_direction
from gazeline.geometry.camera import Camera
from gazeline.recording.video import VideoWriter
from gazeline_training.synthesis.assets import load_assets
from gazeline_training.synthesis.person import random_person
from gazeline_training.synthesis.pose import Pose
from gazeline_training.synthesis.renderer import Renderer
from gazeline_training.synthesis.room import plain_room

SIZE_PX = (640, 480)
RATE_HZ = 30
GLANCES_DEG = [(0, 0), (24, 6), (28, -14), (-6, -20), (-27, -8), (-22, 16), (4, 19), (15, -3)]
"""Yaw and pitch, for a second each."""
BLINKS_S = [3.4, 7.3]


def demo_poses() -> list[Pose]:
    gaze_rad = gaussian_filter1d(np.repeat(np.radians(GLANCES_DEG), RATE_HZ, axis=0), 0.6, axis=0, mode="wrap")
    head_rad = np.roll(gaussian_filter1d(gaze_rad * 0.45, 9, axis=0, mode="wrap"), 6, axis=0)
    poses = []
    for frame, (gaze, (yaw, pitch)) in enumerate(zip(gaze_rad, head_rad, strict=True)):
        origin_mm = np.array([90 * yaw, -12 - 40 * pitch, 370])
        blink = sum(np.interp(frame / RATE_HZ - start_s, [0, 0.07, 0.13, 0.3], [0, 1, 1, 0]) for start_s in BLINKS_S)
        poses.append(Pose(origin_mm, head_rotation(yaw, pitch, yaw / 5), origin_mm + 600 * to_direction(gaze), blink))
    return poses


def write_demo(assets_dir: Path, out: Path) -> None:
    assets = load_assets(assets_dir)
    renderer, room = Renderer(assets), plain_room(assets)
    person = random_person(assets, np.random.default_rng(1), averaged=True)
    video = VideoWriter(out)
    for frame, pose in enumerate(demo_poses()):
        image = renderer.render(person, room, pose, Camera.typical(*SIZE_PX), SIZE_PX).image
        cv2.putText(image, "DEMO", (14, 466), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (235, 235, 235), 1, cv2.LINE_AA)
        video.add(image, frame / RATE_HZ)
    video.close()


if __name__ == "__main__":
    write_demo(Path(sys.argv[1]), Path(sys.argv[2]))
