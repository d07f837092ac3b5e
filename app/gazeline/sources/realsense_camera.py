"""A live RealSense camera."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from math import dist

import pyrealsense2 as rs

from gazeline.errors import GazelineError
from gazeline.sources.clock import captured_s, now_s
from gazeline.sources.frame import Frame
from gazeline.sources.realsense_context import with_context
from gazeline.sources.realsense_frames import FrameMaker
from gazeline.sources.source import DEFAULT_RATE_HZ, DEFAULT_SIZE_PX, Source, SourceSettings
from gazeline.sources.watch import FIRST_FRAME_S, STALL_S, CameraWatch

USB2_SIZE_PX = (640, 480)
WIDEST_DEPTH_PX = 848
"""A stereo camera's nearest range grows with its width: at 1280 a D455 sees no depth within 50 cm."""

_POLL_S = 0.002


@dataclass(frozen=True)
class Mode:
    size_px: tuple[int, int]
    rate_hz: int


def choose_modes(
    colours: Sequence[Mode], depths: Sequence[Mode], size_px: tuple[int, int], rate_hz: float
) -> tuple[Mode, Mode]:
    """Colour at the nearest rate and then the nearest size; depth to match, as fine as still reaches 40 cm."""
    colour = min(colours, key=lambda mode: (abs(mode.rate_hz - rate_hz), dist(mode.size_px, size_px)))
    return colour, min(
        depths,
        key=lambda mode: (
            mode.size_px[0] > WIDEST_DEPTH_PX,
            abs(mode.rate_hz - colour.rate_hz),
            -mode.size_px[0] * mode.size_px[1],
        ),
    )


def connected() -> dict[str, rs.device]:
    """By serial number."""
    try:
        return with_context(_depth_cameras)
    except RuntimeError as error:
        raise GazelineError(f"RealSense cameras cannot be listed: {error}") from error


def _depth_cameras(context: rs.context) -> dict[str, rs.device]:
    """Some builds of the SDK list ordinary webcams too. One camera that cannot be reached does not hide the others."""
    devices, cameras, failure = context.query_devices(), {}, None
    for index in range(len(devices)):
        try:
            if _modes(device := devices[index], rs.stream.depth, rs.format.z16):
                cameras[device.get_info(rs.camera_info.serial_number)] = device
        except RuntimeError as error:
            failure = error
    if failure and not cameras:
        raise failure
    return cameras


def name_of(device: rs.device) -> str:
    return f"{device.get_info(rs.camera_info.name)} {device.get_info(rs.camera_info.serial_number)}"


class RealSenseCamera(Source):
    """The pipeline keeps only the newest frame. Frames are numbered as they are given."""

    live = True

    def __init__(self, serial: str, settings: SourceSettings) -> None:
        # With no camera, starting a pipeline would block for 15 s.
        devices = connected()
        if not devices:
            raise GazelineError("no RealSense camera is connected")
        serial = serial or next(iter(devices))
        if serial not in devices:
            raise GazelineError(f"no RealSense has the serial number {serial}; connected: {', '.join(devices)}")
        super().__init__(name_of(devices[serial]))
        self._notes: list[str] = []
        self._interrupted = False
        self._pipeline = with_context(rs.pipeline)
        self._put_back: list[tuple[rs.sensor, rs.option, float]] = []
        try:
            profile = self._pipeline.start(self._config(serial, devices[serial], settings))
            self._maker = FrameMaker(self.name, profile, settings)
            self._set_exposure(_colour_sensor(profile.get_device()), settings.exposure_ms)
        except RuntimeError as error:
            self.close()
            raise GazelineError(f"{self.name} does not start. Close other programs that use it ({error})") from error
        except GazelineError:
            self.close()
            raise

    def __iter__(self) -> Iterator[Frame]:
        while self._notes:
            self.notify(f"{self.name} {self._notes.pop(0)}")
        time_s, watch = -float("inf"), CameraWatch(self, self._expected_hz)
        try:
            for index in count():
                if (frames := self._next(STALL_S if index else FIRST_FRAME_S)) is None:
                    return
                colour = frames.get_color_frame()
                # The SDK stamps frames on the wall clock, by an estimate that can step back.
                time_s = max(captured_s(now_s(), time.time() - colour.get_timestamp() / 1000), time_s + _POLL_S)
                watch.see(frame := self._maker.make(frames, index, time_s), colour.get_frame_number())
                yield frame
        except RuntimeError as error:
            raise GazelineError(f"{self.name} has failed: {error}") from error

    def interrupt(self) -> None:
        self._interrupted = True

    def close(self) -> None:
        self.interrupt()
        self._put_options_back()
        with suppress(RuntimeError):  # unplugged, or not running
            self._pipeline.stop()

    def _config(self, serial: str, device: rs.device, settings: SourceSettings) -> rs.config:
        colours = _modes(device, rs.stream.color, rs.format.bgr8)
        if not colours:
            raise GazelineError(f"{self.name} has no colour camera")
        usb = rs.camera_info.usb_type_descriptor
        usb2 = device.supports(usb) and device.get_info(usb).startswith("2")
        depths = _modes(device, rs.stream.depth, rs.format.z16)
        # A D405 takes its colour with the stereo module, which has one size and rate for all its streams.
        if one_sensor := _colour_sensor(device).is_depth_sensor():
            colours = [mode for mode in colours if mode in depths] or colours
        colour, depth = choose_modes(
            colours,
            depths,
            settings.size_px or (USB2_SIZE_PX if usb2 else DEFAULT_SIZE_PX),
            settings.rate_hz or DEFAULT_RATE_HZ,
        )
        self._expected_hz, depth = colour.rate_hz, colour if one_sensor else depth
        if settings.size_px not in (None, colour.size_px) or settings.rate_hz not in (None, colour.rate_hz):
            given = "{}×{} at {} Hz".format(*colour.size_px, colour.rate_hz)
            self._notes.append(f"has no such mode{' on USB 2' if usb2 else ''} and gives {given}")
        config = rs.config()
        config.enable_device(serial)
        config.enable_stream(rs.stream.color, *colour.size_px, rs.format.bgr8, colour.rate_hz)
        config.enable_stream(rs.stream.depth, *depth.size_px, rs.format.z16, depth.rate_hz)
        return config

    def _set_exposure(self, sensor: rs.sensor, exposure_ms: float | None) -> None:
        try:
            if exposure_ms:
                self._change(sensor, rs.option.enable_auto_exposure, 0)
                # Colour sensors count in 100 µs; where colour comes from the stereo module, as in a D405, in µs.
                exposure = round(exposure_ms * (1000 if sensor.is_depth_sensor() else 10))
                self._change(sensor, rs.option.exposure, exposure)
            elif sensor.supports(rs.option.auto_exposure_priority):  # or a dim room lowers the frame rate
                self._change(sensor, rs.option.auto_exposure_priority, 0)
        except RuntimeError as error:
            self._notes.append(f"does not let its exposure be set: {error}")
            self._put_options_back()

    def _change(self, sensor: rs.sensor, option: rs.option, value: float) -> None:
        before = sensor.get_option(option)
        sensor.set_option(option, value)
        self._put_back.append((sensor, option, before))

    def _put_options_back(self) -> None:
        """A camera keeps them for the next program."""
        while self._put_back:
            sensor, option, value = self._put_back.pop()
            with suppress(RuntimeError):  # unplugged
                sensor.set_option(option, value)

    def _next(self, patience_s: float) -> rs.composite_frame | None:
        # The SDK's own waits try to restart an unplugged camera, and cannot be interrupted meanwhile.
        deadline_s = now_s() + patience_s
        while not self._interrupted:
            frames = self._pipeline.poll_for_frames()
            if frames and self._maker.is_new(frames):
                return frames
            if now_s() > deadline_s:
                raise GazelineError(f"{self.name} gives no pictures. It may have been unplugged, or have a poor cable")
            time.sleep(_POLL_S)
        return None


def _modes(device: rs.device, stream: rs.stream, layout: rs.format) -> list[Mode]:
    videos = [
        profile.as_video_stream_profile()
        for sensor in device.query_sensors()
        for profile in sensor.get_stream_profiles()
        if (profile.stream_type(), profile.format()) == (stream, layout)
    ]
    return [Mode((video.width(), video.height()), video.fps()) for video in videos]


def _colour_sensor(device: rs.device) -> rs.sensor:
    return next(
        sensor
        for sensor in device.query_sensors()
        if any(profile.stream_type() == rs.stream.color for profile in sensor.get_stream_profiles())
    )
