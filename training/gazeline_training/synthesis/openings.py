"""What a photograph shows between the lids, with the iris taken out: sclera, caruncle, lid rims and their shadows."""

import cv2
import numpy as np

OPENING_SIZE_PX = (96, 32)
"""Columns run from the outer corner to the inner, and rows from the lower lid to the upper."""

_CLEAR_OF_IRIS = 1.17


def cut_opening(image: np.ndarray, lower_px: np.ndarray, upper_px: np.ndarray, iris_px: np.ndarray) -> np.ndarray:
    """The lids have a point for each column; `iris_px` is x, y and radius."""
    up = (np.arange(OPENING_SIZE_PX[1])[:, None, None] + 0.5) / OPENING_SIZE_PX[1]
    source_px = (lower_px + up * (upper_px - lower_px)).astype(np.float32)
    opening = cv2.remap(image, source_px[..., 0], source_px[..., 1], cv2.INTER_LINEAR).astype(np.float32)
    columns = np.arange(OPENING_SIZE_PX[0])
    clear = abs(source_px[OPENING_SIZE_PX[1] // 2, :, 0] - iris_px[0]) > iris_px[2] * _CLEAR_OF_IRIS
    smooth = cv2.GaussianBlur(opening, (1, 7), 1.2)[:, clear]
    opening[:, ~clear] = np.apply_along_axis(lambda row: np.interp(columns[~clear], columns[clear], row), 1, smooth)
    return opening.round().astype(np.uint8)
