"""A summary in words and cells, worked out once for the terminal and the report."""

from dataclasses import dataclass

from gazeline.evaluation.summary import Score, Summary

_UNITS = {"deg": ("°", 2), "px": (" px", 0)}
_GROUPINGS = {
    "subject": ("Subject", "{}"),
    "recording": ("Recording", "{}"),
    "head_yaw": ("Head yaw", "{}°"),
    "head_pitch": ("Head pitch", "{}°"),
    "gaze_yaw": ("Gaze yaw", "{}°"),
    "gaze_pitch": ("Gaze pitch", "{}°"),
    "uncertainty": ("Uncertainty", "fifth {}"),
}
_MOST_TERMINAL_ROWS = 60


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[list[str]]
    bars: tuple[float, ...] = ()
    """Each row's mean error, as a share of the largest."""


def quantity(value: float | None, unit: str, sign: str = "") -> str:
    symbol, decimals = _UNITS[unit]
    return "" if value is None else f"{value:{sign}z.{decimals}f}{symbol}"


def title(summary: Summary) -> str:
    return f"{summary.folder}: {summary.model} model, {'' if summary.calibrated else 'not '}calibrated"


def headline(summary: Summary) -> list[tuple[str, str]]:
    """Names and values. An undefined error keeps its line, empty."""
    score = summary.score
    figures = [
        ("Mean error", _both(score.mean_error_deg, score.mean_error_px)),
        ("Median error", _both(score.median_error_deg, score.median_error_px)),
        ("Answered", f"{_share(score)} ({score.answered} of {score.rows} rows)".strip()),
    ]
    if len(summary.by["subject"]) > 1 and summary.mean_of_subjects_deg is not None:
        figures.insert(2, ("Mean of subjects", quantity(summary.mean_of_subjects_deg, "deg")))
    return figures


def axes_grid(summary: Summary) -> Grid:
    rows = [
        [
            name.replace("_", " "),
            "" if axis.gain is None else f"{axis.gain:z.2f}",
            quantity(axis.bias, axis.unit, "+"),
            quantity(axis.subject_bias_spread, axis.unit),
        ]
        for name, axis in summary.axes.items()
    ]
    return Grid(["Axis", "Gain", "Bias", "Spread of subjects' bias"], rows)


def group_grid(summary: Summary, grouping: str) -> Grid:
    heading, label = _GROUPINGS[grouping]
    rows = [
        [
            label.format(name),
            str(score.rows),
            _share(score),
            quantity(score.mean_uncertainty_deg, "deg"),
            _both(score.mean_error_deg, score.mean_error_px),
            _both(score.median_error_deg, score.median_error_px),
        ]
        for name, score in summary.by[grouping].items()
    ]
    measure = "mean_error_px" if summary.score.mean_error_deg is None else "mean_error_deg"
    means = [getattr(score, measure) or 0 for score in summary.by[grouping].values()]
    largest = max(means, default=0) or 1
    bars = tuple(mean / largest for mean in means)
    return Grid([heading, "Rows", "Answered", "Expected", "Mean", "Median"], rows, bars)


def as_text(summary: Summary) -> str:
    """The headline comes last, where it is in view when the command ends."""
    grids = [group_grid(summary, name) for name in ("subject", "recording", "head_yaw", "head_pitch", "uncertainty")]
    blocks = [_grid_text(grid) for grid in (*grids, axes_grid(summary)) if grid.rows]
    figures = [f"{name:<18}{value}".rstrip() for name, value in headline(summary)]
    return "\n\n".join([*blocks, "\n".join([title(summary), *figures])])


def _grid_text(grid: Grid) -> str:
    rows = [grid.header, *grid.rows[:_MOST_TERMINAL_ROWS]]
    names = ["".join(letter if letter.isprintable() else "?" for letter in row[0]) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, row[1:], widths[1:], strict=True)]).rstrip()
        for name, row in zip(names, rows, strict=True)
    ]
    if more := len(grid.rows[_MOST_TERMINAL_ROWS:]):
        lines.append(f"and {more} more, which --json lists")
    return "\n".join(lines)


def _both(value_deg: float | None, value_px: float | None) -> str:
    return ", ".join(filter(None, [quantity(value_deg, "deg"), quantity(value_px, "px")]))


def _share(score: Score) -> str:
    # Rounded down, so that 100% means every row.
    return f"{1000 * score.answered // score.rows / 10:.1f}%" if score.rows else ""
