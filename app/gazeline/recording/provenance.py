"""Gathers a recording's sidecar from the results that it is given."""

import platform
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from gazeline.calibration.correction import Correction
from gazeline.recording import sidecar
from gazeline.runtime import onnxruntime
from gazeline.sources import Source
from gazeline.sources.clock import CLOCK_NAME, now_s
from gazeline.storage.atomic import write_atomically
from gazeline.tracker import Tracked

SOURCE_CLOCK_NAME = "source"


class Provenance:
    """Writes the sidecar at the first frame and at each change of user, so that it outlasts a crash, and at the end."""

    def __init__(
        self,
        path: Path,
        source: Source | None,
        first: Tracked,
        time_s: float,
        video: sidecar.VideoInfo | None,
        notes: Mapping[str, object],
    ) -> None:
        self._path, self._correction, self._notes = path, first.correction, notes
        self._frames = self._faces = 0
        self._origins_mm = np.zeros(3)
        frame = first.frame
        clock, clock_s = (CLOCK_NAME, now_s()) if source and source.live else (SOURCE_CLOCK_NAME, time_s)
        self._sidecar = sidecar.Sidecar(
            versions={
                "gazeline": version("gazeline"),
                "python": platform.python_version(),
                "system": f"{platform.system()} {platform.release()}",
                "numpy": np.__version__,
                "opencv": cv2.__version__,
                "onnxruntime": onnxruntime.__version__,
            },
            source=source.name if source else "frames from Python",
            clock=sidecar.ClockInfo(name=clock, time_s=clock_s, utc=datetime.now(UTC)),
            model=sidecar.ModelInfo.model_validate(first.model, from_attributes=True),
            smoothing=first.smoothing,
            camera=sidecar.CameraInfo(
                size_px=frame.size_px,
                camera_matrix=frame.camera.matrix.tolist(),
                dist_coeff=frame.camera.distortion.ravel().tolist(),
                assumed=frame.camera.assumed,
                has_depth=frame.depth_mm is not None,
            ),
            screen=None,
            profile=None,
            video=video,
            frames=None,
        )
        self.save()

    def follow(self, tracked: Tracked, time_s: float) -> None:
        self._frames += 1
        if self._sidecar.video and not tracked.frame.image.size:
            self._sidecar.video.missing_frames += 1
        if tracked.faces and tracked.faces[0].sample.screen_x_px is not None:
            self._faces += 1
            self._origins_mm += tracked.faces[0].observation.origin_mm
            self._correction = tracked.correction or self._correction
        if (face_id := tracked.user_id) is not None:
            seat, checked = self._sidecar.seat, not tracked.needs_check
            if not seat or (seat[-1].face_id, seat[-1].checked) != (face_id, checked):
                seat.append(sidecar.SeatChange(time_s=time_s, face_id=face_id, checked=checked))
                self.save()

    def finish(self) -> None:
        self._sidecar.frames = self._frames
        self.save()

    def save(self) -> None:
        if correction := self._correction:
            self._sidecar.profile = sidecar.ProfileInfo.model_validate(correction.profile, from_attributes=True)
            self._sidecar.screen = self._screen(correction)
        write_atomically(self._path, self._sidecar.model_copy(update=self._notes).model_dump_json(indent=2) + "\n")

    def _screen(self, correction: Correction) -> sidecar.ScreenInfo | None:
        """Until the eyes have been seen, they are taken to be where they were at calibration."""
        if (screen := correction.calibration.screen) is None:
            return None
        calibrated_mm = [shot.observation.origin_mm for shot in correction.profile.shots] or [np.zeros(3)]
        origin_mm = self._origins_mm / self._faces if self._faces else np.mean(calibrated_mm, axis=0)
        return sidecar.ScreenInfo(
            name=correction.display.name if correction.display else "",
            size_px=screen.size_px,
            size_mm=screen.size_mm.round(1).tolist(),
            distance_mm=max(round(float(screen.axes[2] @ (origin_mm - screen.centre_mm)), 1), 1),
        )
