"""`track` over many videos: a CSV for each in one folder, carrying on from an earlier run."""

import hashlib
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from typer import Exit

from gazeline import __version__
from gazeline.cli import options
from gazeline.cli.console import NO_CAMERA_FILE, deferred_signals, progress_bar, say
from gazeline.cli.tracking.ledger import Ledger
from gazeline.cli.tracking.outputs import Outputs
from gazeline.cli.tracking.workers import News, Setup, Task, cores, run_tasks
from gazeline.errors import GazelineError, describe, naming
from gazeline.live.awake import Awake
from gazeline.recording.outputs import GAZE_CSV, OVERLAY, check_gaze_output, set_aside
from gazeline.storage.outputs import check_output, guarded_folder


def track_many(
    videos: Sequence[Path], outputs: Outputs, tracking: options.Tracking, camera: options.Camera, jobs: int | None
) -> None:
    if not outputs.output or _names_a_file(folder := Path(outputs.output)):
        raise GazelineError("many videos get a CSV each: name a folder for them with -o DIR")
    if outputs.overlay and _names_a_file(outputs.overlay):
        raise GazelineError("many videos get an overlay each: name a folder for them with --overlay DIR")
    with Awake(display=False), ExitStack() as stack:
        for each in {path.resolve(): path for path in (folder, outputs.overlay) if path}.values():
            stack.enter_context(guarded_folder(each))
        batch = _Batch(videos, folder, outputs, _recipe(outputs, tracking, camera))
        count = min(jobs or max(cores() // tracking.threads, 1), len(batch.due))
        signals = stack.enter_context(deferred_signals())
        show = stack.enter_context(progress_bar(f"{len(batch.due)} videos"))
        setup = Setup(outputs, tracking, camera, busy=count * tracking.threads >= cores())
        for item in stack.enter_context(closing(run_tasks(batch.due, setup, count))):
            if item and not (signals and item[1].kind == "failed"):
                batch.hear(*item)
                show(batch.share)
            if signals:
                break
    if batch.lens_assumed:
        say(NO_CAMERA_FILE)
    earlier = f", {batch.earlier} of them by an earlier run" * bool(batch.earlier)
    say(f"{batch.earlier + batch.done} of {len(videos)} videos are tracked in {folder}{earlier}.")
    if signals:
        say("Stopped. The same command carries on from here.")
        raise Exit(128 + signals[0])
    if batch.failed:
        raise GazelineError(f"could not track {', '.join(map(str, batch.failed))}")


class _Batch:
    """What is left to do, and what has come of the rest."""

    def __init__(self, videos: Sequence[Path], folder: Path, outputs: Outputs, recipe: str) -> None:
        self.due: list[Task] = []
        self.failed: list[Path] = []
        self.earlier = self.done = 0
        self.lens_assumed = False
        self._count, self._recipe, self._ledger = len(videos), recipe, Ledger(folder)
        self._began: dict[Task, object] = {}
        self._bytes: dict[Task, int] = {}
        self._shares: dict[Task, float] = {}
        self._done_bytes = 0.0
        for video, name in zip(videos, self._ledger.names(videos), strict=True):
            task = Task(video, folder / f"{name}.csv", outputs.overlay and outputs.overlay / f"{name}.mp4")
            try:
                self._plan(task, outputs.replace)
            except (GazelineError, OSError) as error:
                self._fail(task, describe(error))
        # The longest go first, so that no core is left alone with one at the end.
        self.due.sort(key=self._bytes.__getitem__, reverse=True)
        self._all_bytes = max(sum(self._bytes.values()), 1)

    @property
    def share(self) -> float:
        return self._done_bytes / self._all_bytes

    def hear(self, task: Task, news: News) -> None:
        if news.kind == "fatal":
            raise GazelineError(news.text)
        if news.kind == "warning":
            say(news.text)
            return
        share = news.share if news.kind == "progress" else 1.0
        self._done_bytes += (share - self._shares.get(task, 0.0)) * self._bytes[task]
        self._shares[task] = share
        if news.kind == "failed":
            self._fail(task, news.text)
        elif news.kind == "done":
            self._finish(task, news)

    def _plan(self, task: Task, replace: bool) -> None:
        self._began[task] = _stamp(task.video)
        if not self._began[task]:
            raise GazelineError(f"{task.video}: no such file")
        if self._ledger.is_done(task.csv.stem, self._state(task)):
            self.earlier += 1
            return
        check_gaze_output(task.csv, [task.video], replace)
        check_output(task.partial, [task.video], GAZE_CSV)
        if task.overlay:
            check_output(task.overlay, [task.video], OVERLAY)
        self._bytes[task] = task.video.stat().st_size
        self.due.append(task)

    def _finish(self, task: Task, news: News) -> None:
        if kept := set_aside(task.csv):
            say(f"The earlier recording is now in {kept}.")
        with naming(task.csv):
            task.partial.replace(task.csv)
        self._ledger.note(task.csv.stem, task.video, self._state(task))
        self.done += 1
        self.lens_assumed |= news.lens_assumed
        say(f"{self._place()} {task.video}: {news.text}, in {task.csv.name}")

    def _fail(self, task: Task, reason: str) -> None:
        self.failed.append(task.video)
        say(f"{self._place()} {reason}")

    def _place(self) -> str:
        return f"[{self.earlier + self.done + len(self.failed)}/{self._count}]"

    def _state(self, task: Task) -> str:
        facts = self._recipe, self._began[task], _stamp(task.csv), _stamp(task.overlay), bool(task.overlay)
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def _names_a_file(path: Path) -> bool:
    return not path.is_dir() and path.suffix.lower() in (".csv", ".mp4", ".webm", ".mkv", ".mov", ".png", ".jpg")


def _recipe(outputs: Outputs, tracking: options.Tracking, camera: options.Camera) -> str:
    """Everything but the video that the results depend on."""
    files = [camera.camera, *sorted(Path(tracking.model).glob("*.onnx") if tracking.model else ())]
    if tracking.profile:
        from gazeline.calibration.store import profile_path

        files.append(profile_path(tracking.profile))
    chosen = tracking.model or "auto", tracking.smoothing, tracking.max_faces, camera.rotation
    return ascii((__version__, chosen, outputs.head_axes, outputs.mesh, list(map(_stamp, files))))


def _stamp(path: Path | None) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path and path.exists() else None
