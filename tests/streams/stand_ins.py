"""Results that need no neural network, and clients that speak as real ones do."""

import socket
import threading
import time
import xml.etree.ElementTree as xml
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np

from gazeline.sample import GazeSample
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracked, TrackedFace

PATIENCE_S = 30
IMAGE = np.zeros((48, 64, 3), np.uint8)
SEATED = {
    "origin_x_mm": 20.0,
    "origin_y_mm": -30.0,
    "origin_z_mm": 600.0,
    "head_yaw_deg": 10.0,
    "head_pitch_deg": -4.0,
    "head_roll_deg": 3.0,
    "left_openness": 1.0,
    "right_openness": 1.0,
    "screen_width_px": 1920,
    "screen_height_px": 1080,
}


def result(index, point_px=(480, 810), status="ok", **columns):
    """A frame of a 30 Hz clip."""
    frame = Frame.from_image(IMAGE, index / 30, index=index)
    if status == "no_face":
        return Tracked(frame, ())
    if status != "blink":
        columns = {"yaw_deg": 30.0, "pitch_deg": -14.0, **columns}
        columns |= {"screen_x_px": float(point_px[0]), "screen_y_px": float(point_px[1])} if point_px else {}
    sample = GazeSample(frame=index, time_s=frame.time_s, status=status, **{"face_id": 0, **SEATED, **columns})
    eyes_mm = np.array([[-11.5, -30, 600], [51.5, -30, 600]])
    return Tracked(frame, (TrackedFace(SimpleNamespace(eyes_mm=eyes_mm), None, sample),))


@contextmanager
def playing(sink, make=result):
    """Write `make(index)` to a sink thirty times a second."""
    stop = threading.Event()

    def play():
        index = 0
        while not stop.wait(1 / 30):
            sink.write(make(index := index + 1))

    thread = threading.Thread(target=play)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def until(condition):
    deadline_s = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline_s
        time.sleep(0.005)


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def connect_to(port):
    return socket.create_connection(("127.0.0.1", port), PATIENCE_S)


def read_to_end(connection):
    received = b""
    try:
        while data := connection.recv(2**16):
            received += data
    except ConnectionResetError:
        pass
    return received


class OpenGazeClient:
    """Writes as PyGaze does, with no escaping, and reads each line as XML."""

    def __init__(self, port):
        self.socket = connect_to(port)
        self._lines = self.socket.makefile("rb")

    def send(self, verb, name, **values):
        written = "".join(f'{key}="{value}" ' for key, value in values.items())
        self.socket.sendall(f'<{verb} ID="{name}" {written}/>\r\n'.encode())

    def next(self, tag=None, name=None):
        """The fields of the next such line, with its tag under `tag`."""
        while True:
            line = self._lines.readline()
            assert line.endswith(b" />\r\n")
            element = xml.fromstring(line)
            if tag in (None, element.tag) and name in (None, element.get("ID")):
                return {"tag": element.tag, **element.attrib}

    def set(self, name, **values):
        self.send("SET", name, **values)
        return self.next(name=name)

    def get(self, name):
        self.send("GET", name)
        return self.next(name=name)

    def enable(self, *names):
        for name in names:
            assert self.set(f"ENABLE_SEND_{name}", STATE=1) == {"tag": "ACK", "ID": f"ENABLE_SEND_{name}", "STATE": "1"}

    def close(self):
        self._lines.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def as_psychopy_reads(line):
    """It splits at spaces and equals signs, with no regard for quotes."""
    tag, *words = line[1 : line.index("/>")].split()
    return {"tag": tag} | {key: value.strip('"') for key, value in (word.split("=") for word in words)}
