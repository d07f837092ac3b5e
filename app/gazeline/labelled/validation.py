"""What `labels.csv` must satisfy, checked on whole columns before any image is opened."""

import os

import numpy as np

from gazeline.errors import GazelineError
from gazeline.labelled.row import CORNER_COLUMNS, GAZE_COLUMNS, TARGET_COLUMNS
from gazeline.storage.tables import Table

_SHORTEST_GAZE = 1e-6
_LEAST_EYE_SPACING_PX = 4.0


def check_labels(table: Table, labels_required: bool) -> None:
    """Raise for the first fault, naming its row."""
    if not len(table):
        raise GazelineError(f"{table.path}: there are no rows under the header")
    for name in ("file", "subject"):
        if "" in table.text[name]:
            raise table.error(table.text[name].index(""), f"{name} is empty")
    for name in ("subject", "recording"):
        _check_spelling(table, name)

    gaze = table.together(GAZE_COLUMNS)
    table.refuse(np.linalg.norm(gaze, axis=1) < _SHORTEST_GAZE, "the gaze vector has zero length")
    # A screen's size may stand on a row that has no target; a target needs the size.
    target, screen = table.together(TARGET_COLUMNS[:2]), table.together(TARGET_COLUMNS[2:])
    if TARGET_COLUMNS[0] in table.numbers:
        table.require(TARGET_COLUMNS)
    has_target = ~np.isnan(target[:, 0])
    table.refuse(has_target & ~(screen >= 1).all(1), "screen_width_px and screen_height_px must be above zero")
    if labels_required:
        _require_label_columns(table)
        table.refuse(np.isnan(gaze[:, 0]) & ~has_target, "no label, as neither a gaze vector nor a target is given")

    eyes_px = table.together(CORNER_COLUMNS).reshape(-1, 2, 2, 2).mean(2)
    spacing_px = np.linalg.norm(eyes_px[:, 0] - eyes_px[:, 1], axis=1)
    table.refuse(spacing_px < _LEAST_EYE_SPACING_PX, "the eye corners put both eyes in one place; give them in pixels")
    head_yaw_deg = table.together(["head_yaw_deg"])[:, 0]
    table.refuse((np.abs(head_yaw_deg) >= 90) & (spacing_px > 0), "with eye corners, head_yaw_deg must be within ±90")
    calibration = np.nan_to_num(table.together(["calibration"])[:, 0])
    table.refuse((calibration != 0) & (calibration != 1), "calibration must be 0, 1 or empty")
    _check_files(table)


def check_scorable(table: Table, calibrate: bool) -> None:
    """Evaluation takes rows without a label, which it predicts and does not score, but not a file without any."""
    _require_label_columns(table)
    if calibrate and not (table.together(["calibration"]) == 1).any():
        raise GazelineError(f"{table.path}: nothing to calibrate from, as no row has 1 in a column named calibration")


def _require_label_columns(table: Table) -> None:
    if GAZE_COLUMNS[0] not in table.numbers and TARGET_COLUMNS[0] not in table.numbers:
        wanted = f"{', '.join(GAZE_COLUMNS)}, nor {', '.join(TARGET_COLUMNS)}"
        raise GazelineError(f"{table.path}, row {table.header_line}: the header has no columns {wanted}")


def _check_spelling(table: Table, column: str) -> None:
    """A slip of the shift key would make two people of one, and put them on both sides of a split."""
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(table.text.get(column, [])):
        if (first := spellings.setdefault(name.casefold(), name)) != name:
            index = table.text[column].index(name)
            raise table.error(index, f"{column} {name} is spelt {first} above; use one spelling")


def _check_files(table: Table) -> None:
    folder = f"{table.path.parent}{os.sep}"
    for column, kind in (("file", "image"), ("depth_file", "depth image"), ("camera_file", "camera file")):
        names = table.text.get(column, [])
        # Plain strings: for a million rows, Path objects cost several times the look-ups themselves.
        missing = {
            name
            for name in dict.fromkeys(names)
            if name and not os.path.isfile(os.path.join(folder, name.replace("\\", "/")))  # noqa: PTH113, PTH118
        }
        if missing:
            faulty = np.array([name in missing for name in names])
            table.refuse(faulty, f"the {kind} {names[faulty.argmax()]} is missing")
