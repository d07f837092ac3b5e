"""Each way of tracking against another release's `track`, on one clip at several sizes. Prints Markdown.

    xvfb-run -a -s "-screen 0 1920x1080x24" python -m benchmarks speed release PYTHON CLIP

PYTHON is an interpreter that has the other release. CLIP shows one face, and has at least 300 frames. Every figure is
the median of the rounds, and each round runs everything once, so that a busy moment does not fall on one side.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.speed._measuring import Figures, measure, measure_hidden
from benchmarks.speed._scenes import scene
from benchmarks.speed._stages import measure_stages
from benchmarks.speed.peers import print_table

FRAMES, SCENE_FRAMES, LONG_FRAMES = 264, 300, 1800

ROWS = [
    ("`track` at 480p, CPU ms a frame", "480p", "old 480p", "cpu_ms"),
    ("the dual model at 480p, against the eye model", "dual", "old 480p", "cpu_ms"),
    ("`track` at 720p", "720p", "old 720p", "cpu_ms"),
    ("the window at 720p, against `track`", "window", "old 720p", "cpu_ms"),
    ("the same, hidden, with the pointer and two streams", "hidden", "old 720p", "cpu_ms"),
    ("four 720p videos of a minute, clock s", "four", "old four", "clock_s"),
    ("one 1080p video of a minute, clock s", "long", "old long", "clock_s"),
    ("launch of `track` to its first frame, clock s", "720p", "old 720p", "launch_s"),
    ("peak memory of `track` at 720p, MB", "720p", "old 720p", "memory_mb"),
]


def clock(python: str, runs: list[list[Path]]) -> Figures:
    """`track` on each list of videos in turn."""
    with tempfile.TemporaryDirectory() as folder:
        start_s = time.perf_counter()
        for videos in runs:
            out = Path(folder, "many" if videos[1:] else f"{videos[0].stem}.csv")
            subprocess.run(
                [python, "-P", "-m", "gazeline", "track", *videos, "-o", out], check=True, capture_output=True
            )
        return {"clock_s": time.perf_counter() - start_s}


def plan(old: str, clip: Path, folder: Path) -> dict[str, Callable[[], Figures]]:
    short = {size: scene(clip, size, 1, SCENE_FRAMES, folder) for size in ("480p", "720p")}
    long_720p, long_1080p = (scene(clip, size, 1, LONG_FRAMES, folder) for size in ("720p", "1080p"))
    four = [folder / f"copy-{number}.mp4" for number in range(4)]
    for copy in four:
        copy.write_bytes(long_720p.read_bytes())
    cases: dict[str, Callable[[], Figures]] = {}
    for size, video in short.items():
        cases[f"old {size}"] = partial(measure, "track", FRAMES, [str(video)], old)
        cases[size] = partial(measure, "track", FRAMES, [str(video)])
    return cases | {
        "dual": lambda: {"cpu_ms": measure_stages(short["480p"], "dual", 1)["total"]},
        "window": partial(measure, "window", FRAMES, [str(short["720p"])]),
        "hidden": partial(measure_hidden, FRAMES, [str(short["720p"])]),
        "old four": partial(clock, old, [[video] for video in four]),
        "four": partial(clock, sys.executable, [four]),
        "old long": partial(clock, old, [[long_1080p]]),
        "long": partial(clock, sys.executable, [[long_1080p]]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("python")
    parser.add_argument("clip", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scenes", type=Path, help="a folder to keep the videos in between runs")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (folder := given.scenes or Path(scratch)).mkdir(parents=True, exist_ok=True)
        cases = plan(given.python, given.clip, folder)
        rounds = [{case: run() for case, run in cases.items()} for _ in range(given.rounds)]

    def figure(case: str, name: str) -> float:
        return median(each[case][name] for each in rounds)

    pairs = [(title, figure(new, name), figure(old, name)) for title, new, old, name in ROWS]
    print_table(["", "this", "the other", "ratio"], [(title, new, old, new / old) for title, new, old in pairs])
    print(f"The window paints {figure('window', 'painted_hz'):.1f} frames a second,", end=" ")
    print(
        f"{figure('window', 'latency_ms'):.1f} ms after capture, from {figure('window', 'first_paint_s'):.2f} s", end=""
    )
    print(f" after launch, in {figure('window', 'memory_mb'):.0f} MB.")
    print(f"A WebSocket client has a row {figure('hidden', 'client_ms'):.1f} ms after capture,", end=" ")
    print(f"and the pointer has moved after {figure('hidden', 'pointer_ms'):.1f} ms.")
