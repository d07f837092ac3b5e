"""FairFace's adults as a folder of eye regions without gaze labels.

python -m gazeline_training.datasets.fairface FAIRFACE OUT

FAIRFACE holds `fairface_label_train.csv`, `fairface_label_val.csv` and the 224-pixel photographs. Only the band around
the eyes is kept, in grey. Its eye corners are model-labelled, by the face mesh. A stopped run carries on.
"""

import csv
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import typer

from gazeline.face.landmarks import EYE_CORNERS
from gazeline.face.mesh import FaceMesh
from gazeline.face.view import FaceView
from gazeline.geometry.camera import Camera
from gazeline.labelled.row import Row
from gazeline.labelled.writer import LabelsWriter, save_camera, save_image
from gazeline.sources.frame import Frame
from gazeline.sources.images import read_image
from gazeline.storage.outputs import guarded_folder

ADULT_AGES = ("20-29", "30-39", "40-49", "50-59", "60-69", "more than 70")
SIZE_PX, BAND_PX = 224, 128
FOCAL_PX = 2500.0
"""Long, as the faces were cut from the middle of larger photographs."""
FIVE_POINTS_PX = np.array([[71, 67], [151, 66], [112, 114], [76, 154], [147, 154]], float)
"""The photographs are aligned, so no face has to be searched for."""


def adults(fairface: Path) -> Iterator[tuple[Path, str, str]]:
    """Each photograph, a name for it, and the group that FairFace's annotators gave it."""
    for part in "train", "val":
        with (fairface / f"fairface_label_{part}.csv").open(encoding="utf-8", newline="") as file:
            people = [person for person in csv.DictReader(file) if person["age"] in ADULT_AGES]
        pictures = next(fairface.rglob(f"{part}/"), fairface / part).parent
        for person in people:
            yield pictures / person["file"], f"{part}-{Path(person['file']).stem}", person["race"]


def prepare(fairface: Path, out: Path) -> None:
    camera, mesh = Camera.centred(SIZE_PX, SIZE_PX, FOCAL_PX), FaceMesh()
    view = FaceView.around(camera, FIVE_POINTS_PX)
    with guarded_folder(out), LabelsWriter(out) as labels:
        save_camera(out, Camera.centred(SIZE_PX, BAND_PX, FOCAL_PX))
        for path, name, group in adults(fairface):
            if (file := f"{group.replace(' ', '_')}/{name}.png") in labels.done:
                continue
            frame = Frame.from_image(read_image(path), None, camera=camera)
            for fit in mesh.settle(frame, [view]):
                if fit.clear:
                    save_image(out, file, cv2.cvtColor(frame.image[:BAND_PX], cv2.COLOR_BGR2GRAY))
                    labels.append(Row(file, name, corners_px=fit.landmarks_px[EYE_CORNERS]))


if __name__ == "__main__":
    typer.run(prepare)
