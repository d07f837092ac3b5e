"""Webcams through OpenCV. A thread empties the driver's queue, so that the frame given is always the newest."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future
from itertools import count
from math import isclose

import cv2
import numpy as np

from gazeline.errors import GazelineError
from gazeline.geometry.camera import Camera
from gazeline.sources import drivers
from gazeline.sources.frame import Frame
from gazeline.sources.lens import Lens, lens_file, turned, turned_size
from gazeline.sources.source import DEFAULT_RATE_HZ, DEFAULT_SIZE_PX, CameraChoice, Source, SourceSettings, rotate
from gazeline.sources.watch import FIRST_FRAME_S, STALL_S, CameraWatch

PERMISSION_S = 60.0
RELEASE_S = 5.0

_RETRY_S = 0.02
_NEAR_ENOUGH = 0.1
_IN_USE: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
"""By number. DirectShow has one device for the whole process, which a late release would free under its next user."""


def list_webcams() -> list[CameraChoice]:
    return [CameraChoice(str(number), name) for number, name in _names().items() if drivers.DRIVER.can_read(number)]


def _names() -> dict[int, str]:
    from cv2_enumerate_cameras import enumerate_cameras

    return dict(sorted((camera.index, camera.name) for camera in enumerate_cameras(drivers.DRIVER.backend)))


def ask_for_permission(number: int) -> None:
    """macOS shows its question only when the main thread asks, so call this there before opening on another."""
    drivers.DRIVER.ask_for_permission(number)


class Webcam(Source):
    """Frames are numbered as they are given. Without a camera file, the lens is the one measured for this camera."""

    live = True

    def __init__(self, number: int, settings: SourceSettings) -> None:
        names = _names()
        super().__init__(names.get(number) or f"camera {number}")
        self._number, self._listed, self._settings, self._driver = number, number in names, settings, drivers.DRIVER
        self._measured = settings.camera_file is None and lens_file(self.name).is_file()
        self._lens = Lens(lens_file(self.name) if self._measured else settings.camera_file)
        self._expected_hz = settings.rate_hz
        self._refused: list[str] = []
        self._changed = threading.Condition()
        self._newest: tuple[int, float, np.ndarray] | None = None
        self._stopping = threading.Event()
        self._wait_for_permission()
        # DirectShow must be opened and released by one thread, since it starts and ends COM there.
        opened: Future[None] = Future()
        self._thread = threading.Thread(target=self._work, args=[opened], name="gazeline-webcam", daemon=True)
        self._thread.start()
        try:
            opened.result()
        except BaseException:
            self.close()  # A thread that is still inside OpenCV when the program ends aborts it.
            raise

    def __iter__(self) -> Iterator[Frame]:
        watch = CameraWatch(self, self._expected_hz)
        for index in count():
            if (newest := self._take(first=index == 0)) is None:
                return
            captured, time_s, image = newest
            turned_image = rotate(image, self._settings.rotation_deg)
            camera = (
                self._measured_camera(image) if self._measured else self._lens.camera_for(turned_image.shape[1::-1])
            )
            while self._refused:
                self.notify(f"{self.name} {self._refused.pop(0)}")
            frame = Frame(index, time_s, turned_image, camera)
            watch.see(frame, captured)
            yield frame

    def interrupt(self) -> None:
        with self._changed:
            self._stopping.set()
            self._changed.notify_all()

    def close(self) -> None:
        """A read that hangs in the driver is not waited for: the thread lets go of the camera when it returns."""
        self.interrupt()
        self._thread.join(0.5)

    def _measured_camera(self, image: np.ndarray) -> Camera:
        size_px = image.shape[1], image.shape[0]
        if not self._lens.has_shape(size_px):  # such a mode is cut from another part of the sensor
            self._refused.append("had its lens measured for another shape of picture, so a typical lens is assumed")
            self._lens = Lens()
        return turned(self._lens.camera_for(size_px), size_px, self._settings.rotation_deg)

    def _take(self, first: bool) -> tuple[int, float, np.ndarray] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._stopping.is_set(), FIRST_FRAME_S if first else STALL_S)
            newest, self._newest = self._newest, None
        if self._stopping.is_set():
            return None
        if newest is None and first:
            raise GazelineError(self._unreadable() or f"{self.name} gives no picture. Another program may be using it")
        if newest is None:
            raise GazelineError(f"{self.name} has stopped giving pictures. It may have been unplugged")
        return newest

    def _wait_for_permission(self) -> None:
        self._driver.ask_for_permission(self._number)
        for _ in range(round(PERMISSION_S / _RETRY_S)):
            if not (self._listed and self._driver.awaits_permission()):
                return
            self._stopping.wait(_RETRY_S)

    def _work(self, opened: Future[None]) -> None:
        in_use, capture = _IN_USE[self._number], None
        if not in_use.acquire(timeout=RELEASE_S):
            opened.set_exception(GazelineError(f"{self.name} is still in use by this program"))
            return
        try:
            capture = cv2.VideoCapture(self._number, self._driver.backend)
            self._set_up(capture)
        except Exception as error:
            opened.set_exception(error)
        else:
            opened.set_result(None)
            self._read(capture)
            if self._settings.exposure_ms:
                self._driver.free_exposure(capture)
        finally:
            if capture is not None:
                capture.release()
            in_use.release()

    def _set_up(self, capture: cv2.VideoCapture) -> None:
        """Asks for the mode, and notes what the user chose and the camera refused."""
        if not capture.isOpened() and not self._listed:
            raise GazelineError(f"there is no camera {self._number}")
        if not capture.isOpened():
            raise GazelineError(self._unreadable() or self._driver.why_not_open(self._number, self.name))
        settings = self._settings
        size_px = settings.size_px or DEFAULT_SIZE_PX
        if self._lens.size_px and not settings.size_px:
            size_px = turned_size(self._lens.size_px, 0 if self._measured else settings.rotation_deg)
        given_hz = self._driver.ask_for_mode(capture, size_px, settings.rate_hz or DEFAULT_RATE_HZ)
        given_px = round(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), round(capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
        if settings.size_px and given_px != size_px:
            self._refused.append("has no {}×{} mode and gives {}×{}".format(*size_px, *given_px))
        if settings.rate_hz and given_hz and not isclose(given_hz, settings.rate_hz, rel_tol=_NEAR_ENOUGH):
            self._refused.append(f"gives {given_hz:.0f} frames a second at this size, not {settings.rate_hz:g}")
            self._expected_hz = given_hz
        if settings.exposure_ms:
            given_ms = self._driver.fix_exposure(capture, settings.exposure_ms)
            if given_ms is None:
                self._refused.append(f"does not let its exposure be set to {settings.exposure_ms:g} ms")
            elif not isclose(given_ms, settings.exposure_ms, rel_tol=_NEAR_ENOUGH):
                self._refused.append(f"has no exposure of {settings.exposure_ms:g} ms and uses {given_ms:.3g} ms")

    def _unreadable(self) -> str | None:
        if self._driver.can_read(self._number):
            return None
        return f"camera {self._number} ({self.name}) gives only depth or raw data. `gazeline info` lists the others"

    def _read(self, capture: cv2.VideoCapture) -> None:
        captured, last_s = 0, -float("inf")
        while not self._stopping.is_set():
            try:
                image, time_s = self._driver.read(capture)
                # A single row is a buffer that was not decoded.
                image = None if image is None or len(image) == 1 else Frame.from_image(image).image
            except cv2.error, GazelineError:
                image = None
            if image is None:
                self._stopping.wait(_RETRY_S)
                continue
            captured, last_s = captured + 1, max(time_s, last_s + 1e-6)
            with self._changed:
                self._newest = captured, last_s, image
                self._changed.notify_all()
