"""`gazeline lens`."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gazeline.cli import options
from gazeline.cli.console import progress, say
from gazeline.errors import GazelineError

if TYPE_CHECKING:
    from gazeline.lens.survey import Survey
    from gazeline.sources import Source

_MOST_FRAMES = 300
"""Of a video, evenly spread."""


@options.grouped
def lens(
    source: Annotated[
        str, Argument(metavar="[SOURCE]", help="A camera's number, or a video or folder of pictures of the board.")
    ] = "0",
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write the camera file here, for --camera.")
    ] = None,
    board: Annotated[
        Path | None, Option(metavar="FILE.png", help="Only save the checkerboard, to print or to show on a phone.")
    ] = None,
    forget: Annotated[bool, Option("--forget", help="Go back to a typical lens for this camera.")] = False,
    *,
    camera: options.Camera,
) -> None:
    """Measure a camera's lens with a checkerboard. A webcam uses the result from then on."""
    from gazeline.lens.board import save_board
    from gazeline.lens.saving import AFTERWARDS, LENS, forget_lens, keep_lens, write_lens
    from gazeline.sources import is_camera, list_cameras, open_source
    from gazeline.storage.outputs import guarded

    webcam = is_camera(source) and source.isdecimal()
    if board:
        save_board(board)
        say(f"Wrote {board}. Print it and lay it on something flat, or send it to a phone")
        return
    if forget:
        if not (name := {choice.spec: choice.name for choice in list_cameras()}.get(source)):
            raise GazelineError(f"there is no camera {source}")
        say(f"{name} has a typical lens again. The measured one is now {forget_lens(name)}")
        return
    if camera.camera:
        raise GazelineError("this command makes a camera file, and reads none. Name the file to write with -o")
    if not (webcam or output):
        raise GazelineError(f"{source} is not a webcam, so name the camera file to write, as in -o camera.yaml")
    with open_source(source, camera.settings()) as opened:
        with guarded(output, opened.paths, LENS) if output else nullcontext():
            survey = _guide(opened) if opened.live else _read(opened)
            try:
                fit = survey.result()
            except GazelineError as error:
                raise GazelineError(f"{opened.name}: {error}") from error
            if output:
                write_lens(output, fit)
        say(f"{fit}.")
        if unseen := survey.unseen():
            say(f"The board was never at the picture's {', '.join(unseen)}, so the lens is less exact there.")
        if output:
            say(f"Wrote {output}. Use it with --camera")
        if webcam:
            say(f"Wrote {keep_lens(opened.name, fit, camera.rotation)}. {AFTERWARDS}")


def _guide(camera: Source) -> Survey:
    """Shows the parts of the picture as a mirror would, whenever a view has been taken."""
    from gazeline.lens.survey import Survey

    survey, shown = Survey(live=True), 0
    say(f"{survey.advice()} `gazeline lens --board board.png` makes one. Ctrl-C stops.")
    for frame in camera:
        survey.look(frame)
        if survey.done or survey.full:
            break
        if len(survey.views) > shown:
            shown = len(survey.views)
            top, middle, bottom = ("".join("[#]" if seen else "[ ]" for seen in row[::-1]) for row in survey.seen)
            say(f"\n{top}  View {shown}\n{middle}  {survey.advice(mirrored=True)}\n{bottom}")
    return survey


def _read(source: Source) -> Survey:
    from gazeline.lens.survey import Survey

    survey = Survey(live=False)
    apart_s, next_s = (source.duration_s or 60) / _MOST_FRAMES, 0.0
    for frame in progress(source, "Looking for the board", source.length):
        if frame.position_s >= next_s:
            survey.look(frame)
            next_s = frame.position_s + apart_s
        if survey.full:
            break
    return survey
