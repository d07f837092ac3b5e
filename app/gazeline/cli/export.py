"""`gazeline export`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli.analyse import CheckedOnlyOption, LeaveOutOption, MarkersOption, only_one
from gazeline.cli.console import say
from gazeline.cli.options import parse_size
from gazeline.errors import GazelineError

_FROM_SIDECAR = "from the sidecar"


def export(
    csv: Annotated[Path, Argument(metavar="CSV|STUDY", help="A gaze CSV with points on the screen, or a study.")],
    bids: Annotated[Path, Option(metavar="DIR", help="The data set, new or to add to.")],
    subject: Annotated[str | None, Option(metavar="ID", help="Letters and digits. Not for a study.")] = None,
    task: Annotated[str | None, Option(metavar="NAME", help="Letters and digits. For a study, its name.")] = None,
    session: Annotated[str | None, Option(metavar="ID", help="For a subject who comes more than once.")] = None,
    run: Annotated[int | None, Option(metavar="N", min=0, help="For a task that is repeated.")] = None,
    screen_size_mm: Annotated[
        str | None, Option(metavar="WxH", help="The screen's lit area.", show_default=_FROM_SIDECAR)
    ] = None,
    screen_distance_mm: Annotated[
        float | None, Option(metavar="D", help="From the eyes to the screen.", show_default=_FROM_SIDECAR)
    ] = None,
    markers: MarkersOption = None,
    leave_out: LeaveOutOption = None,
    checked_only: CheckedOnlyOption = False,
    replace: Annotated[bool, Option("--replace", help="Replace a run that was exported earlier.")] = False,
) -> None:
    """Write a recording or a whole study as BIDS eye-tracking files."""
    from gazeline.recording.recorded import read_recorded
    from gazeline.recording.samples import SCREEN_COLUMNS
    from gazeline.study.bids import Entities, Viewing, export_bids, export_study
    from gazeline.study.folder import Study
    from gazeline.study.pooling import Selection

    size_mm = parse_size(screen_size_mm, "--screen-size-mm") if screen_size_mm else None
    # A length in metres or centimetres would otherwise pass unnoticed into every angle worked out from the data set.
    if screen_distance_mm is not None and not 100 <= screen_distance_mm <= 20_000:
        raise GazelineError(f"--screen-distance-mm must be 100 to 20000 millimetres, not {screen_distance_mm:g}")
    if size_mm and max(size_mm) < 100:
        raise GazelineError(f"--screen-size-mm must be in millimetres, and {screen_size_mm} is too small for that")
    viewing = Viewing(size_mm, screen_distance_mm)
    if csv.is_dir():
        if subject or markers:
            raise GazelineError(f"{csv}: --subject and --markers are for one recording; a study has its own")
        task = task or re.sub("[^0-9a-zA-Z]", "", csv.resolve().name) or "study"
        selection = Selection(leave_out or (), checked_only=checked_only)
        written, warnings = export_study(Study(csv), bids, task, session, run, viewing, selection, replace)
        done = f"Wrote {len(written)} participant{'s' * (len(written) > 1)} into {bids}"
    else:
        if not subject or not task or leave_out:
            raise GazelineError(f"{csv}: one recording takes --subject and --task, and no --leave-out")
        recorded = read_recorded(csv, only_one(markers, "--markers"), SCREEN_COLUMNS, checked_only)
        warnings = recorded.warnings
        done = f"Wrote {export_bids(recorded, bids, Entities(subject, task, session, run), viewing, replace)}"
    for line in [*warnings, done]:
        say(line)
