"""Lab Streaming Layer: gaze goes out, markers come in. Making either opens the network."""

import logging
import math
import socket
import time
from contextlib import suppress
from operator import attrgetter
from typing import Any

from gazeline.errors import GazelineError
from gazeline.recording.markers import Marker
from gazeline.recording.timeline import Timeline
from gazeline.sources import Source
from gazeline.sources.clock import now_s
from gazeline.tracker import Tracked

_log = logging.getLogger(__name__)

STREAM_NAME = "Gazeline"
STATUS_CODES = {"ok": 0, "unsure": 1, "blink": 2, "no_face": 3}
LINGER_S = 0.5
"""LSL drops what it has not sent when an outlet closes, and cannot say when all is sent."""

# Label (the CSV's column), eye, type, unit and coordinate system, after XDF's meta-data for gaze streams.
_COLUMN_CHANNELS = (
    ("screen_x_px", "both", "ScreenX", "pixels", "image-space"),
    ("screen_y_px", "both", "ScreenY", "pixels", "image-space"),
    ("gaze_x", "both", "DirectionX", "normalized", "camera-space"),
    ("gaze_y", "both", "DirectionY", "normalized", "camera-space"),
    ("gaze_z", "both", "DirectionZ", "normalized", "camera-space"),
    ("origin_x_mm", "both", "PositionX", "millimeters", "camera-space"),
    ("origin_y_mm", "both", "PositionY", "millimeters", "camera-space"),
    ("origin_z_mm", "both", "PositionZ", "millimeters", "camera-space"),
    ("yaw_deg", "both", "Yaw", "degrees", "camera-space"),
    ("pitch_deg", "both", "Pitch", "degrees", "camera-space"),
    ("uncertainty_deg", "both", "Uncertainty", "degrees", ""),
    ("head_yaw_deg", "both", "HeadYaw", "degrees", "camera-space"),
    ("head_pitch_deg", "both", "HeadPitch", "degrees", "camera-space"),
    ("head_roll_deg", "both", "HeadRoll", "degrees", "camera-space"),
    ("left_openness", "left", "Openness", "normalized", ""),
    ("right_openness", "right", "Openness", "normalized", ""),
    ("origin_x_px", "both", "ImageX", "pixels", "image-space"),
    ("origin_y_px", "both", "ImageY", "pixels", "image-space"),
    ("screen_width_px", "both", "ScreenWidth", "pixels", ""),
    ("screen_height_px", "both", "ScreenHeight", "pixels", ""),
    ("face_id", "both", "FaceId", "integer", ""),
    ("frame", "both", "FrameNumber", "integer", ""),
    ("time_s", "both", "Time", "seconds", ""),
)
CHANNELS = (
    *_COLUMN_CHANNELS,
    ("status", "both", "Status", "integer", ""),
    ("confidence", "both", "Confidence", "normalized", ""),
)
_column_values = attrgetter(*(channel[0] for channel in _COLUMN_CHANNELS))


class GazeOutlet:
    """A Sink that sends each row of the CSV as one sample, with NaN for what is unknown.

    A camera's samples are stamped with their capture time on LSL's clock. A file's keep their own spacing from the
    moment that the first is sent.
    """

    drops_oldest = True

    def __init__(self, source: Source | None = None, name: str = STREAM_NAME) -> None:
        self._pylsl = _import_pylsl()
        self._live = source is not None and source.live
        self._timeline = Timeline()
        self._offset_s: float | None = None
        self._outlet = self._pylsl.StreamOutlet(self._describe(name))

    def begin(self, source: Source) -> None:
        self._live, self._timeline, self._offset_s = source.live, Timeline(), None

    def wait_for_inlet(self, timeout_s: float = 10.0) -> bool:
        """Whether anyone listens by then. LSL keeps nothing for those who come later."""
        deadline_s = now_s() + timeout_s
        while not self._outlet.wait_for_consumers(0.1):  # In short waits, so that Ctrl-C works.
            if now_s() > deadline_s:
                return False
        return True

    def write(self, tracked: Tracked) -> None:
        stamp_s = self._stamp_s(tracked.frame.time_s)
        for sample in tracked.samples:
            values = [math.nan if value is None else value for value in _column_values(sample)]
            self._outlet.push_sample([*values, STATUS_CODES[sample.status], sample.status == "ok"], stamp_s)

    def close(self) -> None:
        if self._outlet is not None and self._outlet.have_consumers():
            time.sleep(LINGER_S)
        self._outlet = None

    def _stamp_s(self, time_s: float | None) -> float:
        if time_s is None:
            return self._pylsl.local_clock()
        if self._live:
            return time_s + _lsl_ahead_s(self._pylsl)
        time_s = self._timeline.place(time_s)
        if self._offset_s is None:
            self._offset_s = self._pylsl.local_clock() - time_s
        return time_s + self._offset_s

    def _describe(self, name: str) -> Any:
        # An irregular rate, as a webcam's is: given a nominal one, readers would replace the stamps by a straight line.
        info = self._pylsl.StreamInfo(
            name, "Gaze", len(CHANNELS), self._pylsl.IRREGULAR_RATE, "double64", f"{name}@{socket.gethostname()}"
        )
        channels = info.desc().append_child("channels")
        for values in CHANNELS:
            channel = channels.append_child("channel")
            for key, value in zip(("label", "eye", "type", "unit", "coordinate_system"), values, strict=True):
                if value:
                    channel.append_child_value(key, value)
        info.desc().append_child("acquisition").append_child_value("model", "Gazeline")
        codes = info.desc().append_child("status_codes")
        for status, code in STATUS_CODES.items():
            codes.append_child_value(status, str(code))
        return info


class MarkerInlet:
    """Follows the streams of type `Markers` on this computer, or the one called `name` on any, whenever they start."""

    def __init__(self, name: str | None = None) -> None:
        self._pylsl = _import_pylsl()
        self._name = name
        self._resolver = self._pylsl.ContinuousResolver("type", "Markers")
        self._inlets: dict[str, Any] = {}

    @property
    def following(self) -> bool:
        """Whether a stream had been found at the last poll."""
        return bool(self._inlets)

    def poll(self, patience_s: float = 0.0) -> list[Marker]:
        """The markers that came since the last call, at the times that they were sent, on the capture clock.

        A new stream's markers are held back for the second that it takes to compare clocks, unless there is the
        patience to wait for that.
        """
        self._connect()
        markers = []
        for key, inlet in list(self._inlets.items()):
            wait_s = patience_s if inlet.samples_available() else 0.0
            try:
                offset_s = inlet.time_correction(wait_s) - _lsl_ahead_s(self._pylsl)
                while (pulled := inlet.pull_sample(0.0))[0] is not None:
                    markers.append(Marker(pulled[1] + offset_s, " ".join(map(str, pulled[0]))))
            except self._pylsl.util.TimeoutError:
                if wait_s:
                    _log.warning("left out the markers of an LSL stream that ended before its clock could be read")
            except self._pylsl.util.LostError:
                del self._inlets[key]
            except UnicodeDecodeError:
                _log.warning("skipped an LSL marker that is not UTF-8 text")
        return markers

    def close(self) -> None:
        self._inlets.clear()
        self._resolver = None

    def _connect(self) -> None:
        for info in self._resolver.results():
            wanted = info.name() == self._name if self._name else info.hostname() == socket.gethostname()
            # An inlet finds a restarted sender again by its source id; a second one would double its markers.
            key = f"{info.name()}/{info.source_id()}" if info.source_id() else info.uid()
            if wanted and key not in self._inlets:
                self._inlets[key] = self._pylsl.StreamInlet(info)
                with suppress(self._pylsl.util.TimeoutError):
                    self._inlets[key].open_stream(0.0)


def _lsl_ahead_s(pylsl: Any) -> float:
    """LSL's clock less the capture clock: the tightest of a few readings, as a thread may be paused within one."""
    readings = [(now_s(), pylsl.local_clock(), now_s()) for _ in range(3)]
    before_s, lsl_s, after_s = min(readings, key=lambda reading: reading[2] - reading[0])
    return lsl_s - (before_s + after_s) / 2


def _import_pylsl() -> Any:
    try:
        import pylsl
    except ImportError:
        raise GazelineError('Lab Streaming Layer needs its extra: pip install "gazeline[lsl]"') from None
    except RuntimeError:
        raise GazelineError("pylsl cannot load liblsl: install it, or set PYLSL_LIB to where it is") from None
    return pylsl
