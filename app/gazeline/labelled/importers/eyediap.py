"""EYEDIAP: `Data/1_A_CS_M/` with the Kinect's two videos, their calibrations, and text files of a line a frame.

Eyes, head and the floating ball are in metres in a world frame whose y is up and whose z points at the camera.
Screen targets are in the colour camera's own frame.
"""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import av
import numpy as np

from gazeline.errors import GazelineError
from gazeline.labelled.importers.eyediap_kinect import DepthRegistration, Sensor, read_sensor
from gazeline.labelled.importers.part import Part, Pictures, Skipped, aimed, search
from gazeline.labelled.row import Row
from gazeline.sources.images import natural_order

EXPECTED = "Data/1_A_CS_M/rgb_vga.mov"
_SESSION_NAME = re.compile(r"\d+_[AB]_(CS|DS|FT)_[SM]")
_FRAME_RATE_HZ = 30.0
_REACTION_FRAMES = 12
"""After a target jumps, the eyes take up to 0.4 s to arrive."""
_STATES = {"BK": "marked as a blink", "NL": "marked as not looking at the target"}

_log = logging.getLogger(__name__)


def find_parts(source: Path) -> list[Part]:
    folders = sorted({path.parent for path in search(source, "rgb_vga*", every_depth=True)}, key=natural_order)
    # The gaze states are a download of their own, which people unpack at various depths.
    states = {path.parent.name: path for path in source.rglob("gaze_state.txt")}
    return [_Session(folder, states.get(folder.name)) for folder in folders if _SESSION_NAME.fullmatch(folder.name)]


class _Session:
    def __init__(self, folder: Path, states: Path | None) -> None:
        self.name = folder.name
        self._folder, self._states = folder, states

    def rows(self) -> Iterator[Row | Skipped]:
        colour = read_sensor(self._folder / "rgb_vga_calibration.txt")
        eyes = _read_track(self._folder / "eye_tracking.txt", 18)
        heads = _read_track(self._folder / "head_pose.txt", 12)
        targets_mm = self._targets_mm(colour)
        frames = sorted({*eyes, *heads, *targets_mm})
        faults = self._faults(targets_mm, frames)
        for frame in frames:
            row = Row(
                f"{self.name}/{frame:05d}.jpg",
                subject=self.name.partition("_")[0],
                recording=self.name,
                time_s=frame / _FRAME_RATE_HZ,
                depth_file=f"{self.name}/{frame:05d}_depth.png",
                camera_file=f"{self.name}/camera.yaml",
                index=frame,
            )
            if frame in faults:
                yield Skipped(row.file, faults[frame])
            elif frame not in eyes or frame not in heads:
                yield Skipped(row.file, "head not tracked")
            elif frame not in targets_mm:
                yield Skipped(row.file, "target not tracked")
            else:
                eyes_mm = colour.from_world(eyes[frame][-6:].reshape(2, 3).mean(0) * 1000)
                # The publisher's head axes have z along the nose.
                nose = heads[frame][:9].reshape(3, 3)[:, 2] @ colour.camera_to_world
                yield aimed(row, eyes_mm, targets_mm[frame], nose)

    def pictures(self, rows: Sequence[Row]) -> Iterator[Callable[[], Pictures]]:
        colour = read_sensor(self._folder / "rgb_vga_calibration.txt")
        register = DepthRegistration(self._folder / "depth_calibration.txt", colour)
        frames = [row.index for row in rows]
        images, depths = (_read_frames(self._folder / name, frames) for name in ("rgb_vga.mov", "depth.mov"))
        for image, packed in zip(images, depths, strict=True):
            yield partial(_registered, image, packed, colour, register)

    def _targets_mm(self, colour: Sensor) -> dict[int, np.ndarray]:
        ball = "_FT_" in self.name
        track = _read_track(self._folder / ("ball_tracking.txt" if ball else "screen_coordinates.txt"), 3)
        given_mm = np.array([values[-3:] for values in track.values()]).reshape(-1, 3) * 1000
        moved_mm = colour.from_world(given_mm)
        # The file does not say which frame screen targets are in. The screen stands beside the camera, though,
        # and the wrong reading puts it a metre away, behind the person.
        in_world = ball or np.abs(moved_mm[:, 2]).sum() < np.abs(given_mm[:, 2]).sum()
        return dict(zip(track, moved_mm if in_world else given_mm, strict=True))

    def _faults(self, targets_mm: dict[int, np.ndarray], frames: list[int]) -> dict[int, str]:
        """Why the person may not be looking at the target, by frame."""
        if self._states:
            lines = [line.split() for line in self._states.read_text("utf-8", "replace").splitlines()]
            states = {int(words[0]): words[1] for words in lines if len(words) > 1 and words[0].isdecimal()}
            return {
                frame: _STATES.get(states.get(frame, ""), "gaze state not marked as good")
                for frame in frames
                if states.get(frame) != "OK"
            }
        if "_DS_" not in self.name:
            _log.warning("%s has no gaze_state.txt, so its blinks and glances away keep wrong labels", self.name)
            return {}
        jumps = [
            frame
            for frame, target_mm in targets_mm.items()
            if not np.array_equal(targets_mm.get(frame - 1, target_mm), target_mm)
        ]
        return {jump + late: "eyes on their way to a new target" for jump in jumps for late in range(_REACTION_FRAMES)}


def _read_track(path: Path, least_values: int) -> dict[int, np.ndarray]:
    """Values by frame number. A frame whose tracking was lost has blanks, or a position of zero, and is left out."""
    track = {}
    for line in path.read_text("utf-8", "replace").splitlines():
        try:
            frame, *values = map(float, line.rstrip("; ").split(";"))
        except ValueError:
            continue
        if len(values) >= least_values and any(values[-3:]) and np.isfinite([frame, *values]).all():
            track[int(frame)] = np.array(values)
    if not track:
        raise GazelineError(f"{path}: no line holds a frame number and {least_values} values between semicolons")
    return track


def _read_frames(path: Path, frames: Sequence[int]) -> Iterator[np.ndarray]:
    """The pictures with these rising numbers. Annotations count frames, so nothing is sought by time or dropped."""
    try:
        with av.open(path) as video:
            decoded = enumerate(video.decode(video=0))
            for wanted in frames:
                found = next((frame for number, frame in decoded if number == wanted), None)
                if found is None:
                    raise GazelineError(f"{path}: the video ends before frame {wanted}")
                yield found.to_ndarray(format="bgr24")
    except av.FFmpegError as error:
        raise GazelineError(f"{path}: {error.strerror}") from None


def _registered(image: np.ndarray, packed: np.ndarray, colour: Sensor, register: DepthRegistration) -> Pictures:
    if image.shape[1::-1] != colour.size_px:
        raise GazelineError("rgb_vga.mov is not of the size that rgb_vga_calibration.txt gives")
    return Pictures(image, colour.camera, register(packed))
