"""Pictures side by side, for a person to look over."""

from pathlib import Path

import cv2
import numpy as np

from gazeline.storage.atomic import write_atomically


def save_sheet(path: Path, pictures: np.ndarray) -> None:
    """Write a (rows, columns, height, width) grid, grey or with a last axis of colours, as a PNG."""
    gaps = [(0, 0), (0, 0), (1, 1), (1, 1), (0, 0)][: pictures.ndim]
    framed = np.pad(pictures.clip(0, 255).astype(np.uint8), gaps, constant_values=255)
    write_atomically(path, cv2.imencode(".png", np.vstack([np.hstack(list(row)) for row in framed]))[1].tobytes())
