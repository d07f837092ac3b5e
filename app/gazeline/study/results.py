"""The folder of results: which files it has, and writing them all or not at all."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gazeline.evaluation.pages import page_kind
from gazeline.recording.outputs import OVERLAY
from gazeline.storage.atomic import write_together
from gazeline.storage.csv_file import Rows, csv_bytes
from gazeline.storage.outputs import Inputs, Kind, check_replaceable, file_head
from gazeline.study.coding import TARGETS

FORMAT_VERSION = 1
SUMMARY, REPORT = "summary.json", "report.html"

_FIXATION = "start_s,end_s,x_px,y_px,duration_s,samples,spread_px,trial,label"
_LOOK = "face_id,start_s,end_s,target,basis"
HEADERS = {
    "fixations": {"one": _FIXATION, "study": f"participant,stimulus,{_FIXATION},stimulus_x_px,stimulus_y_px"},
    "blinks": {"one": "start_s,end_s", "video": "start_s,end_s,face_id", "videos": "video,start_s,end_s,face_id"},
    "looks": {"video": _LOOK, "videos": f"video,{_LOOK}"},
    "totals": {"videos": "video,face_id,in_view_s,blinks,blinks_per_minute," + ",".join(f"{to}_s" for to in TARGETS)},
    "dwell": {"study": "participant,stimulus,area,dwell_s,fixations,visits,first_fixation_s"},
    "participants": {
        "study": "participant,screen,stimuli,accuracy_deg,accuracy_px,drift_deg,precision_rms_deg,precision_rms_px,"
        "data_loss,unchecked,poor,left_out"
    },
}
"""Of each table, by what was analysed. A file with any other header is not Gazeline's, or has been worked on."""
_PICTURE = re.compile(r"(heatmap|scanpath)\.png|trials/\d{3}-(heatmap|scanpath)\.jpg")


def table_file(name: str, form: str, rows: Rows) -> dict[str, bytes]:
    return {f"{name}.csv": csv_bytes(HEADERS[name][form].split(","), rows)}


def write_results(out: Path, files: Mapping[str, bytes], summary: Mapping[str, Any], inputs: Inputs) -> None:
    """Replace an earlier analysis whole, and nothing else. The caller guards the folder."""
    files, inputs = {**files, SUMMARY: (json.dumps(summary, indent=2) + "\n").encode()}, list(inputs)
    # Version 0.1 did not stamp its pictures.
    unstamped = (out / SUMMARY).is_file() and _is_summary(out / SUMMARY) and not (out / REPORT).exists()
    kind = Kind("a result of `gazeline analyse`", lambda path: _is_result(path.relative_to(out), path, unstamped))
    for path in filter(Path.exists, map(out.joinpath, files)):
        check_replaceable(path, inputs, kind)
    # What an earlier analysis wrote and this one does not would pass for this one's.
    earlier = [path for path in (*out.glob("*"), *out.glob("trials/*")) if kind.recognises(path)]
    given = {path.resolve() for path in inputs if path}
    write_together(out, files, [path for path in earlier if path.resolve() not in given])


def is_result_table(path: Path) -> bool:
    headers = HEADERS.get(path.stem)
    return headers is not None and file_head(path).split(b"\n")[0].decode(errors="replace") in headers.values()


def _is_result(name: Path, path: Path, unstamped: bool) -> bool:
    if not path.is_file():
        return False
    if _PICTURE.fullmatch(name.as_posix()):
        return unstamped or OVERLAY.recognises(path)
    if name.as_posix() == f"{name.stem}.csv":
        return is_result_table(path)
    if name.as_posix() == REPORT:
        return page_kind("analysis").recognises(path)
    return name.as_posix() == SUMMARY and _is_summary(path)


def _is_summary(path: Path) -> bool:
    return bool(re.match(rb'\{\s*"format_version": \d+,\s*"(start_s|analysed)":', file_head(path)))
