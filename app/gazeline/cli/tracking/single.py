"""`track` with one source: its files, its streams, and waiting for those who listen."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from typer import Exit

from gazeline.cli import options
from gazeline.cli.console import NO_CAMERA_FILE, deferred_signals, progress, say
from gazeline.cli.links import CLIENT_WAIT_S, Links
from gazeline.cli.tracking.job import Job
from gazeline.cli.tracking.outputs import Outputs
from gazeline.errors import GazelineError
from gazeline.recording.gaze_csv import GazeCsv
from gazeline.recording.outputs import check_gaze_output, set_aside
from gazeline.sources.clock import now_s
from gazeline.sources.source import STILL_SUFFIXES

if TYPE_CHECKING:
    from gazeline.streams.lsl import GazeOutlet, MarkerInlet

LSL_WAIT_S = 10.0
_FINDING_MARKERS_S = 1.0
_STEP_S = 0.05


def track_one(spec: str, outputs: Outputs, tracking: options.Tracking, camera: options.Camera, links: Links) -> None:
    if outputs.into_folder:
        raise GazelineError(f"cannot write {outputs.output}: it is a folder, which only videos go into; name a CSV")
    streams, csv = links.streams(), Path(outputs.output) if outputs.output else None
    settings, tracker = camera.settings(), tracking.tracker()
    links.check_without_window(tracker.profile)
    with ExitStack() as outer, Job(spec, settings, tracker, say, pictures=bool(outputs.overlay)) as job:
        live, source = job.live, job.source
        inputs = [*source.paths, camera.camera, live.profile.path if live.profile else None]
        if csv:
            check_gaze_output(csv, inputs, outputs.replace)
        if outputs.overlay:
            from gazeline.cli.tracking.overlay import check_overlay, overlay_sink

            check_overlay(outputs.overlay, source, csv, inputs)
        records = bool(outputs.lsl or streams.open_gaze or streams.websocket) and _can_record(job, csv)

        # Whatever can still be refused comes before the first file is opened.
        live.paced = bool(streams or links.pointer)
        outlet, inlet = _start_lsl(job, records) if outputs.lsl else (None, None)
        if links.pointer:
            from gazeline.pointer.sink import PointerSink

            live.add_sink(PointerSink(live.tracker, links.pointer), job.stop)
        servers = streams.start(live)
        signals = outer.enter_context(deferred_signals(job.stop))
        if csv and (kept := set_aside(csv)):
            say(f"The earlier recording is now in {kept}.")
        if csv and records:
            from gazeline.recording.recording import Recording

            job.add(Recording(csv, live.tracker, source, marker_inlet=inlet, exact_name=True))
        else:
            job.add(GazeCsv(csv))
        if outputs.overlay:
            job.add(overlay_sink(outputs.overlay, outputs.head_axes, outputs.mesh), drawn=True)

        if outlet and not source.live:
            _wait_for_lsl(job, outlet, inlet)
        if servers and not source.live:
            _wait(job, "connect", CLIENT_WAIT_S, lambda: any(server.wait_for_client(_STEP_S) for server in servers))
        shown = bool(csv) or not sys.stdout.isatty()
        for count, _ in enumerate(progress(job.run(), source.name, source.length, shown)):
            if count == 0 and job.lens_assumed:
                say(NO_CAMERA_FILE)
    say(f"{'Stopped after' if signals else 'Tracked'} {job.tally}.")
    if signals and not source.live:
        raise Exit(128 + signals[0])


def _can_record(job: Job, csv: Path | None) -> bool:
    """Stills have no time for a marker, and a pipe has no place beside it for one."""
    stills = any(path.suffix.lower() in STILL_SUFFIXES for path in job.source.paths)
    return csv is not None and not stills and (csv.is_file() or not csv.exists())


def _start_lsl(job: Job, with_markers: bool) -> tuple[GazeOutlet, MarkerInlet | None]:
    from gazeline.streams.lsl import GazeOutlet, MarkerInlet

    job.add(outlet := GazeOutlet())
    return outlet, MarkerInlet() if with_markers else None


def _wait_for_lsl(job: Job, outlet: GazeOutlet, inlet: MarkerInlet | None) -> None:
    found_s = now_s() + _FINDING_MARKERS_S

    def listens() -> bool:
        for marker in inlet.poll() if inlet else ():
            job.live.mark(marker.label)
        return outlet.wait_for_inlet(_STEP_S) and (not inlet or inlet.following or now_s() > found_s)

    _wait(job, "open the LSL stream", LSL_WAIT_S, listens)
    # A marker is sent by the clock, and would land anywhere in a file that runs flat out.
    job.live.paced |= bool(inlet and inlet.following)


def _wait(job: Job, deed: str, timeout_s: float, done: Callable[[], bool]) -> None:
    say(f"Waiting for a program to {deed}.")
    deadline_s = now_s() + timeout_s
    while not (job.stopped or done()):
        if now_s() > deadline_s:
            say("None has; going on.")
            return
