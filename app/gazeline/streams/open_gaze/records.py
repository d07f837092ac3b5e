"""The user's row of each frame as the fields of a REC line. What is unknown is 0, with its valid flag at 0."""

from collections import deque
from typing import TYPE_CHECKING

from gazeline.gaze.lids import SHUT_OPENNESS
from gazeline.recording.timeline import Timeline
from gazeline.sample import GazeSample
from gazeline.streams.open_gaze.fixations import FixationFollower
from gazeline.streams.open_gaze.protocol import Fields
from gazeline.streams.user import without_onlookers

if TYPE_CHECKING:
    from gazeline.tracker import Tracked

TICKS_PER_S = 10**9

FIELDS = {
    switch: tuple(names.split())
    for switch, names in {
        "COUNTER": "CNT",
        "TIME": "TIME",
        "TIME_TICK": "TIME_TICK",
        "POG_FIX": "FPOGX FPOGY FPOGS FPOGD FPOGID FPOGV",
        "POG_LEFT": "LPOGX LPOGY LPOGV",
        "POG_RIGHT": "RPOGX RPOGY RPOGV",
        "POG_BEST": "BPOGX BPOGY BPOGV",
        "PUPIL_LEFT": "LPCX LPCY LPD LPS LPV",
        "PUPIL_RIGHT": "RPCX RPCY RPD RPS RPV",
        "EYE_LEFT": "LEYEX LEYEY LEYEZ LPUPILD LPUPILV",
        "EYE_RIGHT": "REYEX REYEY REYEZ RPUPILD RPUPILV",
        "CURSOR": "CX CY CS",
        "BLINK": "BKID BKDUR BKPMIN",
        "PUPILMM": "LPMM LPMMV RPMM RPMMV",
        "DIAL": "DIAL DIALV",
        "GSR": "GSR GSRV",
        "HR": "HR HRV",
        "HR_PULSE": "HRP",
        "USER_DATA": "USER",
    }.items()
}
"""What each ENABLE_SEND_ switch adds to a record."""

_UNKNOWN: Fields = {
    name: 0 if name.endswith(("V", "ID")) or name == "CS" else 0.0 for names in FIELDS.values() for name in names
}


class Records:
    """Give it every frame, in order."""

    def __init__(self) -> None:
        self._count = 0
        self._timeline = Timeline()
        self._fixations = FixationFollower()
        self._blinks = _Blinks()

    def of(self, tracked: Tracked, captured_s: float) -> Fields:
        tracked = without_onlookers(tracked)
        sample = tracked.samples[0]
        time_s = self._timeline.place(captured_s if sample.time_s is None else sample.time_s)
        self._count += 1
        return {
            **_UNKNOWN,
            "CNT": self._count,
            "TIME": float(time_s),
            "TIME_TICK": round(captured_s * TICKS_PER_S),
            **self._points(sample, time_s),
            **self._blinks.add(time_s, sample.status == "blink"),
            **_eye_places(tracked),
        }

    def _points(self, sample: GazeSample, time_s: float) -> Fields:
        width_px, height_px = sample.screen_width_px, sample.screen_height_px
        if not width_px or not height_px:
            return {}
        fields: dict[str, int | float] = {}
        if sample.status == "ok" and sample.screen_x_px is not None and sample.screen_y_px is not None:
            x, y = sample.screen_x_px / width_px, sample.screen_y_px / height_px
            # The two eyes are calibrated as one, so each open eye has the same point.
            for eye, openness in (("B", None), ("L", sample.left_openness), ("R", sample.right_openness)):
                if openness is None or openness >= SHUT_OPENNESS:
                    fields |= {f"{eye}POGX": x, f"{eye}POGY": y, f"{eye}POGV": 1}
            point = complex(sample.screen_x_px, sample.screen_y_px) / width_px
            fields["FPOGV"] = self._fixations.add(time_s, point).is_fixation
        # PsychoPy takes this point for the gaze whatever its flag says, so it follows a saccade and outlasts a blink.
        if rest := self._fixations.recent(time_s):
            fields |= {"FPOGX": rest.centre.real, "FPOGY": rest.centre.imag * width_px / height_px}
        if fixation := self._fixations.fixation:
            duration_s = fixation.end_s - fixation.start_s
            fields |= {"FPOGS": fixation.start_s, "FPOGD": duration_s, "FPOGID": self._fixations.count}
        return fields


class _Blinks:
    def __init__(self) -> None:
        self._count = 0
        self._starts_s: deque[float] = deque()
        self._shut_since_s: float | None = None
        self._last_duration_s = 0.0

    def add(self, time_s: float, shut: bool) -> Fields:
        if shut and self._shut_since_s is None:
            self._count, self._shut_since_s = self._count + 1, time_s
            self._starts_s.append(time_s)
        elif not shut and self._shut_since_s is not None:
            self._last_duration_s, self._shut_since_s = time_s - self._shut_since_s, None
        while self._starts_s and self._starts_s[0] < time_s - 60:
            self._starts_s.popleft()
        return {"BKID": self._count if shut else 0, "BKDUR": self._last_duration_s, "BKPMIN": len(self._starts_s)}


def _eye_places(tracked: Tracked) -> Fields:
    """In metres from the camera: to the user's right, up and back. Their flag also vouches for a pupil, so stays 0."""
    if not tracked.faces:
        return {}
    eyes_m = (tracked.faces[0].observation.eyes_mm * (-0.001, -0.001, 0.001)).tolist()
    return {
        f"{eye}EYE{axis}": value
        for eye, place_m in zip("RL", eyes_m, strict=True)
        for axis, value in zip("XYZ", place_m, strict=True)
    }
