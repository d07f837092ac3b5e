"""Windows."""

from math import log2

import cv2

from gazeline.sources.drivers.driver import MJPEG, Driver, set_size


class DirectShow(Driver):
    backend = cv2.CAP_DSHOW

    def ask_for_mode(self, capture: cv2.VideoCapture, size_px: tuple[int, int], rate_hz: float) -> None:
        """Each step restarts the camera, and forgets the format. The rate that it reports is only the one asked for."""
        capture.set(cv2.CAP_PROP_FPS, rate_hz)
        set_size(capture, size_px)
        capture.set(cv2.CAP_PROP_FOURCC, MJPEG)

    def fix_exposure(self, capture: cv2.VideoCapture, exposure_ms: float) -> float | None:
        """Exposures are powers of two, in seconds."""
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, 0)
        power = round(log2(exposure_ms / 1000))
        if capture.set(cv2.CAP_PROP_EXPOSURE, power):
            return 1000 * 2.0**power
        self.free_exposure(capture)
        return None

    def free_exposure(self, capture: cv2.VideoCapture) -> None:
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, 1)
