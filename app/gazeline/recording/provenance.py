"""Gathers a recording's sidecar from the tracker and the frames."""

import platform
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from gazeline import __version__
from gazeline.recording.sidecar import (
    CameraInfo,
    ClockInfo,
    ModelInfo,
    ProfileInfo,
    ScreenInfo,
    Sidecar,
    ValidationInfo,
    VideoInfo,
)
from gazeline.runtime import onnxruntime
from gazeline.sources.clock import CLOCK_NAME, now_s
from gazeline.storage.files import write_atomically

if TYPE_CHECKING:
    from gazeline.calibration.profile import Profile
    from gazeline.sources import Source
    from gazeline.sources.frame import Frame
    from gazeline.tracker import Tracked, Tracker

SOURCE_CLOCK_NAME = "source"


class Provenance:
    """Writes the sidecar at the first frame, so that it outlasts a crash, and again at the end with the totals."""

    def __init__(self, tracker: "Tracker", source: "Source | None") -> None:
        self._tracker, self._source = tracker, source
        self._sidecar: Sidecar | None = None
        self._profile: Profile | None = None
        self._frames = self._faces = 0
        self._origins_mm = np.zeros(3)

    def start(self, path: Path, frame: "Frame", time_s: float, video: VideoInfo | None) -> None:
        tracker, model, camera = self._tracker, self._tracker.model, frame.camera
        self._profile = profile = tracker.profile and tracker.profile.bound(model, frame)
        live = self._source is not None and self._source.live
        self._sidecar = Sidecar(
            versions={
                "gazeline": __version__,
                "python": platform.python_version(),
                "system": f"{platform.system()} {platform.release()}",
                "numpy": np.__version__,
                "opencv": cv2.__version__,
                "onnxruntime": onnxruntime.__version__,
            },
            source=self._source.name if self._source else "frames from Python",
            clock=ClockInfo(
                name=CLOCK_NAME if live else SOURCE_CLOCK_NAME,
                time_s=now_s() if live else time_s,
                utc=datetime.now(UTC),
            ),
            model=ModelInfo(name=model.name, fingerprint=model.fingerprint, device=model.device),
            smoothing=tracker.smoothing,
            camera=CameraInfo(
                size_px=(frame.image.shape[1], frame.image.shape[0]),
                camera_matrix=camera.matrix.tolist(),
                dist_coeff=camera.distortion.ravel().tolist(),
                assumed=camera.assumed,
                has_depth=frame.depth_mm is not None,
            ),
            screen=self._screen(),
            profile=_describe_profile(profile) if profile else None,
            video=video,
            frames=None,
        )
        write_atomically(path, self._sidecar.model_dump_json(indent=2) + "\n")

    def count(self, tracked: "Tracked") -> None:
        self._frames += 1
        if tracked.faces and tracked.faces[0].sample.screen_x_px is not None:
            self._faces += 1
            self._origins_mm += tracked.faces[0].observation.origin_mm

    def finish(self, path: Path) -> None:
        if self._sidecar:
            sidecar = self._sidecar.model_copy(update={"frames": self._frames, "screen": self._screen()})
            write_atomically(path, sidecar.model_dump_json(indent=2) + "\n")

    def _screen(self) -> ScreenInfo | None:
        """Until the eyes have been seen, they are taken to be where they were at calibration."""
        profile = self._profile
        if profile is None or (screen := profile.calibration.screen) is None:
            return None
        calibrated_mm = np.mean([shot.observation.origin_mm for shot in profile.shots] or [np.zeros(3)], axis=0)
        origin_mm = self._origins_mm / self._faces if self._faces else calibrated_mm
        display = profile.display_in_use or profile.display
        return ScreenInfo(
            name=display.name if display else "",
            size_px=screen.size_px,
            size_mm=screen.size_mm.round(1).tolist(),
            distance_mm=max(round(float(screen.axes[2] @ (origin_mm - screen.centre_mm)), 1), 1),
        )


def _describe_profile(profile: "Profile") -> ProfileInfo:
    validation = ValidationInfo(**asdict(profile.validation)) if profile.validation else None
    return ProfileInfo(name=profile.name, eye=profile.eye, validation=validation)
