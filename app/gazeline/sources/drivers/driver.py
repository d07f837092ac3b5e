"""What the systems' drivers have in common."""

import cv2
import numpy as np

from gazeline.sources.clock import now_s

MJPEG = cv2.VideoWriter.fourcc(*"MJPG")
"""Uncompressed 720p does not fit through USB 2 at 30 frames a second."""


class Driver:
    backend = cv2.CAP_ANY

    def can_read(self, number: int) -> bool:
        """False for a device that the system lists as a camera and that gives nothing to look at."""
        return True

    def ask_for_permission(self, number: int) -> None:
        """Make the system ask the user, where it has to. Call it on the main thread; it returns at once."""

    def awaits_permission(self) -> bool:
        return False

    def why_not_open(self, number: int, name: str) -> str:
        return (
            f"{name} does not open. Close other programs that use it, and allow camera access in the system's settings"
        )

    def ask_for_mode(self, capture: cv2.VideoCapture, size_px: tuple[int, int], rate_hz: float) -> float | None:
        """Returns the rate of the mode that the camera chose, where the driver tells it."""
        set_size(capture, size_px)
        capture.set(cv2.CAP_PROP_FOURCC, MJPEG)
        capture.set(cv2.CAP_PROP_FPS, rate_hz)  # last, since a change of size or format changes the rate
        return given_hz if (given_hz := capture.get(cv2.CAP_PROP_FPS)) > 0 else None

    def fix_exposure(self, capture: cv2.VideoCapture, exposure_ms: float) -> float | None:
        """Returns the exposure that the camera took, or None if it took none."""
        return None

    def free_exposure(self, capture: cv2.VideoCapture) -> None:
        """A camera would keep its fixed exposure for the next program."""

    def read(self, capture: cv2.VideoCapture) -> tuple[np.ndarray | None, float]:
        """Wait for the next picture. Returns it, if there is one, and its time."""
        # In DirectShow `grab` returns at once and `retrieve` waits. After a time-out, it gives an array of rubbish.
        arrived, image = capture.retrieve() if capture.grab() else (False, None)
        return image if arrived else None, now_s()


def set_size(capture: cv2.VideoCapture, size_px: tuple[int, int]) -> None:
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, size_px[0])
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size_px[1])
