"""The videos that the benchmarks time: one clip at several sizes, with no, one and four faces."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from gazeline.sources import open_source
from gazeline.sources.frame import Frame

SIZES_PX = {"480p": (640, 480), "720p": (1280, 720), "1080p": (1920, 1080), "4K": (3840, 2160)}
FACE_COUNTS = (0, 1, 4)
RATE_HZ = 30


def scene(clip: Path, size: str, faces: int, frames: int, folder: Path) -> Path:
    """An H.264 file in `folder`, made unless it is there. A face takes the same share of the height at every size."""
    path = folder / f"{clip.stem}-{size}-{faces}-{frames}.mp4"
    if path.exists():
        return path
    unfinished = path.with_suffix(".part.mp4")
    with av.open(unfinished, "w") as container:
        stream = container.add_stream("libx264", Fraction(RATE_HZ), options={"preset": "veryfast", "crf": "23"})
        stream.cctx.width, stream.cctx.height = SIZES_PX[size]
        for frame in itertools.islice(_over_and_over(clip), frames):
            image = _fitted(_with_faces(frame.image, faces, frame.index), *SIZES_PX[size])
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="bgr24")))
        container.mux(stream.encode())
    return unfinished.rename(path)


def _over_and_over(clip: Path) -> Iterator[Frame]:
    while True:
        with open_source(clip) as source:
            yield from source


def _with_faces(image: np.ndarray, faces: int, index: int) -> np.ndarray:
    if faces:
        return np.tile(image, (2, 2, 1)) if faces == 4 else image
    # What lies beside the face, kept moving, since a room in which nothing moves is hardly searched at all.
    side_px = image.shape[1] // 6
    room = np.hstack([image[:, :side_px], image[:, -side_px:]] * 3)
    return np.roll(room, index, axis=1)


def _fitted(image: np.ndarray, width_px: int, height_px: int) -> np.ndarray:
    """Scaled to the height, and cut or padded to the width."""
    image = cv2.resize(image, (image.shape[1] * height_px // image.shape[0], height_px))
    spare_px = max(width_px - image.shape[1], 0)
    left_px = max(image.shape[1] - width_px, 0) // 2
    middle = image[:, left_px : left_px + width_px]
    return cv2.copyMakeBorder(middle, 0, 0, spare_px // 2, spare_px - spare_px // 2, cv2.BORDER_REPLICATE)
