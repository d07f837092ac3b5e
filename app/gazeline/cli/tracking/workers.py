"""Videos tracked side by side. Each worker is a process: threads would share one core for all that is Python."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, Literal

from gazeline.cli import options
from gazeline.cli.tracking.outputs import Outputs
from gazeline.errors import GazelineError, describe

_FRAMES_A_REPORT = 25
_PATIENCE_S = 0.2


@dataclass(frozen=True)
class Task:
    video: Path
    csv: Path
    overlay: Path | None

    @property
    def partial(self) -> Path:
        """Where rows go until the video is finished, so that part of one is never taken for the whole."""
        return self.csv.with_name(f"{self.csv.name}.partial")


@dataclass(frozen=True)
class News:
    kind: Literal["progress", "warning", "done", "failed", "fatal"]
    text: str = ""
    share: float = 0.0
    lens_assumed: bool = False


@dataclass(frozen=True)
class Setup:
    outputs: Outputs
    tracking: options.Tracking
    camera: options.Camera
    busy: bool
    """Every core has a video, so more threads would only add work."""


def cores() -> int:
    return os.process_cpu_count() or 1


def run_tasks(tasks: Sequence[Task], setup: Setup, count: int) -> Generator[tuple[Task, News] | None]:
    """News of the tasks, and None while there is none. Closing it stops the workers."""
    context, waiting = multiprocessing.get_context("spawn"), deque(tasks)
    busy: dict[Any, Task] = {}
    workers = []

    def give_next(line: Any) -> None:
        if waiting:
            busy[line] = waiting.popleft()
            with suppress(OSError):  # Its end is noticed on reading.
                line.send(busy[line])
        else:
            line.close()

    try:
        while waiting or busy:
            while waiting and len(busy) < count:
                ours, theirs = context.Pipe()
                workers.append(context.Process(target=_serve, args=(theirs, setup), daemon=True))
                workers[-1].start()
                theirs.close()
                give_next(ours)
            lines: list[Any] = wait(busy, _PATIENCE_S)
            for line in lines:
                task = busy[line]
                try:
                    news = line.recv()
                except EOFError, OSError:
                    busy.pop(line), line.close()
                    yield task, News("failed", f"{task.video}: the process that tracked it was killed, or crashed")
                    continue
                if news.kind in ("done", "failed"):
                    del busy[line]
                    give_next(line)
                yield task, news
            yield None
    finally:
        for line in busy:
            line.close()
        for worker in workers:
            worker.join()


def _serve(line: Connection, setup: Setup) -> None:
    """It ends when the line is closed, which also happens if the command is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, ConnectionError):
        while True:
            line.send(_track(line.recv(), setup, line))


_tracker = cache(options.Tracking.tracker)
"""Opening the models takes as long as tracking a second of video."""


def _track(task: Task, setup: Setup, line: Connection) -> News:
    from gazeline.cli.tracking.job import Job
    from gazeline.recording.gaze_csv import GazeCsv
    from gazeline.sources.camera_file import read_camera

    try:
        settings = replace(setup.camera.settings(), decoding_threads=1 if setup.busy else None)
        if settings.camera_file:
            read_camera(settings.camera_file)
        tracker = _tracker(setup.tracking)
    except (GazelineError, OSError) as error:
        return News("fatal", describe(error))
    warnings: list[str] = []
    try:
        with Job(task.video, settings, tracker, warnings.append, pictures=bool(task.overlay)) as job:
            job.add(GazeCsv(task.partial))
            if task.overlay:
                from gazeline.cli.tracking.overlay import overlay_sink

                job.add(overlay_sink(task.overlay, setup.outputs.head_axes, setup.outputs.mesh), drawn=True)
            for count, _ in enumerate(job.run()):
                if count % _FRAMES_A_REPORT == 0:
                    line.send(News("progress", share=job.share))
    except ConnectionError:
        raise
    except (GazelineError, OSError) as error:
        text = describe(error)
        return News("failed", text if str(task.video) in text else f"{task.video}: {text}")
    for warning in warnings:
        line.send(News("warning", warning))
    return News("done", job.tally, lens_assumed=job.lens_assumed)
