"""Where `--overlay` goes: into a video, a picture, or a folder of pictures."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from gazeline.errors import GazelineError, naming
from gazeline.live.sink import Sink
from gazeline.overlay import shapes_of
from gazeline.recording.outputs import OVERLAY
from gazeline.recording.painting import OverlayPictures
from gazeline.sources import Source
from gazeline.sources.source import IMAGE_SUFFIXES
from gazeline.storage.outputs import check_output


def check_overlay(path: Path, source: Source, csv: Path | None, inputs: Sequence[Path | None]) -> None:
    stills = [each for each in source.paths if each.suffix.lower() in IMAGE_SUFFIXES]
    into_folder = bool(stills) and _is_folder(path)
    targets = [path / still.name for still in stills] if into_folder else []
    if csv and csv.resolve() in map(Path.resolve, [path, *targets]):
        raise GazelineError(f"cannot write {path}: the CSV goes there too")
    if into_folder and path.resolve() == stills[0].parent.resolve():
        raise GazelineError(f"cannot write into {path}: that would replace the images being read")
    if into_folder and path.is_dir():
        for target, still in zip(targets, stills, strict=True):
            check_output(target, [still], OVERLAY)
        return
    check_output(path, inputs, OVERLAY)
    if not into_folder and (len(stills) != 1 or path.suffix.lower() not in IMAGE_SUFFIXES):
        from gazeline.recording.video import check_video_name

        check_video_name(path)


def overlay_sink(path: Path, head_axes: bool, mesh: bool) -> Sink:
    draw = partial(shapes_of, head_axes=head_axes, mesh=mesh)
    if _is_folder(path):
        with naming(path):
            path.mkdir(exist_ok=True)
    if path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES:
        return OverlayPictures(path, draw)
    from gazeline.recording.video import VideoSink

    return VideoSink(path, draw)


def _is_folder(path: Path) -> bool:
    return path.is_dir() or not (path.suffix or path.exists())
