"""Live 3D gaze from a webcam or a depth camera.

import gazeline

for sample in gazeline.track(0):
    print(sample.yaw_deg, sample.pitch_deg)
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gazeline.calibration.store import load_profile
    from gazeline.errors import GazelineError
    from gazeline.geometry.camera import Camera
    from gazeline.live.api import make_tracker, track
    from gazeline.live.live import Live
    from gazeline.recording.recording import Recording
    from gazeline.sample import GazeSample
    from gazeline.sources import SourceSettings, list_cameras, open_source
    from gazeline.sources.camera_file import read_camera
    from gazeline.sources.clock import now_s
    from gazeline.sources.frame import Frame
    from gazeline.streams.lsl import GazeOutlet, MarkerInlet
    from gazeline.study.analysis import analyse
    from gazeline.study.settings import FixationSettings
    from gazeline.tracker import Tracked, Tracker

__version__ = "0.1.0"

# A name's module is imported on first use, so that no command waits for libraries that it does not need.
_NAMES = {
    "calibration.store": ["load_profile"],
    "errors": ["GazelineError"],
    "geometry.camera": ["Camera"],
    "live.api": ["make_tracker", "track"],
    "live.live": ["Live"],
    "recording.recording": ["Recording"],
    "sample": ["GazeSample"],
    "sources": ["SourceSettings", "list_cameras", "open_source"],
    "sources.camera_file": ["read_camera"],
    "sources.clock": ["now_s"],
    "sources.frame": ["Frame"],
    "streams.lsl": ["GazeOutlet", "MarkerInlet"],
    "study.analysis": ["analyse"],
    "study.settings": ["FixationSettings"],
    "tracker": ["Tracked", "Tracker"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = [
    "Camera", "FixationSettings", "Frame", "GazeOutlet", "GazeSample", "GazelineError", "Live", "MarkerInlet",
    "Recording", "SourceSettings", "Tracked", "Tracker", "analyse", "list_cameras", "load_profile", "make_tracker",
    "now_s", "open_source", "read_camera", "track",
]  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'gazeline' has no attribute '{name}'")
        return getattr(import_module(f"gazeline.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
