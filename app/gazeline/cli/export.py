"""`gazeline export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from gazeline.cli.analyse import CsvArgument, MarkersOption
from gazeline.cli.console import say
from gazeline.cli.options import parse_size
from gazeline.errors import GazelineError

_FROM_SIDECAR = "from the sidecar"


def export(
    csv: CsvArgument,
    bids: Annotated[Path, Option(metavar="DIR", help="The data set, new or to add to.")],
    subject: Annotated[str, Option(metavar="ID", help="Letters and digits.")],
    task: Annotated[str, Option(metavar="NAME", help="Letters and digits.")],
    session: Annotated[str | None, Option(metavar="ID", help="For a subject who comes more than once.")] = None,
    run: Annotated[int | None, Option(metavar="N", min=0, help="For a task that is repeated.")] = None,
    screen_size_mm: Annotated[
        str | None, Option(metavar="WxH", help="The screen's lit area.", show_default=_FROM_SIDECAR)
    ] = None,
    screen_distance_mm: Annotated[
        float | None, Option(metavar="D", help="From the eyes to the screen.", show_default=_FROM_SIDECAR)
    ] = None,
    markers: MarkersOption = None,
) -> None:
    """Write a recording as BIDS eye-tracking files."""
    from gazeline.recording.recorded import read_recorded
    from gazeline.study.bids import Entities, export_bids

    size_mm = parse_size(screen_size_mm, "--screen-size-mm") if screen_size_mm else None
    # A length in metres or centimetres would otherwise pass unnoticed into every angle worked out from the data set.
    if screen_distance_mm is not None and not 100 <= screen_distance_mm <= 20_000:
        raise GazelineError(f"--screen-distance-mm must be 100 to 20000 millimetres, not {screen_distance_mm:g}")
    if size_mm and max(size_mm) < 100:
        raise GazelineError(f"--screen-size-mm must be in millimetres, and {screen_size_mm} is too small for that")
    recorded = read_recorded(csv, markers)
    if screen := recorded.sidecar and recorded.sidecar.screen:
        size_mm, screen_distance_mm = size_mm or screen.size_mm, screen_distance_mm or screen.distance_mm
    if size_mm is None or screen_distance_mm is None:
        raise GazelineError(f"{csv}: no sidecar tells its screen; give --screen-size-mm WxH and --screen-distance-mm D")
    say(f"Wrote {export_bids(recorded, bids, Entities(subject, task, session, run), size_mm, screen_distance_mm)}")
