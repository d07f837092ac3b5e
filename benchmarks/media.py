"""CPU time a frame, over all threads, for reading and writing pictures: `python benchmarks/media.py [VIDEO]`."""

import sys
import tempfile
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path

import cv2

from gazeline.recording.video import VideoWriter
from gazeline.sources import open_source

FRAMES = 60
ROUNDS = 3


def report(name: str, work: Callable[[], object]) -> None:
    times_s = []
    for _ in range(ROUNDS):
        start_s = time.process_time()
        work()
        times_s.append(time.process_time() - start_s)
    print(f"| {name} | {sorted(times_s)[ROUNDS // 2] / FRAMES * 1000:.2f} |")


def read(path: Path) -> None:
    with open_source(path) as source:
        for _ in islice(source, FRAMES):
            pass


def read_with_opencv(path: Path) -> None:
    capture = cv2.VideoCapture(str(path))
    for _ in range(FRAMES):
        capture.read()


def main(video: Path, folder: Path) -> None:
    cv2.setNumThreads(1)
    with open_source(video) as source:
        frames = list(islice(source, FRAMES))
    for frame in frames:
        cv2.imwrite(str(folder / f"{frame.index}.jpg"), frame.image)

    def write(name: str, recording: bool = False) -> None:
        (folder / name).unlink(missing_ok=True)
        writer = VideoWriter(folder / name, recording)
        for frame in frames:
            writer.add(frame.image, frame.position_s)
        writer.close()

    print("| {1}×{0} | ms |\n| --- | --- |".format(*frames[0].image.shape))
    report("read the video", lambda: read(video))
    report("read it with cv2.VideoCapture", lambda: read_with_opencv(video))
    report("read JPEG stills", lambda: read(folder))
    report("read them with cv2.imread", lambda: all(cv2.imread(str(path)).size for path in folder.glob("*.jpg")))
    report("write an overlay as MP4", lambda: write("overlay.mp4"))
    report("write an overlay as WebM", lambda: write("overlay.webm"))
    report("write a recording", lambda: write("recording.mp4", recording=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "assets" / "demo.mp4", Path(scratch))
