"""`gazeline track`."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from gazeline.cli import options
from gazeline.cli.console import progress, say
from gazeline.errors import GazelineError
from gazeline.storage.files import check_output

if TYPE_CHECKING:
    from gazeline.live.sink import Sink
    from gazeline.overlay import Overlay
    from gazeline.sources import Source

_OVERLAY_HELP = "Draw the gaze into a video (.mp4, .webm), or for stills into an image or a folder."
_NO_CAMERA_FILE = "With no --camera file, a typical webcam's field of view is assumed: distances are estimates."


def track(
    source: options.SourceArgument,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="CSV", help="The gaze CSV; else standard output.")
    ] = None,
    overlay: Annotated[Path | None, Option("--overlay", metavar="FILE", help=_OVERLAY_HELP)] = None,
    head_axes: Annotated[bool, Option("--head-axes", help="Draw the head's axes in the overlay.")] = False,
    mesh: Annotated[bool, Option("--mesh", help="Draw the face mesh in the overlay.")] = False,
    lsl: Annotated[bool, Option("--lsl", help="Stream the gaze over Lab Streaming Layer.")] = False,
    profile: options.ProfileOption = None,
    max_faces: options.MaxFacesOption = 1,
    model: options.ModelOption = "auto",
    device: options.DeviceOption = "auto",
    threads: options.ThreadsOption = 1,
    smoothing: options.SmoothingOption = 0.0,
    camera: options.CameraOption = None,
    size: options.SizeOption = None,
    rate: options.RateOption = None,
    exposure: options.ExposureOption = None,
    rotation: options.RotationOption = 0,
) -> None:
    """Track a source with no window, and write the gaze CSV."""
    from gazeline.live.api import make_tracker
    from gazeline.live.loop import run
    from gazeline.overlay import Overlay
    from gazeline.recording.gaze_csv import GazeCsv
    from gazeline.sources import open_source

    settings = options.source_settings(camera, size, rate, exposure, rotation)
    with open_source(source, settings) as opened, ExitStack() as stack:
        _check_outputs(opened, output, overlay, [*opened.paths, camera, Path(profile) if profile else None])
        results = run(opened, make_tracker(model, device, threads, max_faces, smoothing, profile))
        sinks = [stack.enter_context(closing(_outlet(opened)))] if lsl else []
        # Older results stay as they are until the source has shown that it has a frame to give.
        if (first := next(results, None)) is None:
            raise GazelineError(f"{source}: it holds no frame")
        signals = stack.enter_context(_deferred_signals(opened.interrupt))
        if overlay:
            sinks.append(stack.enter_context(closing(_drawing(overlay, Overlay(head_axes=head_axes, mesh=mesh)))))
        sinks.append(stack.enter_context(closing(GazeCsv(output))))
        if first.frame.camera.assumed:
            say(_NO_CAMERA_FILE)
        results = chain([first], results)
        if output or not sys.stdout.isatty():
            results = stack.enter_context(closing(progress(results, opened.name, opened.length)))
        frames = with_face = 0
        for tracked in results:
            for sink in sinks:
                sink.write(tracked)
            frames, with_face = frames + 1, with_face + bool(tracked.faces)
            if signals:
                break
    say(f"{'Stopped after' if signals else 'Tracked'} {frames} frame{'s' * (frames != 1)}, {with_face} with a face.")
    if signals and not opened.live:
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


def _drawing(path: Path, overlay: "Overlay") -> "Sink":
    from gazeline.recording.painting import OverlayPictures
    from gazeline.sources.source import IMAGE_SUFFIXES

    if _is_folder(path):
        path.mkdir(exist_ok=True)
    if path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES:
        return OverlayPictures(path, overlay)
    from gazeline.recording.video import VideoSink

    return VideoSink(path, overlay)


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
