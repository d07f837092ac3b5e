"""The average face as the mesh sees it, measured on rendered heads whose pose and depth are exact.

python -m gazeline_training.export.canonical_face DATA assets

The face that is already stored only frames the mesh's views, so a second run changes next to nothing.
"""

from pathlib import Path

import cv2
import numpy as np
import typer
from scipy.optimize import linear_sum_assignment

from gazeline.face.landmarks import EYE_CORNERS
from gazeline.face.mesh import FaceMesh
from gazeline.face.search import FaceSearch
from gazeline.geometry.angles import head_rotation
from gazeline.geometry.camera import Camera
from gazeline.sources.frame import Frame
from gazeline_training.synthesis.assets import load_assets
from gazeline_training.synthesis.person import random_person
from gazeline_training.synthesis.pose import Pose
from gazeline_training.synthesis.renderer import Renderer
from gazeline_training.synthesis.room import plain_room

_SIZE_PX = (224, 256)
_CAMERA = Camera.centred(*_SIZE_PX, 500)
_ORIGIN_MM = np.array([0.0, -20.0, 600.0])
_MOST_TURN_DEG = np.array([20, 15, 10])
_MIRROR = np.array([-1, 1, 1])


def export_canonical_face(data: Path, folder: Path, people: int = 200) -> None:
    """Write canonical_face.npz into FOLDER, from the rendering assets in DATA."""
    assets, rng = load_assets(data), np.random.default_rng(0)
    renderer, search = Renderer(assets), FaceSearch(FaceMesh())
    shapes_mm, behind_mm = [], []
    for _ in range(people):
        head_to_camera = head_rotation(*np.radians(rng.uniform(-_MOST_TURN_DEG, _MOST_TURN_DEG)))
        person = random_person(assets, rng, glasses=False)
        room = plain_room(assets, rng.choice(len(assets.environments)))
        rendered = renderer.render(person, room, Pose(_ORIGIN_MM, head_to_camera, np.zeros(3)), _CAMERA, _SIZE_PX)
        for fit in search.extended(Frame(0, None, rendered.image, _CAMERA), [], 1, []):
            points_mm = fit.points_mm * _ORIGIN_MM[2] / fit.points_mm[EYE_CORNERS, 2].mean()
            shapes_mm.append((points_mm - points_mm[EYE_CORNERS].mean(0)) @ head_to_camera)
            skin_mm = cv2.remap(rendered.depth_mm, fit.landmarks_px[None].astype(np.float32), None, cv2.INTER_NEAREST)
            behind_mm.append(skin_mm[0] - points_mm[:, 2])

    # Averaging with the mirror image makes a mirrored picture give the mirrored pose.
    shape_mm, skin_behind_mm = np.median(shapes_mm, 0), np.median(behind_mm, 0)
    twins = linear_sum_assignment(np.square(shape_mm[:, None] * _MIRROR - shape_mm).sum(2))[1]
    shape_mm = (shape_mm + shape_mm[twins] * _MIRROR) / 2
    np.savez(
        folder / "canonical_face.npz",
        points_mm=(shape_mm - shape_mm[EYE_CORNERS].mean(0)).astype(np.float32),
        skin_behind_mm=((skin_behind_mm + skin_behind_mm[twins]) / 2).astype(np.float32),
    )


if __name__ == "__main__":
    typer.run(export_canonical_face)
