"""`gazeline analyse`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli.console import say
from gazeline.errors import GazelineError
from gazeline.study.settings import FixationSettings

MarkersOption = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Markers to use instead of the recording's own: a CSV (time_s, label) or events.tsv."),
]
LeaveOutOption = Annotated[list[str] | None, Option(metavar="ID", help="A participant to leave out; can be repeated.")]
CheckedOnlyOption = Annotated[
    bool, Option("--checked-only", help="Leave out whoever came to an empty seat and passed no check.")
]


def analyse(
    csv: Annotated[list[Path], Argument(metavar="CSV|STUDY", help="A gaze CSV, a study, or the CSVs of many videos.")],
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="The folder for the results.")],
    image: Annotated[list[Path] | None, Option(metavar="FILE", help="The picture that the screen showed.")] = None,
    markers: MarkersOption = None,
    leave_out: LeaveOutOption = None,
    leave_out_poor: Annotated[bool, Option("--leave-out-poor", help="Leave out those flagged as poor.")] = False,
    checked_only: CheckedOnlyOption = False,
    min_duration_s: Annotated[float, Option(min=0, help="The shortest fixation.")] = FixationSettings.min_duration_s,
    min_saccade_px: Annotated[float, Option(min=0, help="Nearer places are one.")] = FixationSettings.min_saccade_px,
    max_gap_s: Annotated[float, Option(min=0, help="The longest gap in a fixation.")] = FixationSettings.max_gap_s,
) -> None:
    """Find fixations, dwell times, blinks and looks, and write their tables and a report."""
    from gazeline.study import analysis

    result = analysis.analyse(
        csv,
        out,
        only_one(image, "--image", "; for several pictures, make a study folder"),
        only_one(markers, "--markers"),
        FixationSettings(min_duration_s, min_saccade_px, max_gap_s),
        leave_out=leave_out or (),
        leave_out_poor=leave_out_poor,
        checked_only=checked_only,
    )
    for line in [*result.summary["warnings"], result.headline, f"Results are in {out}; open {result.report}"]:
        say(line)


def only_one(paths: list[Path] | None, option: str, advice: str = "") -> Path | None:
    """An option that is repeated would otherwise lose all but its last value."""
    if paths and len(paths) > 1:
        raise GazelineError(f"{option} is given {len(paths)} times, and takes one file{advice}")
    return paths[0] if paths else None
