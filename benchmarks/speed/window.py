"""The real window against `gazeline track` on one video: CPU time a frame, latency, launch time and memory.

    xvfb-run -a -s "-screen 0 1920x1080x24" python -m benchmarks speed window VIDEO [--json] [gazeline's options]

Each runs in a process of its own, through the command line's own entry point, with empty settings. The window
plays at the video's rate; `track` runs as fast as it can. The display server's own time is not counted.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles
from typing import Any

WARM_UP_FRAMES = 25


def memory_mb(field: str = "VmHWM") -> float:
    """Linux only. The peak resident size, or with VmRSS the present one."""
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(field))
    return int(line.split()[1]) / 1024


def measure_here(command: str, frames: int, arguments: list[str]) -> None:
    """Run a command in this process until it has tracked enough, and print what it cost."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As `main` would, before NumPy is loaded.
    from gazeline.cli.main import main
    from gazeline.tracker import Tracker

    cpu_s, paints = list[float](), list[tuple[float, float, float]]()
    from_observations = Tracker.from_observations

    def finish() -> None:
        figures = {"cpu_ms": 1000 * (cpu_s[-1] - cpu_s[WARM_UP_FRAMES]) / (len(cpu_s) - 1 - WARM_UP_FRAMES)}
        figures["memory_mb"] = memory_mb()
        if steady := paints[WARM_UP_FRAMES:]:
            latencies_ms = [1000 * latency_s for _, _, latency_s in steady]
            figures |= {
                "first_paint_s": paints[0][0],
                "launch_cpu_s": paints[0][1],
                "painted_hz": (len(steady) - 1) / (steady[-1][0] - steady[0][0]),
                "latency_ms": median(latencies_ms),
                "latency_95_ms": quantiles(latencies_ms, n=20)[-1],
            }
        print(json.dumps(figures), flush=True)
        os._exit(0)

    def counted(tracker: Tracker, frame: Any, *rest: Any) -> Any:
        cpu_s.append(time.process_time())
        # By the frame's number, since a busy machine makes the window leave frames out.
        if frame.index >= WARM_UP_FRAMES + frames and (command == "track" or len(paints) > WARM_UP_FRAMES + 1):
            finish()
        return from_observations(tracker, frame, *rest)

    Tracker.from_observations = counted  # type: ignore[method-assign, assignment]
    if command == "window":
        from gazeline.ui.status_line import StatusLine

        count_frame = StatusLine.count_frame

        def painted(line: StatusLine, latency_s: float) -> None:
            paints.append((time.time(), time.process_time(), latency_s))
            count_frame(line, latency_s)

        StatusLine.count_frame = painted  # type: ignore[method-assign, assignment]
    main([command, *arguments])


def measure(command: str, frames: int, arguments: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as home:
        output = ["-o", str(Path(home, "gaze.csv"))] if command == "track" else []
        line = [sys.executable, __file__, "--here", command, "--frames", str(frames), *arguments, *output]
        launched_s = time.time()
        environment = os.environ | {"GAZELINE_HOME": home}
        run = subprocess.run(line, env=environment, capture_output=True, text=True, timeout=120 + frames / 10)
    if not run.stdout:
        sys.exit(f"{command} gave fewer than {WARM_UP_FRAMES + frames + 1} frames\n{run.stderr}")
    figures = json.loads(run.stdout)
    if "first_paint_s" in figures:
        figures["launch_s"] = figures.pop("first_paint_s") - launched_s
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--frames", type=int, default=250, help="how many to time, after the warm-up")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--here", help=argparse.SUPPRESS)
    given, arguments = parser.parse_known_args()
    if given.here:
        measure_here(given.here, given.frames, arguments)
    # `track` goes first: it ends on a video that is too short, where the window would wait for ever.
    track, window = (measure(command, given.frames, arguments) for command in ("track", "window"))
    if given.json:
        print(json.dumps({"track": track, "window": window}))
        return
    ratio = window["cpu_ms"] / track["cpu_ms"]
    print(f"CPU a frame    window {window['cpu_ms']:.1f} ms, track {track['cpu_ms']:.1f} ms: {ratio:.2f} times")
    print(f"painted        {window['painted_hz']:.1f} frames a second")
    print(f"latency        median {window['latency_ms']:.1f} ms, 95% under {window['latency_95_ms']:.1f} ms")
    print(f"first overlay  {window['launch_s']:.2f} s after launch ({window['launch_cpu_s']:.2f} s of CPU)")
    print(f"peak memory    window {window['memory_mb']:.0f} MB, track {track['memory_mb']:.0f} MB")


if __name__ == "__main__":
    main()
