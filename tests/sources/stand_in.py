"""Stand-ins for a webcam behind `cv2.VideoCapture`, one for each system.

Each waits, stamps, shapes its frames and refuses as its backend does in OpenCV 5.1's source: `cap_v4l.cpp`,
`cap_dshow.cpp` and `cap_avfoundation_mac.mm`.
"""

import errno
import math
import struct
import sys
import tempfile
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import cv2
import cv2_enumerate_cameras
import numpy as np
from tests.sources.clips import card

from gazeline.sources import clock, drivers
from gazeline.sources.drivers import v4l2

WIDTH, HEIGHT, FOURCC, FPS = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FOURCC, cv2.CAP_PROP_FPS
EXPOSURE, AUTO_EXPOSURE = cv2.CAP_PROP_EXPOSURE, cv2.CAP_PROP_AUTO_EXPOSURE
UNKNOWN = -1


class StandIn:
    """Gives numbered cards. Change its attributes to unplug it, hang it or make it give garbage.

    With `simulated`, the capture clock moves only as pictures are taken, by `period_s` each.
    """

    def __init__(self, monkeypatch, period_s=0.005, system="v4l2", simulated=False):
        self.name = "Desk camera"
        self.period_s = period_s
        self.plugged = True
        self.busy = False
        self.flowing = threading.Event()
        self.flowing.set()
        self.picture = card
        self.modes = {
            "YUYV": {(640, 480): [30, 15], (1280, 720): [10]},
            "MJPG": {(640, 480): [60, 30, 15], (1280, 720): [30, 15]},
        }
        self.format, self.size_px, self.rate_hz = "YUYV", (640, 480), 30
        self.exposure_ms = None
        """None while it is automatic."""
        self.grabbed = self.held = self.starts = 0
        self.asked = {}
        self.taken_s = {}
        """When each picture was ready in the driver, by its number."""
        self._simulated_s = 1000.0 if simulated else None
        if simulated:
            monkeypatch.setattr(clock, "perf_counter", lambda: self._simulated_s)
        self.capture_type = SYSTEMS[system]
        self.capture_type.install(self, monkeypatch)
        monkeypatch.setattr(drivers, "DRIVER", self.capture_type.driver())
        monkeypatch.setattr(cv2, "VideoCapture", lambda number, backend: self.capture_type(self, number, backend))
        monkeypatch.setattr(cv2_enumerate_cameras, "enumerate_cameras", self._list)

    def _list(self, backend):
        return [SimpleNamespace(index=0, name=self.name)] * self.plugged

    def choose(self, formats, size_px, rate_hz):
        """The first of the formats that it has, at its nearest size and rate."""
        self.format = next(name for name in formats if name in self.modes)
        self.size_px = min(self.modes[self.format], key=lambda size: math.dist(size, size_px))
        self.rate_hz = min(self.modes[self.format][self.size_px], key=lambda rate: abs(rate - rate_hz))

    def pass_time(self, duration_s):
        if self._simulated_s is None:
            time.sleep(duration_s)
        else:
            self._simulated_s += duration_s
            time.sleep(0.0002)

    def wait_for_picture(self):
        self.flowing.wait()
        self.pass_time(self.period_s)
        if self.plugged:
            self.taken_s[self.grabbed + 1] = clock.now_s()
            self.grabbed += 1
        return self.plugged


class Capture:
    def __init__(self, camera, number, backend):
        assert backend == self.driver.backend
        self.camera = camera
        self.opened = number == 0 and camera.plugged and not camera.busy and self.start()
        camera.held += self.opened
        camera.starts += self.opened

    def isOpened(self):
        return self.opened

    def set(self, setting, value):
        self.camera.asked[setting] = value
        return self.opened and bool(self.change(setting, value))

    def get(self, setting):
        camera = self.camera
        return {WIDTH: camera.size_px[0], HEIGHT: camera.size_px[1], FPS: camera.rate_hz}.get(setting, UNKNOWN)

    def grab(self):
        return self.camera.wait_for_picture()

    def retrieve(self):
        image = self.camera.picture(self.camera.grabbed)
        return True, np.dstack([image] * 3) if self.camera.format == "GREY" else image

    def release(self):
        self.camera.held -= self.opened
        self.opened = False


class V4L2Capture(Capture):
    """`grab` waits. The kernel stamps each buffer, which may then be queued for `queued_s`."""

    driver = drivers.V4L2
    ORDER = ("YUYV", "MJPG", "GREY")

    @staticmethod
    def install(camera, monkeypatch):
        camera.queued_s, camera.stamp_zero_s, camera.capabilities = 0.0, 0.0, 0x04200001
        camera.nodes = tempfile.TemporaryDirectory()
        (Path(camera.nodes.name) / "video0").touch()
        monkeypatch.setattr(v4l2, "DEVICES", Path(camera.nodes.name))
        if sys.platform == "win32":
            monkeypatch.setitem(sys.modules, "fcntl", SimpleNamespace(ioctl=None))
        import fcntl

        def ioctl(device, request, given, *more, real=fcntl.ioctl):
            if request == 0x80685600:  # VIDIOC_QUERYCAP
                return struct.pack("16s32s32sIII12x", b"uvcvideo", b"", b"", 0, 0, camera.capabilities)
            if request != 0xC0405602:  # VIDIOC_ENUM_FMT
                return real(device, request, given, *more)
            index, kind = struct.unpack("II56x", given)
            if kind != 1 or index >= len(camera.modes):
                raise OSError(errno.EINVAL, "Invalid argument")
            return struct.pack("III32s4s16x", index, kind, 0, b"", list(camera.modes)[index].encode())

        monkeypatch.setattr(fcntl, "ioctl", ioctl)

    def start(self):
        if self.camera.held or not set(self.ORDER) & set(self.camera.modes):
            return False
        self.size_px, self.sides = (640, 480), {}
        self.camera.choose(self.ORDER, self.size_px, 30)
        return True

    def change(self, setting, value):
        """A reset asks again for the rate that the last mode gave, not for the one that was wanted."""
        camera, formats, rate_hz = self.camera, [self.camera.format], self.camera.rate_hz
        if setting == AUTO_EXPOSURE:
            camera.exposure_ms = 15.6 if value == 1 else None
            return value in (1, 3)
        if setting == EXPOSURE:
            if camera.exposure_ms is not None:
                camera.exposure_ms = min(max(value, 3), 2047) / 10
            return camera.exposure_ms is not None
        if setting in (WIDTH, HEIGHT):
            self.sides[setting] = value
            if len(self.sides) == 2:
                self.size_px = self.sides.pop(WIDTH), self.sides.pop(HEIGHT)
        elif setting == FOURCC:
            formats = [value.to_bytes(4, "little").decode(), *self.ORDER]
        elif setting == FPS:
            rate_hz = value
        camera.choose(formats, self.size_px, rate_hz)
        return True

    def get(self, setting):
        if setting == cv2.CAP_PROP_POS_MSEC:
            return 1000 * (self.camera.taken_s.get(self.camera.grabbed, 0) - self.camera.stamp_zero_s)
        return self.camera.exposure_ms * 10 if setting == EXPOSURE else super().get(setting)

    def grab(self):
        grabbed = super().grab()
        if self.camera.queued_s:
            self.camera.pass_time(self.camera.queued_s)
        return grabbed


class DirectShowCapture(Capture):
    """`retrieve` waits. All captures share one device, and each starts COM on the thread that makes it."""

    driver = drivers.DirectShow
    ORDER = ("YUYV", "GREY", "MJPG")

    @staticmethod
    def install(camera, monkeypatch):
        camera.device_runs, camera.com_threads = False, []

    def start(self):
        self.camera.com_threads.append(threading.get_ident())
        self.rate_hz, self.sides = UNKNOWN, {}
        if not self.camera.device_runs:
            self.camera.choose(self.ORDER, (640, 480), 30)
        self.camera.device_runs = True
        return True

    def change(self, setting, value):
        camera, formats, size_px = self.camera, self.ORDER, self.camera.size_px
        if setting == AUTO_EXPOSURE:
            camera.exposure_ms = None if value == 1 else 15.625
            return True
        if setting == EXPOSURE:
            if known := -11 <= value <= -2:
                camera.exposure_ms = 1000 * 2.0 ** int(value)
            return known
        if setting in (WIDTH, HEIGHT):
            self.sides[setting] = value
            if len(self.sides) < 2:
                return True
            size_px = self.sides.pop(WIDTH), self.sides.pop(HEIGHT)
        elif setting == FOURCC:
            formats = [value.to_bytes(4, "little").decode(), *self.ORDER]
        elif setting == FPS:
            self.rate_hz = value
        camera.starts += 1
        camera.choose(formats, size_px, 30 if self.rate_hz == UNKNOWN else self.rate_hz)
        return True

    def get(self, setting):
        return self.rate_hz if setting == FPS else super().get(setting)

    def grab(self):
        return self.camera.plugged and self.camera.device_runs

    def retrieve(self):
        if not self.camera.wait_for_picture():
            return False, np.full((64, 96, 3), 205, np.uint8)
        return True, self.camera.picture(self.camera.grabbed)

    def release(self):
        if self.opened:
            self.camera.device_runs = False
            if threading.get_ident() in self.camera.com_threads:
                self.camera.com_threads.remove(threading.get_ident())
        super().release()


class AVFoundationCapture(Capture):
    """`grab` waits. Opening fails until the user allows it. It has no formats or exposure, and runs at its top rate."""

    driver = drivers.AVFoundation
    NOT_DECIDED, DENIED, ALLOWED = 0, 2, 3

    @classmethod
    def install(cls, camera, monkeypatch):
        camera.permission, camera.questions = cls.ALLOWED, []
        device = SimpleNamespace(authorizationStatusForMediaType_=lambda kind: {"vide": camera.permission}[kind])
        monkeypatch.setitem(
            sys.modules, "AVFoundation", SimpleNamespace(AVCaptureDevice=device, AVMediaTypeVideo="vide")
        )

    def start(self):
        if self.camera.permission == self.NOT_DECIDED:
            self.camera.questions.append(threading.current_thread())
        self.sides = {}
        self.camera.choose(["MJPG", "GREY"], (480, 360), 1000)
        return self.camera.permission == self.ALLOWED

    def change(self, setting, value):
        if setting in (WIDTH, HEIGHT):
            self.sides[setting] = value
            if len(self.sides) == 2:
                self.camera.choose([self.camera.format], (self.sides.pop(WIDTH), self.sides.pop(HEIGHT)), 1000)
        return setting in (WIDTH, HEIGHT, FPS)


SYSTEMS = {"v4l2": V4L2Capture, "directshow": DirectShowCapture, "avfoundation": AVFoundationCapture}


def wait_until(condition):
    deadline_s = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.002)
