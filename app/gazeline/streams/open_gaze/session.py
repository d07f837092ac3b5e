"""One client's commands and their answers, with no socket."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from gazeline.streams.open_gaze.calibration import (
    DEFAULT_POINTS,
    CalibrationJob,
    CalibrationRequest,
    CalibrationResult,
    Calibrator,
    Point,
)
from gazeline.streams.open_gaze.protocol import Command, Fields, attributes, element
from gazeline.streams.open_gaze.records import FIELDS, TICKS_PER_S
from gazeline.streams.server import plain_text

MAX_POINTS = 50
MAX_STEP_S = 30.0
MAX_USER_CHARACTERS = 1000
NO_USER_DATA = "0"

_FACTS: dict[str, Fields] = {
    "API_ID": {"VALUE": "2.0"},
    "PRODUCT_ID": {"VALUE": "Gazeline"},
    "COMPANY_ID": {"VALUE": "Gazeline"},
    "SERIAL_ID": {"VALUE": 0},
    "TIME_TICK_FREQUENCY": {"FREQ": TICKS_PER_S},
}
_SWITCHES = {f"ENABLE_SEND_{name}" for name in ("DATA", *FIELDS)} | {"TRACKER_DISPLAY"}


class UserData:
    """The USER field. A value stays until the next is set, or for as many records as its DUR says."""

    def __init__(self) -> None:
        self.value = NO_USER_DATA
        self._records_left = 0
        self._unsent: deque[str] = deque(maxlen=100)

    def set(self, value: str, records: int) -> None:
        self.value, self._records_left = value[:MAX_USER_CHARACTERS], records
        if value != NO_USER_DATA:
            self._unsent.append(self.value)

    def for_next_record(self) -> str:
        """Values set between two frames are all in it, so that a client's own log misses none."""
        text = " | ".join(self._unsent)[-MAX_USER_CHARACTERS:] or self.value
        self._unsent.clear()
        self._records_left -= 1
        if self._records_left == 0:
            self.value = NO_USER_DATA
        return text


@dataclass
class Shared:
    """What all of a server's clients have in common."""

    on_marker: Callable[[str], None]
    calibrator: Calibrator | None = None
    screen_size_px: tuple[int, int] | None = None
    camera_size_px: tuple[int, int] | None = None
    user_data: UserData = field(default_factory=UserData)
    job: CalibrationJob | None = None
    result: CalibrationResult = field(default_factory=CalibrationResult)


class Session:
    def __init__(self, shared: Shared, send: Callable[[str], None], soon: Callable[..., None]) -> None:
        """`soon` calls a function with its arguments on the thread that calls `handle`."""
        self._shared, self._send, self._soon = shared, send, soon
        self._on: set[str] = set()
        self._request = CalibrationRequest()
        self._job: CalibrationJob | None = None
        self._targets: list[Point] = []
        self._calibrations = 0

    @property
    def wants_data(self) -> bool:
        return "ENABLE_SEND_DATA" in self._on

    def record(self, fields: Fields) -> str:
        wanted = (name for switch, names in FIELDS.items() if f"ENABLE_SEND_{switch}" in self._on for name in names)
        return element("REC", attributes({name: fields[name] for name in wanted}))

    def handle(self, command: Command) -> None:
        try:
            if command.verb == "SET":
                self._set(command)
            self._say("ACK", command.id, self._get(command.id))
        except KeyError, ValueError:
            self._say("NACK", command.id, {})
            return
        # Clients look for a calibration's news only after its ACK. They also repeat a command when in doubt.
        if command.verb == "SET" and command.id == "CALIBRATE_START" and self._starting:
            self._start_calibration()

    def close(self) -> None:
        self._cancel_calibration()

    def _set(self, command: Command) -> None:
        """KeyError or ValueError, with nothing changed, for what is not understood."""
        values, request = command.values, self._request
        match command.id:
            case name if name in _SWITCHES:
                self._on = self._on | {name} if _state(command) else self._on - {name}
            case "USER_DATA":
                label = plain_text(values["VALUE"]) or NO_USER_DATA
                self._shared.user_data.set(label, int(_number(values.get("DUR", "0"), 0, 1e9)))
                if label != NO_USER_DATA:
                    self._shared.on_marker(label)
            case "SCREEN_SIZE":
                width_px, height_px = (round(_number(values[name], 1, 1e5)) for name in ("WIDTH", "HEIGHT"))
                self._request = replace(request, screen_size_px=(width_px, height_px))
            case "CALIBRATE_DELAY":
                self._request = replace(request, delay_s=_number(values["VALUE"], 0, MAX_STEP_S))
            case "CALIBRATE_TIMEOUT":
                self._request = replace(request, duration_s=_number(values["VALUE"], 0, MAX_STEP_S))
            case "CALIBRATE_CLEAR":
                self._request = replace(request, points=())
            case "CALIBRATE_RESET":
                self._request = replace(request, points=DEFAULT_POINTS)
            case "CALIBRATE_ADDPOINT" if len(request.points) < MAX_POINTS:
                point = _number(values["X"], 0, 1), _number(values["Y"], 0, 1)
                self._request = replace(request, points=(*request.points, point))
            case "CALIBRATE_SHOW":
                self._request = replace(request, shown=_state(command))
                if request.shown and not self._request.shown:
                    self._cancel_calibration()
            case "CALIBRATE_START":
                if not _state(command):
                    self._cancel_calibration()
                elif not self._job:
                    self._job = self._new_job()
            case _:
                raise KeyError(command.id)

    def _get(self, name: str) -> Fields:
        request, shared = self._request, self._shared
        match name:
            case _ if name in _SWITCHES:
                return {"STATE": name in self._on}
            case "USER_DATA":
                return {"VALUE": shared.user_data.value}
            case "SCREEN_SIZE":
                width_px, height_px = request.screen_size_px or shared.screen_size_px or (0, 0)
                return {"X": 0, "Y": 0, "WIDTH": width_px, "HEIGHT": height_px}
            case "CAMERA_SIZE":
                width_px, height_px = shared.camera_size_px or (0, 0)
                return {"WIDTH": width_px, "HEIGHT": height_px}
            case "CALIBRATE_DELAY":
                return {"VALUE": request.delay_s}
            case "CALIBRATE_TIMEOUT":
                return {"VALUE": request.duration_s}
            case "CALIBRATE_CLEAR" | "CALIBRATE_RESET":
                return {"PTS": len(request.points)}
            case "CALIBRATE_ADDPOINT":
                fields: dict[str, int | float] = {"PTS": len(request.points)}
                for number, (x, y) in enumerate(request.points, 1):
                    fields |= {f"X{number}": x, f"Y{number}": y}
                return fields
            case "CALIBRATE_SHOW":
                return {"STATE": request.shown}
            case "CALIBRATE_START":
                return {"STATE": self._job is not None}
            case "CALIBRATE_RESULT_SUMMARY":
                return shared.result.summary
        return _FACTS[name]

    def _say(self, tag: str, name: str, fields: Fields) -> None:
        # PsychoPy splits a line at every space and equals sign, even in quotes. It never asks for user data.
        one_word = "ENABLE_SEND_USER_DATA" not in self._on
        self._send(element(tag, attributes({"ID": name, **fields}, one_word)))

    @property
    def _starting(self) -> bool:
        return self._job is not None and self._job is not self._shared.job

    def _new_job(self) -> CalibrationJob:
        job = CalibrationJob(
            self._request,
            show_target=lambda point: self._soon(self._show_target, job, point),
            finish=lambda result: self._soon(self._finish, job, result),
        )
        self._targets = []
        return job

    def _start_calibration(self) -> None:
        job, shared = self._job, self._shared
        assert job
        if shared.calibrator and not shared.job and job.request.points:
            shared.job = job
            shared.calibrator.start(job)
        else:
            self._finish(job, None)

    def _cancel_calibration(self) -> None:
        if self._job and self._shared.calibrator:
            self._shared.calibrator.cancel(self._job)
            self._shared.job = self._job = None

    def _show_target(self, job: CalibrationJob, point: Point) -> None:
        if job is self._job:
            self._tell_of_target("CALIB_RESULT_PT", len(self._targets))
            self._targets.append(point)
            self._tell_of_target("CALIB_START_PT", len(self._targets))

    def _tell_of_target(self, name: str, number: int) -> None:
        if 1 <= number <= len(self._targets):
            x, y = self._targets[number - 1]
            self._say("CAL", name, {"PT": number, "CALX": x, "CALY": y})

    def _finish(self, job: CalibrationJob, result: CalibrationResult | None) -> None:
        if job is not self._job:
            return
        self._tell_of_target("CALIB_RESULT_PT", len(self._targets))
        if self._calibrations and not job.request.shown:
            # From its second calibration on, Gazepoint's server announces one target too many, and PyGaze waits for it.
            self._tell_of_target("CALIB_START_PT", 1)
        result = result or CalibrationResult(tuple((point, None) for point in job.request.points))
        if self._shared.job in (job, None):
            self._shared.job, self._shared.result = None, result
        self._job, self._calibrations = None, self._calibrations + 1
        self._say("CAL", "CALIB_RESULT", result.fields)


def _state(command: Command) -> bool:
    # Some clients write VALUE where the rest write STATE.
    text = command.values["STATE" if "STATE" in command.values else "VALUE"]
    return {"0": False, "1": True, "false": False, "true": True}[text.strip().lower()]


def _number(text: str, least: float, most: float) -> float:
    """A decimal comma is taken too: some clients write numbers as their user's language does."""
    number = float(text.replace(",", "."))
    if not least <= number <= most:
        raise ValueError(text)
    return number
