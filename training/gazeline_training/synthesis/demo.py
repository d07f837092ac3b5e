"""What the window shows with no camera: an averaged face, which is nobody's, at a screen, with a profile for it.

Also the plain head that stands for everyone in the 3D scene.

usage: python -m gazeline_training.synthesis.demo ASSETS OUT_FOLDER
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy.cluster.vq import kmeans2
from scipy.ndimage import gaussian_filter1d

from gazeline.calibration import profile_file
from gazeline.calibration.camera_identity import CameraIdentity
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Shot
from gazeline.geometry.angles import head_rotation, to_angles_rad
from gazeline.geometry.camera import Camera
from gazeline.geometry.screen import Screen, facing_axes
from gazeline.recording.video import VideoWriter
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracker
from gazeline_training.synthesis.assets import load_assets
from gazeline_training.synthesis.head_model import HeadModel
from gazeline_training.synthesis.person import random_person
from gazeline_training.synthesis.pose import Pose
from gazeline_training.synthesis.renderer import Renderer
from gazeline_training.synthesis.room import FLIP, plain_room

SIZE_PX = (960, 540)
RATE_HZ = 30
SEAT_MM = np.array([0.0, 5, 470])
SCREEN = Screen((1920, 1080), np.array([0.0, 135, 0]), facing_axes(), mm_per_px=0.22)
LENS_MM, ASIDE_MM = np.zeros(3), np.array([-430.0, -40, 0])
GLANCES: list[tuple[np.ndarray, float]] = [
    (LENS_MM, 1.0),
    (SCREEN.to_camera_mm(np.array([420, 300])), 1.2),
    (SCREEN.to_camera_mm(np.array([960, 520])), 1.0),
    (SCREEN.to_camera_mm(np.array([1560, 280])), 1.2),
    (SCREEN.to_camera_mm(np.array([1480, 780])), 1.0),
    (SCREEN.to_camera_mm(np.array([380, 760])), 1.0),
    (SCREEN.to_camera_mm(np.array([500, 360])), 0.8),
    (SCREEN.to_camera_mm(np.array([1440, 340])), 0.8),
    (ASIDE_MM, 1.4),
    (LENS_MM, 0.6),
]
"""Where the sitter looks, and for how many seconds. The clip is a loop."""
BLINKS_S = [4.3, 9.3]
HEAD_POINTS = 520

_HEAD_SHARE = 0.42
_CALIBRATION_PX = [(x, y) for y in (100, 540, 980) for x in (150, 690, 1230, 1770)]

Render = Callable[[Pose], np.ndarray]


def demo_poses() -> list[Pose]:
    targets_mm = np.vstack([[target_mm] * round(time_s * RATE_HZ) for target_mm, time_s in GLANCES])
    head_rad = np.roll(gaussian_filter1d(_head_rad(targets_mm), 7, axis=0, mode="wrap"), 4, axis=0)
    targets_mm = gaussian_filter1d(targets_mm, 0.6, axis=0, mode="wrap")
    times_s = np.arange(len(targets_mm)) / RATE_HZ
    blinks = sum(np.interp(times_s - start_s, [0, 0.07, 0.13, 0.3], [0, 1, 1, 0]) for start_s in BLINKS_S)
    return list(map(_pose, targets_mm, head_rad, np.asarray(blinks), strict=True))


def write_clip(render: Render, path: Path) -> None:
    video = VideoWriter(path)
    for frame, pose in enumerate(demo_poses()):
        image = render(pose)
        cv2.putText(image, "DEMO", (14, 526), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (235, 235, 235), 1, cv2.LINE_AA)
        video.add(image, frame / RATE_HZ)
    video.close()


def write_profile(render: Render, path: Path) -> None:
    """A calibration like anyone's, from pictures that are not in the clip. It refits itself to other weights."""
    tracker, rng, shots = Tracker(), np.random.default_rng(0), []
    for point_px in (None, *_CALIBRATION_PX):
        target_mm = SCREEN.to_camera_mm(np.array(point_px)) if point_px else LENS_MM
        frame = Frame.from_image(render(_pose(target_mm, _head_rad(target_mm) + rng.normal(0, 0.05, 2))))
        [face] = tracker.track(frame).faces
        seen = face.observation, face.estimate
        shots.append(Shot(*seen, point_px=point_px) if point_px else Shot.at_lens(*seen))
    display = Display(SCREEN.size_px, tuple(SCREEN.size_mm.tolist()))
    profile = Profile(path.stem, tuple(shots), tracker.model.fingerprint, CameraIdentity.of(frame), display)
    path.write_bytes(profile_file.encode(profile))


def write_scene_head(head: HeadModel, path: Path) -> None:
    """The neutral head, in head axes about its eyes, with neighbouring vertices merged until few are left."""
    points_mm = (head.vertices_mm - head.vertices_mm[head.corners].mean((0, 1))) * FLIP
    # The model is finest where a face has its features, so the merged one is too; but not as much.
    weights = np.zeros(len(points_mm))
    np.add.at(weights, head.triangles, np.ptp(points_mm[head.triangles], axis=1).max(1)[:, None])
    chosen = np.random.default_rng(0).choice(len(points_mm), HEAD_POINTS, replace=False, p=weights / weights.sum())
    merged_mm, groups = kmeans2(points_mm, points_mm[chosen], iter=30, minit="matrix")
    for margin in head.margins:  # There are no eyeballs, so shut the openings.
        around = np.unique(groups[margin])
        merged_mm[around[0]] = merged_mm[around].mean(0)
        groups[np.isin(groups, around)] = around[0]
    triangles = groups[head.triangles]
    triangles = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(1)]
    triangles = triangles[np.unique(np.sort(triangles), axis=0, return_index=True)[1]]
    np.savez_compressed(path, points_mm=merged_mm.astype(np.float32), triangles=triangles.astype(np.int16))


def _head_rad(targets_mm: np.ndarray) -> np.ndarray:
    return _HEAD_SHARE * to_angles_rad(targets_mm - SEAT_MM)


def _pose(target_mm: np.ndarray, head_rad: np.ndarray, blink: float = 0.0) -> Pose:
    yaw, pitch = head_rad
    return Pose(SEAT_MM + np.array([90 * yaw, -40 * pitch, 0]), head_rotation(yaw, pitch, yaw / 5), target_mm, blink)


def write_demo(assets_dir: Path, out: Path) -> None:
    assets = load_assets(assets_dir)
    person = random_person(assets, np.random.default_rng(1), averaged=True)
    shoot = partial(Renderer(assets).render, person, plain_room(assets))

    def render(pose: Pose) -> np.ndarray:
        return shoot(pose, Camera.typical(*SIZE_PX), SIZE_PX).image

    write_scene_head(assets.head, out / "scene_head.npz")
    write_profile(render, out / "demo.gazeline")
    write_clip(render, out / "demo.mp4")


if __name__ == "__main__":
    write_demo(Path(sys.argv[1]), Path(sys.argv[2]))
