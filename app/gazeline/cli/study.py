"""`gazeline study`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli import options
from gazeline.cli.console import say
from gazeline.errors import GazelineError
from gazeline.ui.display import has_display
from gazeline.ui.study.request import NEEDS_CAMERA, SECONDS, Request, new_seed


@options.grouped
def study(
    root: Annotated[Path, Argument(metavar="STUDY", help="A folder with pictures and videos in stimuli/.")],
    participant: Annotated[
        str | None, Option(metavar="ID", help="Run this participant at once. Without one, the study's page opens.")
    ] = None,
    seconds: Annotated[
        float | None, Option(metavar="S", help=f"For each picture; {SECONDS:g} unless given. 0 waits for Space.")
    ] = None,
    shuffle: Annotated[bool, Option("--shuffle", help="Show the stimuli in a random order.")] = False,
    seed: Annotated[int | None, Option(min=0, metavar="N", help="Shuffle as in an earlier recording.")] = None,
    source: Annotated[
        str | None, Option("--source", metavar="SOURCE", help="The camera, or a video of a face; else the last camera.")
    ] = None,
    *,
    tracking: options.Tracking,
    camera: options.Camera,
) -> None:
    """Calibrate a participant, show them the stimuli and record their gaze. --profile skips the calibration."""
    from gazeline.sources import is_camera, list_cameras, open_source
    from gazeline.study.folder import Study

    if not root.is_dir():
        raise GazelineError(f"{root}: there is no such folder")
    if seed is not None and participant is None:
        raise GazelineError("--seed is one participant's order, so it needs --participant")
    seed = new_seed() if shuffle and seed is None else seed
    request = Request(participant or "", SECONDS if seconds is None else seconds, seed, not tracking.profile)
    settings = camera.settings()
    from_file = source is not None and not is_camera(source)
    if source is not None and from_file:
        open_source(source, settings).close()
    if participant is not None:
        Study(root).stimuli()
        Study(root).new_recording(participant)
        if from_file and request.calibrate:
            raise GazelineError(f"{source}: {NEEDS_CAMERA}")
        if source is None and not list_cameras():
            raise GazelineError("no camera was found; plug one in, or give a video with --source")
    if not has_display():
        raise GazelineError("a study needs a display")
    try:
        from gazeline.ui.study.alone import open_page, run_alone
    except ImportError as error:
        raise GazelineError(f"the window cannot load Qt: {error}") from error
    if participant is None:
        open_page(root, seconds, shuffle, source, tracking.tracker(), settings)
    else:
        say(run_alone(root, request, source, tracking.tracker(), settings))
