"""MTCNN (Zhang, Zhang, Li and Qiao, 2016): three networks, each looking closer at what the one before kept.

Boxes are rows of left, top, right and bottom, measured from the picture's corner.
"""

import math

import cv2
import numpy as np

from gazeline.face.exposure import brightened
from gazeline.runtime import SHIPPED_MODELS, Network

_WINDOW_PX, _STRIDE_PX, _REFINE_PX, _OUTPUT_PX = 12, 2, 24, 48
_PYRAMID_STEP = 0.709
_PROPOSE_SCORE = 0.6
_SMALLEST_WORKING_FACE_PX = 36


class FaceDetector:
    def __init__(self, threads: int = 1) -> None:
        self._propose, self._refine, self._output = (
            Network(SHIPPED_MODELS / f"mtcnn_{stage}.onnx", "cpu", threads) for stage in ("propose", "refine", "output")
        )

    def detect(
        self,
        image: np.ndarray,
        smallest_px: float,
        roll_deg: float = 0.0,
        least_score: float = 0.7,
        known: np.ndarray | None = None,
        most_candidates: int = 200,
    ) -> np.ndarray:
        """(N, 5, 2) pixels: each face's right and left eye, nose, and right and left corner of the mouth.

        It finds faces within about 25° of `roll_deg`. `known` holds the boxes of faces to pass over, and
        `most_candidates` bounds the time that a busy picture takes.
        """
        scale = min(_SMALLEST_WORKING_FACE_PX / smallest_px, 1)
        picture, to_image = _working_picture(image, scale, roll_deg)
        boxes, scores = self._proposals(picture, smallest_px * scale)
        if known is not None and len(boxes):
            centres = _apply(to_image, (boxes[:, :2] + boxes[:, 2:]) / 2)[:, None]
            inside = np.all((centres > known[:, :2]) & (centres < known[:, 2:]), axis=2)
            new = ~np.any(inside, axis=1)
            boxes, scores = boxes[new], scores[new]
        boxes = _squares(boxes[_best_apart(boxes, scores, _PROPOSE_SCORE, 0.5)[:most_candidates]])
        if len(boxes):
            found = self._refine.run(image=_patches(picture, boxes, _REFINE_PX))
            boxes = _moved(boxes, found["box"])
            boxes = _squares(boxes[_best_apart(boxes, found["score"][:, 0], least_score, 0.5)])
        if not len(boxes):
            return np.empty((0, 5, 2))
        found = self._output.run(image=_patches(picture, boxes, _OUTPUT_PX))
        shares = found["points"].reshape(-1, 2, 5).transpose(0, 2, 1)
        points = boxes[:, None, :2] + shares * (boxes[:, None, 2:] - boxes[:, None, :2])
        kept = _best_apart(_moved(boxes, found["box"]), found["score"][:, 0], least_score, 0.3)
        return _apply(to_image, points[kept] - 0.5)

    def score(self, face: np.ndarray) -> float:
        """How likely it is that a square picture is filled by an upright face."""
        patch = cv2.resize(face, (_OUTPUT_PX, _OUTPUT_PX), interpolation=cv2.INTER_AREA)
        return self._output.run(image=patch[None])["score"].item()

    def examine(self, face: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        """That score, the five points and the face's box, in shares of the picture's side.

        Its mirror image is judged too, since the network often knows a profile from one side only.
        """
        patch = cv2.resize(face, (_OUTPUT_PX, _OUTPUT_PX), interpolation=cv2.INTER_AREA)
        found = self._output.run(image=np.array([patch, patch[:, ::-1]]))
        scores, points, boxes = found["score"][:, 0], found["points"].reshape(2, 2, 5).mT, found["box"] + [0, 0, 1, 1]
        points[1] = points[1, [1, 0, 2, 4, 3]] * [-1, 1] + [1, 0]
        boxes[1] = boxes[1, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [1, 0, 1, 0]
        weights = scores + 1e-6
        return float(scores.max()), np.average(points, 0, weights), np.average(boxes, 0, weights)

    def _proposals(self, picture: np.ndarray, smallest_px: float) -> tuple[np.ndarray, np.ndarray]:
        height_px, width_px = picture.shape[:2]
        boxes, scores = [np.empty((0, 4))], [np.empty(0)]
        scale, level = _WINDOW_PX / smallest_px, picture
        while min(width_px, height_px) * scale >= _WINDOW_PX:
            width, height = math.ceil(width_px * scale), math.ceil(height_px * scale)
            # Only the first step down is large enough to alias.
            interpolation = cv2.INTER_AREA if level is picture else cv2.INTER_LINEAR
            level = cv2.resize(level, (width, height), interpolation=interpolation)
            found = self._propose.run(image=level[None])
            rows, columns = np.nonzero(found["score"][0, 0] > _PROPOSE_SCORE)
            windows = np.array([columns, rows, columns, rows]).T * _STRIDE_PX + [0, 0, _WINDOW_PX, _WINDOW_PX]
            windows = windows + found["box"][0, :, rows, columns] * _WINDOW_PX
            boxes.append(windows * ([width_px / width, height_px / height] * 2))
            scores.append(found["score"][0, 0, rows, columns])
            scale *= _PYRAMID_STEP
        return np.concatenate(boxes), np.concatenate(scores)


def _working_picture(image: np.ndarray, scale: float, roll_deg: float) -> tuple[np.ndarray, np.ndarray]:
    """The image made small, bright and level for a head with this roll, and the 2×3 map back to the image."""
    size = np.maximum(np.round(np.array(image.shape[1::-1]) * scale), 1)
    picture = cv2.resize(image, size.astype(int).tolist())
    picture = brightened(picture, picture)
    to_small: np.ndarray = np.eye(2, 3)
    if roll_deg:
        turn = cv2.getRotationMatrix2D((0, 0), roll_deg, 1)
        turned_size = np.abs(turn[:, :2]) @ size
        turn[:, 2] = turned_size / 2 - turn[:, :2] @ size / 2
        picture = cv2.warpAffine(picture, turn, np.ceil(turned_size).astype(int).tolist())
        to_small = cv2.invertAffineTransform(turn)
    to_small[:, 2] += 0.5
    return picture, to_small * (image.shape[1::-1] / size)[:, None] - [0, 0, 0.5]


def _apply(affine: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ affine[:, :2].T + affine[:, 2]


def _moved(boxes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return boxes + shares * np.tile(boxes[:, 2:] - boxes[:, :2], 2)


def _squares(boxes: np.ndarray) -> np.ndarray:
    centres, half = (boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]).max(1, keepdims=True) / 2
    return np.hstack([centres - half, centres + half])


def _best_apart(boxes: np.ndarray, scores: np.ndarray, least_score: float, most_overlap: float) -> np.ndarray:
    """Non-maximum suppression: indices, best first."""
    rectangles = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    return np.array(cv2.dnn.NMSBoxes(rectangles.tolist(), scores.tolist(), least_score, most_overlap), int)


def _patches(picture: np.ndarray, squares: np.ndarray, size_px: int) -> np.ndarray:
    """Sampled at twice the size and averaged down, which keeps aliasing from a large box small."""
    patches = []
    for left, top, right, _ in squares.tolist():
        step = (right - left) / (2 * size_px)
        to_picture = np.array([[step, 0, left + (step - 1) / 2], [0, step, top + (step - 1) / 2]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        double = cv2.warpAffine(picture, to_picture, (2 * size_px,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        patches.append(cv2.resize(double, (size_px, size_px), interpolation=cv2.INTER_AREA))
    return np.array(patches)
