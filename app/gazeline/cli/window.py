"""`gazeline [SOURCE]`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from gazeline.cli import options
from gazeline.cli.console import say
from gazeline.cli.links import CLIENT_WAIT_S, Links
from gazeline.cli.loading import loading
from gazeline.errors import GazelineError
from gazeline.storage.outputs import unused_path
from gazeline.ui.demo import DEMO_CLIP
from gazeline.ui.display import has_display

if TYPE_CHECKING:
    from gazeline.ui.window import MainWindow


@options.grouped
def window(
    source: options.OptionalSourceArgument = None,
    demo: Annotated[bool, Option("--demo", help="Run the full-screen demo for an open day.")] = False,
    *,
    tracking: options.Tracking,
    camera: options.Camera,
    links: Links,
) -> None:
    """Open the window, on SOURCE, else the last camera used, else the first, else the demo clip."""
    if demo and not has_display():
        raise GazelineError("--demo needs a display")
    if source and source.lower().endswith(".csv"):
        if not has_display():
            raise GazelineError(f"{source}: replaying a recording needs a display")
        from gazeline.ui.replay.alone import replay_alone

        replay_alone(Path(source))
        return
    if not has_display():
        _track_instead(source, tracking, camera, links)
        return

    with loading():
        _check_files(source, camera)
        try:
            from gazeline.ui.launch import run_window
        except ImportError as error:
            raise GazelineError(f"the window cannot load Qt: {error}") from error
    streams = links.streams()

    def start(main: MainWindow) -> None:
        if not tracking.model:
            main.tracking.recall_model()
        if streams:
            main.player.start_streams(partial(main.streams.start, streams), CLIENT_WAIT_S)
        if links.pointer or links.click:
            main.pointer.start(links.pointer, links.click)
        if demo:
            main.calibration.start_demo()

    run_window(source, tracking.tracker(), camera.settings(), start)


def _check_files(source: str | None, camera: options.Camera) -> None:
    """A mistyped file ends the command, as it does every other. A missing camera is waited for in the window."""
    from gazeline.sources import is_camera, open_source
    from gazeline.sources.camera_file import read_camera

    settings = camera.settings()
    if camera.camera:
        read_camera(camera.camera)
    if source is not None and not is_camera(source):
        with open_source(source, settings) as opened:
            if opened.length == 1:  # A picture shows its damage only when it is read.
                list(opened)


def _track_instead(source: str | None, tracking: options.Tracking, camera: options.Camera, links: Links) -> None:
    from gazeline.cli.tracking.outputs import Outputs
    from gazeline.cli.tracking.single import track_one

    if source is None:
        outputs = Outputs(str(unused_path(Path("gazeline-demo.csv"))), unused_path(Path("gazeline-demo.mp4")))
        say(f"There is no display, so the demo clip is tracked into {outputs.overlay} and {outputs.output}.")
    else:
        outputs = Outputs()
        say("There is no display, so the gaze goes to standard output.")
    track_one(source or str(DEMO_CLIP), outputs, tracking, camera, links)
