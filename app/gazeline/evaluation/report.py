"""The evaluation as one HTML page that needs no other file, and runs no script."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from gazeline.evaluation.charts import error_map, predicted_against_true
from gazeline.evaluation.outcomes import Measure, Outcomes
from gazeline.evaluation.pages import render_page
from gazeline.evaluation.presentation import axes_grid, group_grid, headline, quantity, title
from gazeline.evaluation.summary import Summary
from gazeline.labelled.folder import LabelledFolder
from gazeline.sample import GazeSample
from gazeline.sources.frame import Frame

_WORST, _WORST_A_SUBJECT, _UNANSWERED = 24, 4, 8
_PICTURE_PX = (320, 200)
_PICTURE_WIDTH_MM, _ARROW_MM = 160.0, 120.0


def report_html(summary: Summary, outcomes: Outcomes, folder: LabelledFolder, samples: Sequence[GazeSample]) -> str:
    def example(row: int, remark: str) -> dict[str, Any]:
        return _example(folder, samples, outcomes.indices[row]) | {"remark": remark}

    measures, unanswered = outcomes.measures, np.flatnonzero(~outcomes.answered)
    worst = [(row, each.errors[row], each.unit) for each in measures[:1] for row in _worst(each, outcomes.subjects)]
    return render_page(
        "evaluation/report.html",
        "evaluation",
        summary=summary,
        title=title(summary),
        headline=headline(summary),
        axes=axes_grid(summary),
        group_grid=group_grid,
        scatter_plots=[predicted_against_true(each, column) for each in measures for column in (0, 1)],
        error_maps=list(map(error_map, measures)),
        worst=[example(row, quantity(error, unit)) for row, error, unit in worst],
        unanswered=[example(int(row), "no answer") for row in unanswered[:: len(unanswered) // _UNANSWERED + 1]],
        unanswered_rows=len(unanswered),
    )


def _worst(measure: Measure, subjects: np.ndarray) -> list[int]:
    """One hard person would otherwise fill the page."""
    most = max(_WORST_A_SUBJECT, _WORST // len(set(subjects)))
    known = np.flatnonzero(~np.isnan(measure.errors))
    shown: Counter[str] = Counter()
    worst = []
    for row in known[np.argsort(-measure.errors[known])]:
        shown[subjects[row]] += 1
        if shown[subjects[row]] <= most:
            worst.append(row)
    return worst[:_WORST]


def _example(folder: LabelledFolder, samples: Sequence[GazeSample], index: int) -> dict[str, Any]:
    """A row's picture, with the ends of its true and predicted arrows."""
    row, sample = folder.rows[index], samples[index]
    frame = folder.frame(row)
    origin_mm = np.array([sample.origin_x_mm, sample.origin_y_mm, sample.origin_z_mm], float)
    found = sample.status != "no_face"
    centre_px, scale = _around_eyes(frame, origin_mm) if found else _whole(frame)
    shift_px = np.divide(_PICTURE_PX, 2) - centre_px * scale
    small = cv2.resize(frame.image, None, fx=min(scale, 1), fy=min(scale, 1), interpolation=cv2.INTER_AREA)
    picture = cv2.warpAffine(small, np.column_stack([np.eye(2) * max(scale, 1), shift_px]), _PICTURE_PX)
    arrows = {
        kind: (frame.camera.project(np.array([origin_mm, origin_mm + _ARROW_MM * gaze])) * scale + shift_px).round(1)
        for kind, gaze in (("true", row.gaze), ("predicted", sample.direction))
        if found and gaze is not None
    }
    line = folder.rows.table.lines[row.index]
    return {"picture": picture, "arrows": arrows, "status": sample.status, "line": line, "file": row.file}


def _around_eyes(frame: Frame, origin_mm: np.ndarray) -> tuple[np.ndarray, float]:
    """The frame's pixel at the picture's centre, and the picture's pixels for one of the frame's."""
    width_px = _PICTURE_WIDTH_MM * frame.camera.matrix[0, 0] / origin_mm[2]
    return frame.camera.project(origin_mm[None])[0], _PICTURE_PX[0] / width_px


def _whole(frame: Frame) -> tuple[np.ndarray, float]:
    size_px = np.array(frame.size_px)
    return size_px / 2, float((_PICTURE_PX / size_px).min())
