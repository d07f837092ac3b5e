"""What is wrong with the way someone sits, in words that they can act on."""

import cv2
import numpy as np

from gazeline.calibration.fit import Calibration
from gazeline.calibration.shots import Eye
from gazeline.gaze.estimate import SIDES
from gazeline.gaze.status import UNSURE_DEG
from gazeline.sources.watch import BLACK, is_black
from gazeline.tracker import Tracked, TrackedFace

NEAREST_MM = 300
FURTHEST_MM = 1000
FEWEST_PX_BETWEEN_EYES = 42
EDGE = 0.1
DARK = 40
"""The brighter parts of the face, from 0 to 255. Dark skin in good light is above it."""
BACK_LIT = 2.5
OPEN = 0.45

NO_FACE = "No face in view. Sit in front of the camera."
EYES_HIDDEN = "Your eyes are hidden or shut. Move hair, or tilt glasses out of the glare."


def problem(tracked: Tracked, eye: Eye = "both") -> str | None:
    """The one thing to put right first, or None."""
    image = tracked.frame.image
    grey = cv2.cvtColor(cv2.resize(image, (80, 60), interpolation=cv2.INTER_NEAREST), cv2.COLOR_BGR2GRAY)
    room_level = np.percentile(grey, 85)
    if not tracked.faces and is_black(image):
        return BLACK
    if not tracked.faces:
        return NO_FACE if room_level > DARK else "Too dark to find a face. Turn on a light."
    face = tracked.faces[0]
    distance_mm = np.linalg.norm(face.observation.origin_mm)
    eyes_px = tracked.frame.camera.project(face.observation.eyes_mm)
    face_level = np.percentile(face.observation.crop.max(-1), 85)
    readable = _open(face) & (face.estimate.eye_uncertainty_deg < UNSURE_DEG)
    checks = {
        "Too far. Move closer.": distance_mm > FURTHEST_MM
        or np.linalg.norm(eyes_px[0] - eyes_px[1]) < FEWEST_PX_BETWEEN_EYES,
        "Too close. Move back.": distance_mm < NEAREST_MM,
        "Your eyes are at the picture's edge. Move, or turn the camera.": (
            abs(eyes_px / image.shape[1::-1] - 0.5) > 0.5 - EDGE
        ).any(),
        "Back-lit. Shade the light behind you, or light your face.": room_level > max(BACK_LIT * face_level, 180),
        "Too dark. Light your face from the front.": face_level < DARK,
        EYES_HIDDEN: not (face.observation.clear and readable[SIDES[eye]].all()),
    }
    return next((text for text, failed in checks.items() if failed), None)


def eyes_open(face: TrackedFace, eye: Eye) -> bool:
    """Whether an eye in use is open. One that is hard to read will do: the fit weighs it, and needs every target."""
    return face.observation.clear and face.sample.status != "blink" and bool(_open(face)[SIDES[eye]].any())


def screen_point_px(tracked: Tracked, calibration: Calibration) -> tuple[float, float] | None:
    """Where the user looks, by a calibration that the tracker has not been given."""
    if not (tracked.faces and eyes_open(face := tracked.faces[0], calibration.eye)):
        return None
    return calibration.apply(face.observation, face.estimate).screen_px


def _open(face: TrackedFace) -> np.ndarray:
    return face.estimate.openness > OPEN
