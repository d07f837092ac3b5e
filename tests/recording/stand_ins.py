"""Results and a tracker that need no neural network. As a program, records them until it is stopped."""

import sys
from types import SimpleNamespace

import numpy as np

from gazeline.errors import GazelineError
from gazeline.geometry.screen import Screen, facing_axes
from gazeline.recording.recording import Recording
from gazeline.sample import GazeSample
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracked, TrackedFace

CAMERA = SimpleNamespace(name="Test camera", live=True)
FILE = SimpleNamespace(name="clip.mp4", live=False)


MODEL = SimpleNamespace(name="eye", fingerprint="0123abcd", device="cpu")


def idle_tracker():
    return SimpleNamespace()


def calibrated():
    """A correction for a 480 × 270 mm screen."""
    screen = Screen((1920, 1080), np.array([0, 160, 10.0]), facing_axes(), 0.25)
    profile = SimpleNamespace(
        name="desk",
        eye="both",
        validation=SimpleNamespace(accuracy_deg=1.5, accuracy_px=60, precision_deg=0.5, precision_px=20, targets=5),
        shots=[SimpleNamespace(observation=SimpleNamespace(origin_mm=np.array([0, 0, 510.0])))],
    )
    display = SimpleNamespace(name="DP-1")
    return SimpleNamespace(profile=profile, display=display, calibration=SimpleNamespace(screen=screen))


def result(index, time_s, status="ok", correction=None):
    """A frame whose brightness tells its number, of a person 600 mm from the camera."""
    frame = Frame.from_image(np.full((48, 64, 3), index * 8 % 256, np.uint8), time_s, index=index)
    if status == "no_face":
        return Tracked(frame, (), model=MODEL, correction=correction)
    sample = GazeSample(
        frame=index, time_s=time_s, face_id=0, status=status, screen_width_px=1920, screen_height_px=1080
    )
    if status != "blink":
        sample = sample.looking(np.array([0.6, 0, -0.8]), (100.5 + index, 200.25))
    face = TrackedFace(SimpleNamespace(origin_mm=np.array([0, 0, 600.0])), None, sample)
    return Tracked(frame, (face,), model=MODEL, correction=correction)


def record(path, frames, video):
    """Prints how many frames went in, and then waits to be killed unless the recording has failed."""
    recording = Recording(path, idle_tracker(), CAMERA, video=video)
    written = 0
    try:
        with recording:
            for written in range(frames):
                if written % 30 == 0:
                    recording.mark(f"second {written // 30}", 100 + written / 30)
                tracked = result(written, 100 + written / 30)
                tracked.frame.image[::2] = np.random.default_rng(written).integers(256, size=(24, 64, 3))
                recording.write(tracked)
            print(frames, flush=True)
            sys.stdin.read()
    except GazelineError as error:
        print(written, error)


if __name__ == "__main__":
    record(sys.argv[1], int(sys.argv[2]), sys.argv[3] == "video")
