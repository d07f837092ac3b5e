"""MPIIFaceGaze, the original release: `pNN/pNN.txt`, `pNN/dayNN/*.jpg` and `pNN/Calibration/Camera.mat`.

A line holds the image, a screen point (2), landmarks (12), the head's rotation vector and translation, the face
centre and the target (3 each; millimetres, in camera axes that are ours), and which eye MPIIGaze evaluates.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatReadError

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera
from gazeline.labelled.importers.part import Part, Pictures, Skipped, aimed, search
from gazeline.labelled.row import Row
from gazeline.sources.images import read_image

EXPECTED = "p00/p00.txt, as in the original release (the normalised .mat files are not supported)"
_IMAGE_NAME = re.compile(r"[\w-]+/[\w-]+\.\w+")


def find_parts(source: Path) -> list[Part]:
    return [_Participant(path) for path in search(source, "p[0-9][0-9].txt")]


class _Participant:
    def __init__(self, annotations: Path) -> None:
        self.name = annotations.stem
        self._annotations = annotations

    def rows(self) -> Iterator[Row | Skipped]:
        for number, line in enumerate(self._annotations.read_text("utf-8", "replace").splitlines(), 1):
            if not (words := line.split()):
                continue
            try:
                if not _IMAGE_NAME.fullmatch(words[0]):
                    raise ValueError
                rotation, translation_mm, _, target_mm = np.array(words[15:27], float).reshape(4, 3)
            except ValueError:
                yield Skipped(f"{self._annotations.name} line {number}", "damaged annotation")
                continue
            row = Row(f"{self.name}/{words[0]}", self.name, camera_file=f"{self.name}/camera.yaml")
            # The head model's origin is the mean of the four eye corners, which is our gaze origin. The face
            # centre, which the publisher measures gaze from, lies 23 mm lower: 2.5° at a laptop's distance.
            yield aimed(row, translation_mm, target_mm, nose=-cv2.Rodrigues(rotation)[0][:, 2])

    def pictures(self, rows: Sequence[Row]) -> Iterator[Callable[[], Pictures]]:
        folder = self._annotations.parent
        camera = _read_camera(folder / "Calibration" / "Camera.mat")
        return (partial(_copy, folder / row.file.partition("/")[2], camera) for row in rows)


def _read_camera(path: Path) -> Camera:
    try:
        with path.open("rb") as file:
            fields = loadmat(file)
        return Camera(fields["cameraMatrix"].astype(float).reshape(3, 3), fields["distCoeffs"].astype(float).ravel())
    except MatReadError, KeyError, ValueError:
        raise GazelineError(f"{path}: no cameraMatrix and distCoeffs can be read from it") from None


def _copy(path: Path, camera: Camera) -> Pictures:
    read_image(path)  # A damaged picture is better found now than in the middle of training.
    return Pictures(path.read_bytes(), camera)
