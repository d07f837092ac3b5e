"""Linux."""

import os
import struct
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

from gazeline.sources.clock import captured_s
from gazeline.sources.drivers.driver import Driver

DEVICES = Path("/dev")

# From linux/videodev2.h. The structures are given with only the fields that are used here.
_QUERY_CAPABILITIES, _CAPABILITIES = 0x80685600, struct.Struct("=88xI12x")
_LIST_FORMAT, _FORMAT = 0xC0405602, struct.Struct("=II36x4s16x")
_VIDEO_CAPTURE, _MEDIA_CONTROLLED = 1, 0x20000000
_MANUAL, _AUTOMATIC = 1, 3
_MOST_FORMATS = 256

_READABLE = {
    *(b"BGR3", b"RGB3", b"XR24", b"AR24", b"MJPG", b"JPEG", b"S910", b"BA81", b"GBRG", b"GRBG"),
    *(b"YV12", b"YU12", b"411P", b"YUYV", b"UYVY", b"NV12", b"NV21", b"GREY", b"Y10 ", b"Y12 ", b"Y16 ", b"Y16\xa0"),
}
"""The pixel formats that OpenCV tries."""
_RAW_SENSOR = {b"BA10", b"RG10", b"BG10", b"GB10"}


class V4L2(Driver):
    backend = cv2.CAP_V4L2

    def can_read(self, number: int) -> bool:
        try:
            capabilities, formats = _describe(DEVICES / f"video{number}")
        except OSError:  # opening it will tell why
            return True
        # A laptop's raw receiver, such as Intel's IPU6, offers every format on dozens of nodes, and needs libcamera.
        raw_receiver = capabilities & _MEDIA_CONTROLLED and formats & _RAW_SENSOR
        return bool(formats & _READABLE) and not raw_receiver

    def why_not_open(self, number: int, name: str) -> str:
        if not os.access(DEVICES / f"video{number}", os.R_OK | os.W_OK):
            return f"permission to use {name} was denied. Add yourself to the group `video`, then log in again"
        return f"{name} is busy. Close other programs that use it"

    def fix_exposure(self, capture: cv2.VideoCapture, exposure_ms: float) -> float | None:
        """Exposures count in 100 µs, and the kernel holds them within the camera's range."""
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL)
        if capture.set(cv2.CAP_PROP_EXPOSURE, round(exposure_ms * 10)):
            return capture.get(cv2.CAP_PROP_EXPOSURE) / 10
        self.free_exposure(capture)
        return None

    def free_exposure(self, capture: cv2.VideoCapture) -> None:
        capture.set(cv2.CAP_PROP_AUTO_EXPOSURE, _AUTOMATIC)

    def read(self, capture: cv2.VideoCapture) -> tuple[np.ndarray | None, float]:
        """The kernel stamps each picture, on the same clock as ours, however long it then waits in the queue."""
        image, arrived_s = super().read(capture)
        return image, captured_s(arrived_s, age_s=arrived_s - capture.get(cv2.CAP_PROP_POS_MSEC) / 1000)


def _describe(node: Path) -> tuple[int, set[bytes]]:
    """A node's capabilities and pixel formats. Asking does not start the camera."""
    from fcntl import ioctl  # not on Windows

    formats = set()
    with node.open("rb", buffering=0) as device:
        [capabilities] = _CAPABILITIES.unpack(ioctl(device, _QUERY_CAPABILITIES, bytes(_CAPABILITIES.size)))
        with suppress(OSError):  # past the last one
            for index in range(_MOST_FORMATS):
                formats.add(_FORMAT.unpack(ioctl(device, _LIST_FORMAT, _FORMAT.pack(index, _VIDEO_CAPTURE, b"")))[2])
    return capabilities, formats
