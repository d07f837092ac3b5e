"""macOS."""

import cv2

from gazeline.sources.drivers.driver import Driver

_NOT_DECIDED, _ALLOWED = 0, 3


class AVFoundation(Driver):
    backend = cv2.CAP_AVFOUNDATION

    def __init__(self) -> None:
        self._asked = False

    def ask_for_permission(self, number: int) -> None:
        """While the user has not decided, OpenCV shows the system's question and fails, without starting the camera."""
        if not self._asked and self.awaits_permission():
            self._asked = True
            cv2.VideoCapture(number, self.backend).release()

    def awaits_permission(self) -> bool:
        return _permission() == _NOT_DECIDED

    def why_not_open(self, number: int, name: str) -> str:
        if _permission() == _ALLOWED:
            return f"{name} does not open. Close other programs that use it"
        return (
            f"permission to use {name} was not given. In System Settings, under Privacy & Security and Camera, "
            "allow the terminal or program that starts Gazeline"
        )


def _permission() -> int:
    # On macOS it comes with cv2-enumerate-cameras.
    from AVFoundation import AVCaptureDevice, AVMediaTypeVideo

    return AVCaptureDevice.authorizationStatusForMediaType_(AVMediaTypeVideo)
