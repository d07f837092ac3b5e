"""A video of one monitor, beside a recording and on its clock."""

import math
import threading
from collections.abc import Callable
from contextlib import closing

import cv2
import mss
import numpy as np

from gazeline.errors import GazelineError, describe
from gazeline.recording.outputs import SCREEN_VIDEO_SUFFIX
from gazeline.recording.recording import Recording
from gazeline.recording.sidecar import ScreenVideoInfo
from gazeline.recording.video import VideoWriter
from gazeline.sources.clock import now_s

RATE_HZ = 15
LONGEST_SIDE_PX = 1920
_REST_SHARE = 0.5
"""On a slow computer pictures come less often, so that the tracker keeps its frames."""


class ScreenVideo:
    """Films, from a thread of its own, the monitor whose top left corner is nearest to `corner_px`."""

    def __init__(self, recording: Recording, corner_px: tuple[int, int], on_failure: Callable[[], object]) -> None:
        self._recording, self._corner_px, self._on_failure = recording, corner_px, on_failure
        self._failure = ""
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._work, name="gazeline-screen", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """Raises if it has failed."""
        self._closing.set()
        self._thread.join()
        if self._failure:
            raise GazelineError(f"the screen cannot be recorded, so recording stopped: {self._failure}")

    def _work(self) -> None:
        path = self._recording.path.with_suffix(SCREEN_VIDEO_SUFFIX)
        try:
            with mss.MSS() as desktop, closing(VideoWriter(path, recording=True)) as video:
                self._film(desktop, video)
        except Exception as error:  # Whatever it is, the sign must not go on saying that the screen is recorded.
            self._failure = describe(error)
            self._on_failure()

    def _film(self, desktop: mss.MSS, video: VideoWriter) -> None:
        # The first is all monitors together.
        monitor = min(desktop.monitors[1:], key=lambda each: math.dist((each["left"], each["top"]), self._corner_px))
        rest_s, first = 0.0, True
        while not self._closing.wait(rest_s):
            time_s = now_s()
            video.add(_shrunk(np.asarray(desktop.grab(monitor))), time_s)
            if first:
                self._recording.note(screen_video=ScreenVideoInfo(file=video.path.name, start_s=time_s))
            busy_s, first = now_s() - time_s, False
            rest_s = max(1 / RATE_HZ - busy_s, busy_s * _REST_SHARE)


def _shrunk(bgra: np.ndarray) -> np.ndarray:
    if (scale := LONGEST_SIDE_PX / max(bgra.shape)) < 1:
        bgra = cv2.resize(bgra, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    return cv2.cvtColor(bgra, cv2.COLOR_BGRA2BGR)
