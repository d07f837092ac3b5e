"""Blinks and jitter in videos whose blinks are known.

    python -m benchmarks accuracy blinks VIDEOS BLINKS.csv [--model DIR]

The table has `video`, `start_s` and `end_s`, and each span is widened by 0.1 s. A blink is misread if it leaves an
`ok` row more than 8° below the video's usual gaze.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

import numpy as np

import gazeline

SLACK_S, MISREAD_DEG = 0.1, 8


def count_video(path: Path, spans_s: list[tuple[float, float]], model: str) -> tuple[Counter, list[float]]:
    """Counts of blinks and rows, and the steps between neighbouring `ok` rows away from blinks."""
    rows = list(gazeline.track(path, model=model))
    blinks = [[row for row in rows if start - SLACK_S <= row.time_s <= end + SLACK_S] for start, end in spans_s]
    near = {row.frame for blink in blinks for row in blink}
    calm = {row.frame: (row.yaw_deg, row.pitch_deg) for row in rows if row.status == "ok" and row.frame not in near}
    low_deg = np.median([pitch for _, pitch in calm.values()]) - MISREAD_DEG
    shut = {row.frame for row in rows if row.status == "blink"}
    counts = Counter(
        blinks=len(blinks),
        found=sum(any(row.frame in shut for row in blink) for blink in blinks),
        invented=sum(frame - 1 not in shut for frame in shut - near),
        misread=sum(any(row.status == "ok" and row.pitch_deg < low_deg for row in blink) for blink in blinks),
        others=len(rows) - len(near),
        ok=len(calm),
    )
    return counts, [np.hypot(*np.subtract(calm[frame], calm[frame - 1])) for frame in calm if frame - 1 in calm]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("videos", type=Path)
    parser.add_argument("blinks", type=Path)
    parser.add_argument("--model", default="eye")
    arguments = parser.parse_args()
    spans_s: dict[str, list[tuple[float, float]]] = {}
    for row in csv.DictReader(arguments.blinks.read_text().splitlines()):
        spans_s.setdefault(row["video"], []).append((float(row["start_s"]), float(row["end_s"])))
    counted = [count_video(arguments.videos / name, spans, arguments.model) for name, spans in spans_s.items()]
    total = sum((counts for counts, _ in counted), Counter())
    shares = ", ".join(f"{total[name] / total['blinks']:.1%} {name}" for name in ("found", "invented", "misread"))
    print(f"{total['blinks']} blinks: {shares}; {total['ok'] / total['others']:.1%} of the other rows are ok")
    print(f"median step between frames: {np.median([step for _, steps in counted for step in steps]):.2f}°")
