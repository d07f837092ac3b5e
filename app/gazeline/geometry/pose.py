"""Fitting one rigid shape to another."""

import cv2
import numpy as np


def fit_similarity(model: np.ndarray, points: np.ndarray, weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The scale, rotation and shift for which `scale * model @ rotation.T + shift` is nearest to `points`.

    Umeyama's (1991) least squares, on (N, 3) arrays, with N weights that sum to one.
    """
    model_centre, centre = weights @ model, weights @ points
    centred = model.T.copy() - model_centre[:, None]  # NumPy is several times faster along long rows
    weighted = centred * weights
    covariance = (weighted @ points).T
    _, u, vt = cv2.SVDecomp(covariance)
    if cv2.determinant(u @ vt) < 0:  # the best fit is a reflection
        u[:, 2] = -u[:, 2]
    rotation = u @ vt
    scale = float(np.vdot(rotation, covariance) / np.vdot(weighted, centred))
    return scale, rotation, centre - scale * rotation @ model_centre
