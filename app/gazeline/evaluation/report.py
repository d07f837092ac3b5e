"""The evaluation as one HTML page that needs no other file, and runs no script."""

import base64
from collections import Counter
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from itertools import zip_longest

import cv2
import numpy as np

from gazeline.evaluation.charts import error_map, predicted_against_true
from gazeline.evaluation.outcomes import Measure, Outcomes
from gazeline.evaluation.presentation import Grid, axes_grid, group_grid, headline, quantity, title
from gazeline.evaluation.summary import Summary
from gazeline.labelled.folder import LabelledFolder
from gazeline.labelled.row import Row
from gazeline.sample import GazeSample
from gazeline.sources.frame import Frame

_WORST, _WORST_A_SUBJECT, _UNANSWERED = 24, 4, 8
_PICTURE_PX = (320, 200)
_PICTURE_WIDTH_MM, _ARROW_MM = 160.0, 120.0


def report_html(summary: Summary, outcomes: Outcomes, folder: LabelledFolder, samples: Sequence[GazeSample]) -> str:
    def tables(*groupings: str) -> str:
        return "".join(_group_table(summary, grouping) for grouping in groupings)

    def figure(row: int, remark: str) -> str:
        index = outcomes.indices[row]
        return _figure(folder, folder.rows[index], samples[index], remark)

    measures = outcomes.measures
    unanswered = np.flatnonzero(~outcomes.answered)
    sections = [
        (
            "Predicted against true",
            "Gain is the slope of the dots, and bias their mean height above the diagonal.",
            "".join(predicted_against_true(each, column) for each in measures for column in (0, 1))
            + _table(axes_grid(summary)),
        ),
        (
            "By gaze direction",
            "Mean error by where the person truly looks. Yaw is positive to the picture's right, pitch upwards.",
            "".join(map(error_map, measures)) + f"<div>{tables('gaze_yaw', 'gaze_pitch')}</div>" if measures else "",
        ),
        ("By head pose", "Each row is counted at the nearest angle listed.", tables("head_yaw", "head_pitch")),
        ("By uncertainty", "From the fifth that the model is surest of to the least sure.", tables("uncertainty")),
        ("By subject", "Expected is the model's own estimate of its error.", tables("subject", "recording")),
        (
            "Worst samples",
            'The <b class="true">label</b> and the <b class="predicted">prediction</b>. '
            "The pictures are shared out among the subjects.",
            "".join(
                figure(row, quantity(measure.errors[row], measure.unit))
                for measure in measures[:1]
                for row in _worst(measure, outcomes.subjects)
            ),
        ),
        (
            "Not answered",
            f"Up to {_UNANSWERED} of the {len(unanswered)} rows that have no answer, and so no error.",
            "".join(figure(row, "no answer") for row in unanswered[:: len(unanswered) // _UNANSWERED + 1]),
        ),
    ]
    figures = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in headline(summary))
    body = "\n".join(
        f'<section><h2>{heading}</h2><p>{note}</p><div class="flow">{content}</div></section>'
        for heading, note, content in sections
        if content
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title(summary))}</title>"
        f"<style>{files(__package__).joinpath('report.css').read_text('utf-8')}</style></head>\n"
        f"<body><h1>Gazeline evaluation</h1><p>{escape(title(summary))}</p><dl>{figures}</dl>\n{body}</body></html>\n"
    )


def _table(grid: Grid, last_cells: Sequence[str] = ()) -> str:
    """`last_cells` are HTML, one for each row; the grid is text."""
    header = "".join(f"<th>{escape(cell)}</th>" for cell in grid.header)
    rows = "".join(
        "<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + last + "</tr>"
        for row, last in zip_longest(grid.rows, last_cells, fillvalue="")
    )
    return f"<table><tr>{header}</tr>{rows}</table>" if rows else ""


def _group_table(summary: Summary, grouping: str) -> str:
    in_degrees = summary.score.mean_error_deg is not None
    scores = summary.by[grouping].values()
    means = [(score.mean_error_deg if in_degrees else score.mean_error_px) or 0 for score in scores]
    longest = max(means, default=0) or 1
    bars = [f'<td class="bar"><div style="width:{mean / longest:.0%}"></div></td>' for mean in means]
    return _table(group_grid(summary, grouping), bars)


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


def _figure(folder: LabelledFolder, row: Row, sample: GazeSample, remark: str) -> str:
    frame = folder.frame(row)
    origin_mm = np.array([sample.origin_x_mm, sample.origin_y_mm, sample.origin_z_mm], float)
    found = sample.status != "no_face"
    centre_px, scale = _around_eyes(frame, origin_mm) if found else _whole(frame)
    shift_px = np.divide(_PICTURE_PX, 2) - centre_px * scale
    small = cv2.resize(frame.image, None, fx=min(scale, 1), fy=min(scale, 1), interpolation=cv2.INTER_AREA)
    picture = cv2.warpAffine(small, np.column_stack([np.eye(2) * max(scale, 1), shift_px]), _PICTURE_PX)
    arrows = ""
    for kind, direction in (("true", row.gaze), ("predicted", sample.direction)):
        if found and direction is not None:
            ends_px = frame.camera.project(np.array([origin_mm, origin_mm + _ARROW_MM * direction])) * scale + shift_px
            (x, y), (tip_x, tip_y) = ends_px.round(1)
            arrows += (
                f'<g class="{kind}"><path d="M{x} {y}L{tip_x} {tip_y}"/><circle cx="{tip_x}" cy="{tip_y}" r="3"/></g>'
            )
    jpeg = base64.b64encode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()).decode()
    line = folder.rows.table.lines[row.index]
    return (
        f'<figure><img alt="" src="data:image/jpeg;base64,{jpeg}">'
        f'<svg viewBox="0 0 {_PICTURE_PX[0]} {_PICTURE_PX[1]}">{arrows}</svg>'
        f"<figcaption><b>{remark}</b>, {sample.status}, row {line}<br>{escape(row.file)}</figcaption></figure>"
    )


def _around_eyes(frame: Frame, origin_mm: np.ndarray) -> tuple[np.ndarray, float]:
    """The frame's pixel at the picture's centre, and the picture's pixels for one of the frame's."""
    width_px = _PICTURE_WIDTH_MM * frame.camera.matrix[0, 0] / origin_mm[2]
    return frame.camera.project(origin_mm[None])[0], _PICTURE_PX[0] / width_px


def _whole(frame: Frame) -> tuple[np.ndarray, float]:
    size_px = np.array(frame.image.shape[1::-1])
    return size_px / 2, float((_PICTURE_PX / size_px).min())
