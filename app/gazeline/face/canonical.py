"""The average face, as the mesh sees it: in head axes and millimetres, with its origin between the eyes."""

from importlib.resources import files

import numpy as np

from gazeline.face.landmarks import EYE_CORNERS, MOUTH_CORNERS, UNDER_NOSE_TIP

with files("gazeline.assets").joinpath("canonical_face.npz").open("rb") as _file, np.load(_file) as _stored:
    POINTS_MM: np.ndarray = _stored["points_mm"].astype(float)
    SKIN_BEHIND_MM: np.ndarray = _stored["skin_behind_mm"].astype(float)
    """How much further from the camera a depth sensor finds the skin than the mesh puts each point."""

_BELOW_NOSE_MM = 52
RIGIDITY = np.where(POINTS_MM[:, 1] < _BELOW_NOSE_MM, 1, 0.2)
"""Each point's weight in a pose: the mouth and jaw move by themselves."""
RIGIDITY /= RIGIDITY.sum()

EYES_MM = POINTS_MM[EYE_CORNERS].reshape(2, 2, 3).mean(1)
FIVE_POINTS_MM = np.vstack([EYES_MM, POINTS_MM[[UNDER_NOSE_TIP, *MOUTH_CORNERS]]])
"""MTCNN's: the eyes, the nose and the corners of the mouth."""
