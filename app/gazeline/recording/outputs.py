"""Which files `track` and its like may replace: gaze CSVs and overlays, and a recording only on request."""

from contextlib import suppress
from pathlib import Path

from gazeline.errors import GazelineError, naming
from gazeline.sample import COLUMNS
from gazeline.storage.outputs import Inputs, Kind, check_output, file_head, unused_path

MARKERS_SUFFIX, SIDECAR_SUFFIX = ".markers.csv", ".recording.json"
VIDEO_SUFFIX, CAMERA_SUFFIX = ".mp4", ".camera.yaml"
SCREEN_VIDEO_SUFFIX = ".screen.mp4"
SUFFIXES = (".csv", SIDECAR_SUFFIX, MARKERS_SUFFIX, VIDEO_SUFFIX, CAMERA_SUFFIX, SCREEN_VIDEO_SUFFIX)
"""Of the files that make up a recording."""

OVERLAY_STAMP = "Drawn by Gazeline"
"""In a video's metadata, or after a picture's data. It tells an overlay from a user's own video or picture."""


def _is_gaze_csv(path: Path) -> bool:
    # One with other columns has been through someone's hands, and holds their work.
    return file_head(path).splitlines()[0] == ",".join(COLUMNS).encode()


def _is_overlay(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(OVERLAY_STAMP), 0))
        return OVERLAY_STAMP.encode() in file.read() + file_head(path, 2**24)


GAZE_CSV = Kind("a gaze CSV", _is_gaze_csv)
OVERLAY = Kind("an overlay that Gazeline drew", _is_overlay)


def check_gaze_output(csv: Path, inputs: Inputs = (), replace: bool = False) -> None:
    """`check_output` for a gaze CSV. With `replace` it may be a recording's: then `set_aside` before writing."""
    inputs = list(inputs)
    check_output(csv, inputs, GAZE_CSV)
    files = recording_files(csv)
    if files and not replace:
        raise GazelineError(f"cannot write {csv}: it is part of a recording; choose another name, or give --replace")
    for path in files:
        if any(given and given.exists() and path.samefile(given) for given in inputs):
            raise GazelineError(f"cannot replace the recording {csv}: its {path.name} is also an input")


def recording_files(csv: Path) -> list[Path]:
    """The files of the recording of this name. There are none if it is only a gaze CSV, or only typed markers."""
    if not csv.name or (csv.exists() and not csv.is_file()):
        return []
    markers, sidecar = csv.with_suffix(MARKERS_SUFFIX), csv.with_suffix(SIDECAR_SUFFIX)
    if not (sidecar.exists() or (csv.exists() and markers.exists())):
        return []
    from gazeline.recording.sidecar import read_sidecar

    files = [csv, markers, sidecar, csv.with_suffix(SCREEN_VIDEO_SUFFIX)]
    with suppress(GazelineError, OSError):
        # Otherwise a video of this name is the user's own.
        if read_sidecar(sidecar).video:
            files += map(csv.with_suffix, (VIDEO_SUFFIX, CAMERA_SUFFIX))
    return [path for path in files if path.exists()]


def set_aside(csv: Path) -> Path | None:
    """Move the recording of this name, if there is one, into a folder under `replaced`, and give that folder."""
    if not (files := recording_files(csv)):
        return None
    folder = unused_path(csv.parent / "replaced" / csv.stem)
    with naming(folder):
        folder.mkdir(parents=True)
        for path in files:
            path.rename(folder / path.name)
    return folder
