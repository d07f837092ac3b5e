"""`gazeline [SOURCE]`."""

from pathlib import Path

from gazeline.cli import options
from gazeline.cli.console import say
from gazeline.errors import GazelineError
from gazeline.storage.outputs import unused_path
from gazeline.ui.demo import DEMO_CLIP
from gazeline.ui.display import has_display


@options.grouped
def window(
    source: options.OptionalSourceArgument = None, *, tracking: options.Tracking, camera: options.Camera
) -> None:
    """Open the window, on SOURCE, else the last camera used, else the first, else the demo clip."""
    if not has_display():
        _track_instead(source, tracking, camera)
        return

    from gazeline.sources import is_camera, open_source
    from gazeline.sources.camera_file import read_camera

    # A mistyped file ends the command, as it does every other. A missing camera is waited for in the window.
    settings = camera.settings()
    if camera.camera:
        read_camera(camera.camera)
    if source is not None and not is_camera(source):
        with open_source(source, settings) as opened:
            if opened.length == 1:  # A picture shows its damage only when it is read.
                list(opened)
    try:
        from gazeline.ui.launch import run_window
    except ImportError as error:
        raise GazelineError(f"the window cannot load Qt: {error}") from error
    then = None if tracking.model else lambda main: main.tracking.recall_model()
    run_window(source, tracking.tracker(), settings, then)


def _track_instead(source: str | None, tracking: options.Tracking, camera: options.Camera) -> None:
    from gazeline.cli.track import Outputs, track_one

    if source is None:
        outputs = Outputs(unused_path(Path("gazeline-demo.csv")), unused_path(Path("gazeline-demo.mp4")))
        say(f"There is no display, so the demo clip is tracked into {outputs.overlay} and {outputs.output}.")
    else:
        outputs = Outputs()
        say("There is no display, so the gaze goes to standard output.")
    track_one(source or str(DEMO_CLIP), outputs, tracking, camera)
