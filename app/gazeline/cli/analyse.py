"""`gazeline analyse`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gazeline.cli.console import say
from gazeline.study.settings import FixationSettings

CsvArgument = Annotated[Path, Argument(metavar="CSV", help="A gaze CSV with points on the screen.")]
MarkersOption = Annotated[
    Path | None, Option(metavar="CSV", help="Markers (time_s, label) to use instead of the recording's own.")
]


def analyse(
    csv: CsvArgument,
    out: Annotated[Path, Option("--out", "-o", metavar="DIR", help="The folder for the results.")],
    image: Annotated[Path | None, Option(metavar="FILE", help="The picture that the screen showed.")] = None,
    markers: MarkersOption = None,
    min_duration_s: Annotated[float, Option(min=0, help="The shortest fixation.")] = FixationSettings.min_duration_s,
    min_saccade_px: Annotated[float, Option(min=0, help="Nearer places are one.")] = FixationSettings.min_saccade_px,
    max_gap_s: Annotated[float, Option(min=0, help="The longest gap in a fixation.")] = FixationSettings.max_gap_s,
) -> None:
    """Find fixations and blinks, measure data quality, and draw a heat map and a scan path."""
    from gazeline.study import analysis

    settings = FixationSettings(min_duration_s, min_saccade_px, max_gap_s)
    result = analysis.analyse(csv, out, image, markers, settings)
    for line in [*result.summary["warnings"], result.headline, f"Results are in {out}"]:
        say(line)
