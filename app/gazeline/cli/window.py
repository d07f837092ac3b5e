"""`gazeline [SOURCE]`."""

from pathlib import Path
from typing import Any

from gazeline.cli import options
from gazeline.cli.console import say
from gazeline.errors import GazelineError
from gazeline.storage.files import unused_path
from gazeline.ui.demo import DEMO_CLIP
from gazeline.ui.display import has_display


def window(
    source: options.OptionalSourceArgument = None,
    profile: options.ProfileOption = None,
    max_faces: options.MaxFacesOption = 1,
    model: options.ModelOption = "",
    device: options.DeviceOption = "auto",
    threads: options.ThreadsOption = 1,
    smoothing: options.SmoothingOption = 0.0,
    camera: options.CameraOption = None,
    size: options.SizeOption = None,
    rate: options.RateOption = None,
    exposure: options.ExposureOption = None,
    rotation: options.RotationOption = 0,
) -> None:
    """Open the window, on SOURCE, else the last camera used, else the first, else the demo clip."""
    tracking: dict[str, Any] = {
        "model": model or "auto",
        "device": device,
        "threads": threads,
        "max_faces": max_faces,
        "smoothing": smoothing,
        "profile": profile,
    }
    if not has_display():
        _track_instead(source, camera=camera, size=size, rate=rate, exposure=exposure, rotation=rotation, **tracking)
        return

    from gazeline.live.api import make_tracker
    from gazeline.sources import is_camera, open_source
    from gazeline.sources.camera_file import read_camera

    # A mistyped file ends the command, as it does every other. A missing camera is waited for in the window.
    settings = options.source_settings(camera, size, rate, exposure, rotation)
    if camera:
        read_camera(camera)
    if source is not None and not is_camera(source):
        with open_source(source, settings) as opened:
            if opened.length == 1:  # A picture shows its damage only when it is read.
                list(opened)
    try:
        from gazeline.ui.launch import run_window
    except ImportError as error:
        raise GazelineError(f"the window cannot load Qt: {error}") from error
    run_window(source, make_tracker(**tracking), settings, None if model else lambda main: main.tracking.recall_model())


def _track_instead(source: str | None, **shared: Any) -> None:
    from gazeline.cli.track import track

    if source is not None:
        say("There is no display, so the gaze goes to standard output.")
        track(source, **shared)
        return
    overlay, output = unused_path(Path("gazeline-demo.mp4")), unused_path(Path("gazeline-demo.csv"))
    say(f"There is no display, so the demo clip is tracked into {overlay} and {output}.")
    track(str(DEMO_CLIP), output, overlay, **shared)
