"""A command measured in a process of its own, with empty settings."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import Any

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from benchmarks.speed import _command
from gazeline.sources.clock import now_s
from gazeline.streams.address import THIS_COMPUTER

Figures = dict[str, float]

_PATIENCE_S = 30


def free_port() -> int:
    with socket.create_server((THIS_COMPUTER, 0)) as probe:
        return probe.getsockname()[1]


def measure(command: str, frames: int, arguments: list[str], python: str = sys.executable) -> Figures:
    """`track` runs as fast as it can, and `window` at the video's rate. The display server's time is not counted."""
    return _run(python, frames, "shown", [command, *arguments])[0]


def measure_hidden(frames: int, arguments: list[str]) -> Figures:
    """The window hidden, while the head moves the pointer and a client reads each server."""
    ports = free_port(), free_port()
    links = ["--pointer", "head", "--open-gaze", str(ports[0]), "--websocket", str(ports[1])]
    with ThreadPoolExecutor(2) as clients:
        program, page = clients.submit(_read_open_gaze, ports[0]), clients.submit(_read_websocket, ports[1])
        figures, captured_s = _run(sys.executable, frames, "hidden", ["window", *arguments, *links])
    program.result()
    delays_s = [came_s - captured_s[frame] for frame, came_s in page.result().items() if frame in captured_s]
    return figures | {"client_ms": 1000 * median(delays_s)}


def _run(python: str, frames: int, mode: str, arguments: list[str]) -> tuple[Figures, dict[str, float]]:
    with tempfile.TemporaryDirectory() as home:
        output = ["-o", str(Path(home, "gaze.csv"))] if arguments[0] == "track" else []
        line = [python, "-P", _command.__file__, str(frames), mode, *arguments, *output]
        launched_s, environment = time.time(), os.environ | {"GAZELINE_HOME": home}
        run = subprocess.run(line, env=environment, capture_output=True, text=True, timeout=120 + frames / 10)
    if not run.stdout:
        sys.exit(f"{arguments[0]} gave fewer than {_command.WARM_UP_FRAMES + frames + 1} frames\n{run.stderr}")
    told: dict[str, Any] = json.loads(run.stdout)
    figures = {"cpu_ms": told["cpu_ms"], "memory_mb": told["memory_mb"], "launch_s": told["first_frame_s"] - launched_s}
    if steady := told.get("paints", [])[_command.WARM_UP_FRAMES :]:
        figures["first_paint_s"] = told["paints"][0][0] - launched_s
        figures["painted_hz"] = (len(steady) - 1) / (steady[-1][0] - steady[0][0])
        figures["latency_ms"] = 1000 * median(latency_s for _, _, latency_s in steady)
    if delays_s := told.get("pointer_delays_s"):
        figures["pointer_ms"] = 1000 * median(delays_s)
    return figures, told.get("captured_s", {})


def _connected(port: int) -> socket.socket:
    deadline_s = now_s() + _PATIENCE_S
    while now_s() < deadline_s:
        with suppress(ConnectionRefusedError):
            return socket.create_connection((THIS_COMPUTER, port))
        time.sleep(0.05)
    raise TimeoutError(f"nothing serves port {port}")


def _read_open_gaze(port: int) -> None:
    with _connected(port) as line, suppress(ConnectionError):
        for name in "TIME", "POG_BEST", "DATA":
            line.sendall(f'<SET ID="ENABLE_SEND_{name}" STATE="1" />\r\n'.encode())
        while line.recv(4096):
            pass


def _read_websocket(port: int) -> dict[str, float]:
    """When each frame's row came."""
    came_s = {}
    with connect(f"ws://{THIS_COMPUTER}:{port}", sock=_connected(port)) as page, suppress(ConnectionClosed):
        for message in page:
            came_s[str(json.loads(message)["frame"])] = now_s()
    return came_s
