"""`gazeline track`."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from gazeline.cli import options
from gazeline.cli.console import progress, say
from gazeline.errors import GazelineError
from gazeline.storage.outputs import check_output

if TYPE_CHECKING:
    from gazeline.live.live import Result
    from gazeline.live.sink import Sink
    from gazeline.sources import Source

_OVERLAY_HELP = "Draw the gaze into a video (.mp4, .webm), or for stills into an image or a folder."
_NO_CAMERA_FILE = "With no --camera file, a typical webcam's field of view is assumed: distances are estimates."


@dataclass(frozen=True)
class Outputs:
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="CSV", help="The gaze CSV; else standard output.")
    ] = None
    overlay: Annotated[Path | None, Option("--overlay", metavar="FILE", help=_OVERLAY_HELP)] = None
    head_axes: Annotated[bool, Option("--head-axes", help="Draw the head's axes in the overlay.")] = False
    mesh: Annotated[bool, Option("--mesh", help="Draw the face mesh in the overlay.")] = False
    lsl: Annotated[bool, Option("--lsl", help="Stream the gaze over Lab Streaming Layer.")] = False


@options.grouped
def track(source: options.SourceArgument, outputs: Outputs, tracking: options.Tracking, camera: options.Camera) -> None:
    """Track a source with no window, and write the gaze CSV."""
    track_one(source, outputs, tracking, camera)


def track_one(spec: str, outputs: Outputs, tracking: options.Tracking, camera: options.Camera) -> None:
    from gazeline.live.live import Live
    from gazeline.recording.gaze_csv import GazeCsv

    ticks: SimpleQueue[object] = SimpleQueue()  # One for each frame, and then None.
    with_face: list[bool] = []
    ends: list[str] = []

    def count(result: "Result") -> None:
        if not with_face and result.tracked.frame.camera.assumed:
            say(_NO_CAMERA_FILE)
        with_face.append(bool(result.tracked.faces))
        ticks.put(True)

    def end(reason: str = "") -> None:
        ends.append(reason)
        ticks.put(None)

    with ExitStack() as signals_noted, Live(None, tracker=tracking.tracker()) as live:
        # Older results stay as they are until the source has shown that it has a frame to give.
        began = live.open(spec, camera.settings(), paced=False, paused=True).result()
        if began.state != "ready" or not (source := live.source):
            raise GazelineError(began.message or f"{spec}: it holds no frame")
        inputs = [*source.paths, camera.camera, Path(tracking.profile) if tracking.profile else None]
        _check_outputs(source, outputs.output, outputs.overlay, inputs)
        add = partial(live.add_sink, on_failure=end, holds_back=not source.live)
        if outputs.lsl:
            add(_outlet(source))
        signals = signals_noted.enter_context(_deferred_signals(end))
        if outputs.overlay:
            add(_drawing(outputs.overlay, outputs), drawn=True)
        add(GazeCsv(outputs.output))
        live.subscribe(count, lambda status: None if status.state == "running" else end(status.message), say)
        live.pause(False)
        shown = bool(outputs.output) or not sys.stdout.isatty()
        for _ in progress(iter(ticks.get, None), source.name, source.length, shown):
            pass
    if live.sink_errors or ends[0]:
        raise live.sink_errors[0] if live.sink_errors else GazelineError(ends[0])
    frames = f"{len(with_face)} frame{'s' * (len(with_face) != 1)}"
    say(f"{'Stopped after' if signals else 'Tracked'} {frames}, {sum(with_face)} with a face.")
    if signals and not source.live:
        raise Exit(128 + signals[0])


def _check_outputs(source: "Source", output: Path | None, overlay: Path | None, inputs: list[Path | None]) -> None:
    from gazeline.sources.source import IMAGE_SUFFIXES

    if output:
        check_output(output, inputs)
    if overlay is None:
        return
    if output and output.resolve() == overlay.resolve():
        raise GazelineError(f"cannot write {overlay}: the CSV goes there too")
    stills = [path for path in source.paths if path.suffix.lower() in IMAGE_SUFFIXES]
    if stills and _is_folder(overlay):
        if overlay.resolve() == stills[0].parent.resolve():
            raise GazelineError(f"cannot write into {overlay}: that would replace the images being read")
        check_output(overlay / stills[0].name if overlay.is_dir() else overlay, inputs)
        return
    check_output(overlay, inputs)
    if len(stills) != 1 or overlay.suffix.lower() not in IMAGE_SUFFIXES:
        from gazeline.recording.video import check_video_name

        check_video_name(overlay)


def _is_folder(overlay: Path) -> bool:
    return overlay.is_dir() or not (overlay.suffix or overlay.exists())


def _drawing(path: Path, outputs: Outputs) -> "Sink":
    from gazeline.overlay import shapes_of
    from gazeline.recording.painting import OverlayPictures
    from gazeline.sources.source import IMAGE_SUFFIXES

    draw = partial(shapes_of, head_axes=outputs.head_axes, mesh=outputs.mesh)
    if _is_folder(path):
        path.mkdir(exist_ok=True)
    if path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES:
        return OverlayPictures(path, draw)
    from gazeline.recording.video import VideoSink

    return VideoSink(path, draw)


def _outlet(source: "Source") -> "Sink":
    from gazeline.streams.lsl import GazeOutlet

    outlet = GazeOutlet(source)
    if not source.live:
        say("Waiting for a program to open the LSL stream.")
        if not outlet.wait_for_inlet():
            say("None has; going on.")
    return outlet


@contextmanager
def _deferred_signals(interrupt: Callable[[], None]) -> Iterator[list[int]]:
    """Note Ctrl-C or a request to end instead of obeying it, so that files are finished. A second one is obeyed."""
    received: list[int] = []

    def note(number: int, _: object) -> None:
        received.append(number)
        signal.signal(number, before[number])
        interrupt()

    before = {int(number): signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
