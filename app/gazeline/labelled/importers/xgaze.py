"""ETH-XGaze, raw: `data/train/subjectNNNN/frameNNNN/camNN.JPG`, `data/annotation_train/` and `calibration/`.

An annotation holds the frame, the image, a screen point (2), then the target, the head's rotation vector and its
translation (3 each; millimetres, in that camera's axes, which are ours), and landmarks.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera
from gazeline.labelled.importers.part import Part, Pictures, Skipped, aimed, search, shrunk
from gazeline.labelled.row import Row
from gazeline.sources.camera_file import read_camera
from gazeline.sources.images import read_image

EXPECTED = "data/annotation_train/subject0000.csv (raw) or train/subject0000.h5 (face patches)"
_EYE_CORNERS = [20, 23, 26, 29]
"""Rows of the publisher's `face_model.txt`."""
_UPSIDE_DOWN = ("cam03", "cam06", "cam13")
"""These cameras' pictures are stored as taken, but annotated as if turned upright."""
_IMAGE_NAME = re.compile(r"frame\d+/cam\d\d\.(JPG|jpg|png)")


def find_parts(source: Path) -> list[Part]:
    if annotations := search(source, "annotation_train/subject*.csv"):
        if not (models := search(source, "calibration/face_model.txt")):
            raise GazelineError(f"{source}: no calibration/face_model.txt; give the folder with data and calibration")
        return [_Subject(path, models[0].parent) for path in annotations]
    if not (patch_files := search(source, "subject*.h5")):
        return []
    try:
        from gazeline.labelled.importers.xgaze_patches import PatchFile
    except ImportError:
        raise GazelineError(f"{source}: reading .h5 files needs h5py; install it, or the extra 'train'") from None
    return [PatchFile(path) for path in patch_files]


class _Subject:
    def __init__(self, annotations: Path, calibration: Path) -> None:
        self.name = annotations.stem
        self._annotations, self._calibration = annotations, calibration

    def rows(self) -> Iterator[Row | Skipped]:
        eyes_in_head_mm = _read_eyes_mm(self._calibration / "face_model.txt")
        for number, line in enumerate(self._annotations.read_text("utf-8", "replace").splitlines(), 1):
            if not line.strip():
                continue
            cells = line.split(",")
            try:
                if not _IMAGE_NAME.fullmatch("/".join(cells[:2])):
                    raise ValueError
                target_mm, rotation, translation_mm = np.array(cells[4:13], float).reshape(3, 3)
            except ValueError:
                yield Skipped(f"{self._annotations.name} line {number}", "damaged annotation")
                continue
            camera = Path(cells[1]).stem
            row = Row(
                f"{self.name}/{cells[0]}/{cells[1]}",
                self.name,
                recording=f"{self.name}/{camera}",
                camera_file=f"cameras/{camera}.yaml",
            )
            head_to_camera = cv2.Rodrigues(rotation)[0]
            yield aimed(row, head_to_camera @ eyes_in_head_mm + translation_mm, target_mm, -head_to_camera[:, 2])

    def pictures(self, rows: Sequence[Row]) -> Iterator[Callable[[], Pictures]]:
        originals = [self._annotations.parent.parent / "train" / row.file for row in rows]
        names = {path.stem for path in originals}
        cameras = {name: read_camera(self._calibration / "cam_calibration" / f"{name}.xml") for name in names}
        return (partial(_read, path, cameras[path.stem]) for path in originals)


def _read_eyes_mm(path: Path) -> np.ndarray:
    try:
        return np.loadtxt(path)[_EYE_CORNERS].mean(0).reshape(3)
    except ValueError, IndexError:
        raise GazelineError(f"{path}: not the 50 points of the face model") from None


def _read(path: Path, camera: Camera) -> Pictures:
    image = read_image(path)
    return shrunk(cv2.rotate(image, cv2.ROTATE_180) if path.stem in _UPSIDE_DOWN else image, camera)
