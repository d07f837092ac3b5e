"""Runs a command of `gazeline` in this process until it has tracked enough, and prints what it cost as JSON.

    python _command.py FRAMES shown|hidden COMMAND ARGUMENTS

Run as a script, it also measures `track` of another release, so it imports nothing from the benchmarks.
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

WARM_UP_FRAMES = 24


def memory_mb(field: str = "VmHWM") -> float:
    """Linux only. The peak resident size, or with VmRSS the present one."""
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(field))
    return int(line.split()[1]) / 1024


def watch_window(figures: dict[str, Any], hidden: bool) -> None:
    from gazeline.live.live import Live
    from gazeline.pointer.shared_mouse import SharedMouse
    from gazeline.ui.status_line import StatusLine

    count_frame, take, move = StatusLine.count_frame, Live._take, SharedMouse.move
    figures |= {"paints": [], "captured_s": {}, "pointer_delays_s": []}

    def painted(line: StatusLine, latency_s: float) -> None:
        figures["paints"].append((time.time(), time.process_time(), latency_s))
        count_frame(line, latency_s)
        if hidden:
            line.window().hide()

    def taken(live: Live, frame: Any, faces: Any, captured_s: float) -> None:
        figures["captured_s"][frame.index] = captured_s
        take(live, frame, faces, captured_s)

    def moved(mouse: SharedMouse, point_px: Any) -> None:
        captured_s = next(reversed(figures["captured_s"].values()))
        move(mouse, point_px)
        figures["pointer_delays_s"].append(time.perf_counter() - captured_s)

    SharedMouse.move = moved  # type: ignore[method-assign, assignment]
    StatusLine.count_frame, Live._take = painted, taken  # type: ignore[method-assign, assignment]


def run(frames: int, hidden: bool, arguments: list[str]) -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As `main` would, before NumPy is loaded.
    from gazeline.cli.main import main
    from gazeline.tracker import Tracker

    cpu_s, figures = list[float](), dict[str, Any]()
    from_observations = Tracker.from_observations

    def counted(tracker: Tracker, frame: Any, *rest: Any, **named: Any) -> Any:
        cpu_s.append(time.process_time())
        figures.setdefault("first_frame_s", time.time())
        # By the frame's number, since a busy machine makes the window leave frames out.
        if frame.index >= WARM_UP_FRAMES + frames:
            cpu_ms = 1000 * (cpu_s[-1] - cpu_s[WARM_UP_FRAMES]) / (len(cpu_s) - 1 - WARM_UP_FRAMES)
            print(json.dumps(figures | {"cpu_ms": cpu_ms, "memory_mb": memory_mb()}), flush=True)
            os._exit(0)
        return from_observations(tracker, frame, *rest, **named)

    Tracker.from_observations = counted  # type: ignore[method-assign, assignment]
    if arguments[0] == "window":
        watch_window(figures, hidden)
    main(arguments)


if __name__ == "__main__":
    run(int(sys.argv[1]), sys.argv[2] == "hidden", sys.argv[3:])
