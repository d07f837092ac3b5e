"""Dark rooms: MTCNN and the mesh both lose a face that is nearly black."""

import cv2
import numpy as np

_ENOUGH = 70
_MOST_GAIN = 12


def brightened(picture: np.ndarray, subject: np.ndarray) -> np.ndarray:
    """The picture, made brighter if `subject`, a part of it, is dark."""
    gain = min(_ENOUGH / (sum(cv2.mean(subject[::8])[:3]) / 3 + 1), _MOST_GAIN)
    return cv2.convertScaleAbs(picture, alpha=gain) if gain > 1 else picture
