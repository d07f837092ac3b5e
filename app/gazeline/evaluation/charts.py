"""The report's charts, as SVG."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gazeline.evaluation.outcomes import Measure
from gazeline.evaluation.presentation import quantity

_LEFT, _TOP, _SIDE = 56, 12, 320
_MOST_DOTS = 3000


@dataclass(frozen=True)
class _Scale:
    """From values to a chart's pixels, in cells that each have a round value at their middle."""

    ticks: np.ndarray
    edges: np.ndarray
    start_px: float
    end_px: float

    @classmethod
    def covering(cls, values: np.ndarray, start_px: float, end_px: float) -> Self:
        low, high = values.min(), values.max()
        rough = max(high - low, 1) / 8
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
        step = steps[steps >= rough][0]
        ticks = np.arange(np.round(low / step), np.round(high / step) + 1) * step
        return cls(ticks, np.append(ticks - step / 2, ticks[-1] + step / 2), start_px, end_px)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.interp(values, self.edges[[0, -1]], [self.start_px, self.end_px]).round(1)


def predicted_against_true(measure: Measure, column: int) -> str:
    """Dots on the diagonal are right. A far stray is drawn at the edge, so that it cannot squeeze the rest."""
    known = ~np.isnan(measure.errors)
    true, predicted = measure.true[known, column], measure.predicted[known, column]
    x = _Scale.covering(np.append(true, np.percentile(predicted, [0.5, 99.5])), _LEFT, _LEFT + _SIDE)
    y = _Scale(x.ticks, x.edges, _TOP + _SIDE, _TOP)
    shown = np.random.default_rng(0).permutation(len(true))[:_MOST_DOTS]
    dots = "".join(
        f'<circle cx="{a}" cy="{b}" r="2"/>' for a, b in zip(x(true[shown]), y(predicted[shown]), strict=True)
    )
    diagonal = f'<path class="diagonal" d="M{_LEFT} {_TOP + _SIDE}l{_SIDE} -{_SIDE}"/>'
    rules = "".join(f"M{a} {_TOP}v{_SIDE}M{_LEFT} {b}h{_SIDE}" for a, b in zip(x(x.ticks), y(y.ticks), strict=True))
    drawing = f'<path class="rules" d="{rules}"/><g class="dots">{dots}</g>{diagonal}'
    name = _axis_name(measure, column)
    return _chart(x, y, f"True {name}", f"Predicted {name}", drawing)


def error_map(measure: Measure) -> str:
    """The mean error by where the person truly looks, as the picture or the screen has it."""
    known = ~np.isnan(measure.errors)
    true, errors = measure.true[known], measure.errors[known]
    x = _Scale.covering(true[:, 0], _LEFT, _LEFT + _SIDE)
    y = _Scale.covering(true[:, 1], *((_TOP + _SIDE, _TOP) if measure.unit == "deg" else (_TOP, _TOP + _SIDE)))
    counts, totals = (np.histogramdd(true, [x.edges, y.edges], weights=each)[0] for each in (None, errors))
    means = totals / np.maximum(counts, 1)
    cells = []
    for i, j in np.argwhere(counts):
        (left, right), (top, bottom) = x(x.edges[i : i + 2]), sorted(y(y.edges[j : j + 2]))
        shade = 0.8 * means[i, j] / max(means.max(), 1e-9)
        cells.append(
            f'<rect class="cell" x="{left}" y="{top}" width="{right - left:.1f}" height="{bottom - top:.1f}" '
            f'fill-opacity="{shade:.2f}"><title>{quantity(means[i, j], measure.unit)} over {counts[i, j]:.0f} rows'
            f'</title></rect><text class="value" x="{(left + right) / 2:.1f}" y="{(top + bottom) / 2 + 4:.1f}">'
            f"{means[i, j]:.{1 if measure.unit == 'deg' else 0}f}</text>"
        )
    return _chart(x, y, f"True {_axis_name(measure, 0)}", f"True {_axis_name(measure, 1)}", "".join(cells))


def _axis_name(measure: Measure, column: int) -> str:
    return f"{measure.axes[column].replace('_', ' ')} ({'°' if measure.unit == 'deg' else 'px'})"


def _chart(x: _Scale, y: _Scale, x_name: str, y_name: str, drawing: str) -> str:
    bottom = _TOP + _SIDE
    numbers = [f'<text x="{x(tick)}" y="{bottom + 16}">{tick:zg}</text>' for tick in x.ticks]
    numbers += [f'<text class="left" x="{_LEFT - 6}" y="{y(tick) + 4:.1f}">{tick:zg}</text>' for tick in y.ticks]
    return (
        f'<svg class="chart" viewBox="0 0 {_LEFT + _SIDE + 20} {bottom + 44}" role="img" '
        f'aria-label="{y_name} against {x_name}">{drawing}{"".join(numbers)}'
        f'<text x="{_LEFT + _SIDE / 2}" y="{bottom + 36}">{x_name}</text>'
        f'<text transform="translate(12 {_TOP + _SIDE / 2}) rotate(-90)">{y_name}</text></svg>'
    )
