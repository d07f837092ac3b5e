"""The faults of cheap colour cameras and of stereo depth cameras."""

from dataclasses import dataclass

import cv2
import numpy as np

from gazeline_training.synthesis.chance import log_uniform, sometimes

_BASELINE_MM = 50.0
_DISPARITY_STEPS = 32


@dataclass(frozen=True)
class WebcamQuality:
    blur_px: float = 0.6
    noise: float = 2.5
    """In grey levels, at a mid grey."""
    sharpening: float = 0.3
    jpeg_quality: int = 85


def random_webcam(rng: np.random.Generator) -> WebcamQuality:
    return WebcamQuality(
        rng.uniform(0.3, 1.1), log_uniform(rng, 1, 7), sometimes(rng, 0.5, 0, 1.2), int(rng.integers(50, 95))
    )


def webcam_faults(image: np.ndarray, rng: np.random.Generator, webcam: WebcamQuality | None = None) -> np.ndarray:
    """The image through a soft lens, a noisy sensor, sharpening and compression; an ordinary webcam's by default."""
    webcam = webcam or WebcamQuality()
    picture = cv2.GaussianBlur(image.astype(np.float32), (0, 0), webcam.blur_px)
    grain = rng.standard_normal((*image.shape[:2], 1), np.float32)
    picture += grain * webcam.noise * np.sqrt(0.4 + picture / 210)
    soft: np.ndarray = cv2.GaussianBlur(picture, (5, 5), 1.2)
    picture += (picture - soft) * webcam.sharpening
    jpeg = cv2.imencode(".jpg", picture.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, webcam.jpeg_quality])
    return np.asarray(cv2.imdecode(jpeg[1], cv2.IMREAD_COLOR))


def stereo_depth(
    depth_mm: np.ndarray, focal_px: float, rng: np.random.Generator, sensor_focal_px: float = 430.0
) -> np.ndarray:
    """Exact depth, as an image of focal length `focal_px`, as a stereo camera would give it: uint16, 0 for unknown.

    The sensor measures disparity, in patches and to a fixed precision, so its noise grows with the square of the
    distance: about 1.5 mm at 60 cm for the default, which is like a RealSense D435 at 848×480.
    """
    height, width = depth_mm.shape
    small = (max(round(width * sensor_focal_px / focal_px), 8), max(round(height * sensor_focal_px / focal_px), 8))
    disparity = cv2.resize(sensor_focal_px * _BASELINE_MM / np.maximum(depth_mm, 1, dtype=np.float32), small)
    known = cv2.resize((depth_mm > 0).view(np.uint8), small) > 0

    def field(cell_px: int) -> np.ndarray:
        cells = rng.standard_normal((small[1] // cell_px + 2, small[0] // cell_px + 2), np.float32)
        return cv2.resize(cells, small, interpolation=cv2.INTER_CUBIC)

    # What lies just left of a nearer thing is hidden from the second imager.
    in_second = np.arange(small[0]) - disparity
    known &= in_second < np.minimum.accumulate(in_second[:, ::-1], axis=1)[:, ::-1] + 0.5
    steepness = cv2.morphologyEx(disparity, cv2.MORPH_GRADIENT, np.ones((3, 3)))
    known &= field(5) + np.minimum(steepness, 2) < 2.4
    disparity = cv2.blur(disparity, (3, 3))  # which also makes the flying pixels at edges
    disparity += 0.08 * field(3) + 0.04 * field(12)
    disparity = np.maximum(np.round(disparity * _DISPARITY_STEPS) / _DISPARITY_STEPS, 1)
    measured = (sensor_focal_px * _BASELINE_MM / disparity + 0.5).astype(np.uint16) * known
    return cv2.resize(measured, (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
