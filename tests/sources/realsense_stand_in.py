"""Stand-ins for RealSense cameras. Their pictures come from a recording, through the real SDK.

Refusals and options follow librealsense's source (`d400-factory.cpp`, `d400-color.cpp`, `mf-backend.cpp`). The lists of
modes are in each camera's firmware, not in that source: they were put together from users' listings, the SDK's
default modes and memory of the data sheet, and have not been read from a device.
"""

import threading
from types import SimpleNamespace

import pyrealsense2 as rs

from gazeline.sources import realsense_context


def modes(rates_by_size):
    return [(*size, rate) for size, rates in rates_by_size.items() for rate in rates]


def usb3(slowest, sizes):
    return {size: [slowest, 15, 30, 60, 90] for size in sizes}


SMALL = (848, 480), (640, 480), (640, 360), (480, 270), (424, 240)
D405_USB3 = {(1280, 720): [5, 15, 30]} | usb3(5, SMALL)
D405_USB2 = {(1280, 720): [5], (848, 480): [5, 10], (640, 480): [5, 15, 30], (480, 270): [5, 15, 30, 60]}
CAMERAS = {
    # Colour, then depth.
    ("D405", "3.2"): (D405_USB3, D405_USB3),
    ("D405", "2.1"): (D405_USB2 | {(424, 240): [5, 15, 30, 60]}, D405_USB2 | {(640, 360): [30]}),
    ("D435", "3.2"): (
        {(1920, 1080): [6, 15, 30], (1280, 720): [6, 15, 30]}
        | {size: [6, 15, 30, 60] for size in [(960, 540), (848, 480), (640, 480), (640, 360), (424, 240)]},
        {(1280, 720): [6, 15, 30], (848, 100): [100, 300], (256, 144): [90, 300]} | usb3(6, SMALL),
    ),
    ("D435", "2.1"): (
        {(1920, 1080): [8], (1280, 720): [6, 10, 15], (640, 480): [6, 15, 30], (424, 240): [6, 15, 30, 60]},
        {(1280, 720): [6], (848, 480): [6, 8, 10], (640, 480): [6, 15, 30], (480, 270): [6, 15, 30, 60]},
    ),
    ("D455", "3.2"): (
        {(1280, 800): [5, 10, 15, 30], (1280, 720): [5, 10, 15, 30], (848, 480): [5, 15, 30, 60]}
        | {(640, 480): [5, 15, 30, 60]}
        | usb3(5, SMALL[2:]),
        {(1280, 720): [5, 15, 30], (848, 100): [100], (256, 144): [90]} | usb3(5, SMALL),
    ),
    ("D455", "2.1"): (
        {(1280, 800): [8], (1280, 720): [5, 10, 15], (640, 480): [5, 15, 30], (424, 240): [5, 15, 30, 60]},
        {(1280, 720): [5], (848, 480): [5, 10], (640, 480): [5, 15, 30], (480, 270): [5, 15, 30, 60]},
    ),
}
LAYOUTS = {rs.stream.color: rs.format.bgr8, rs.stream.depth: rs.format.z16}


class Sensor:
    def __init__(self, streams):
        self.streams = streams
        self.options = {rs.option.enable_auto_exposure: 1, rs.option.exposure: 156}
        if not self.is_depth_sensor():
            self.options[rs.option.auto_exposure_priority] = 1

    def is_depth_sensor(self):
        return rs.stream.depth in self.streams

    def get_stream_profiles(self):
        return [_profile(stream, *mode) for stream, offered in self.streams.items() for mode in offered]

    def supports(self, option):
        return option in self.options

    def get_option(self, option):
        return self.options[option]

    def set_option(self, option, value):
        if option == rs.option.exposure:
            if not 1 <= value <= (165_000 if self.is_depth_sensor() else 10_000):
                raise RuntimeError('out of range value for argument "value"')
            self.options[rs.option.enable_auto_exposure] = 0
        self.options[option] = value


def _profile(stream, width, height, rate):
    video = SimpleNamespace(width=lambda: width, height=lambda: height, fps=lambda: rate)
    return SimpleNamespace(
        stream_type=lambda: stream, format=lambda: LAYOUTS[stream], as_video_stream_profile=lambda: video
    )


class Device:
    def __init__(self, model, usb):
        self.model, self.usb = model, usb
        colour, depth = ({stream: modes(listed)} for stream, listed in zip(LAYOUTS, CAMERAS[model, usb], strict=True))
        self.sensors = [Sensor(depth | colour)] if model == "D405" else [Sensor(depth), Sensor(colour)]
        self.streaming = None
        """The mode of each stream."""

    def query_sensors(self):
        return self.sensors

    def supports(self, info):
        return True

    def get_info(self, info):
        known = rs.camera_info.name, rs.camera_info.serial_number, rs.camera_info.usb_type_descriptor
        return (f"Intel RealSense {self.model}", "123", self.usb)[known.index(info)]

    def start(self, wanted):
        if self.streaming:
            raise RuntimeError("Device or resource busy")
        for sensor in self.sensors:
            asked = {stream: mode for stream, mode in wanted.items() if stream in sensor.streams}
            if len(set(asked.values())) > 1 or any(mode not in sensor.streams[s] for s, mode in asked.items()):
                raise RuntimeError("Couldn't resolve requests")
        self.streaming = wanted


def plug_in(monkeypatch, devices, recording):
    """A device that is an exception cannot be reached. Returns the thread of each context made from now on."""
    real_context, real_pipeline, real_config, threads = rs.context, rs.pipeline, rs.config, []

    class Listed(list):
        def __getitem__(self, index):
            if isinstance(device := super().__getitem__(index), Exception):
                raise device
            return device

    def context():
        threads.append(threading.current_thread())
        return SimpleNamespace(query_devices=lambda: Listed(devices))

    class Config(dict):
        def enable_device(self, serial):
            assert serial == "123"

        def enable_stream(self, stream, width, height, layout, rate):
            assert layout == LAYOUTS[stream]
            self[stream] = width, height, rate

    class Pipeline:
        """The recording streams in real time, and then falls silent as if the camera were unplugged."""

        def __init__(self, given_context=None):
            self.context, self.playing = given_context or context(), None

        def start(self, wanted):
            devices[-1].start(dict(wanted))
            self.playing, config = real_pipeline(real_context()), real_config()
            config.enable_device_from_file(str(recording), False)
            return SimpleNamespace(get_stream=self.playing.start(config).get_stream, get_device=lambda: devices[-1])

        def poll_for_frames(self):
            return self.playing.poll_for_frames()

        def stop(self):
            if not self.playing:
                raise RuntimeError("stop() cannot be called before start()")
            self.playing.stop()
            self.playing = devices[-1].streaming = None

    for name, stand_in in ("context", context), ("pipeline", Pipeline), ("config", Config):
        monkeypatch.setattr(rs, name, stand_in)
    monkeypatch.setattr(realsense_context, "_jobs", realsense_context.cache(realsense_context._jobs.__wrapped__))
    return threads
