"""The most probable person and screen, given the looks: Gauss-Newton under normal priors.

The residual is taken where the noise arises, in the model's reading. Taken after correction, it could be made
small by shrinking screen and gain to nothing. Each look is judged by what the others predict for it, so that one
which was aimed elsewhere cannot bend the fit towards itself.
"""

from dataclasses import dataclass

import numpy as np

from gazeline.calibration.bias import TERMS, Bias, terms
from gazeline.calibration.placement import PARAMETERS, Placement
from gazeline.calibration.readings import Reading, TargetLooks, crop_angles_deg
from gazeline.geometry.screen import Screen

ROUGH_STEPS, STEPS = 5, 12
NOISE_PER_UNCERTAINTY = 0.45
"""The model's expected error is a length, and includes the person's bias; the noise is one axis's, and does not."""
NOISE_PRIOR_LOOKS = 2.0
AXES_ALIKE_LOOKS = 8.0
"""How many looks' worth of belief that the noise is as the model expects, and that it is alike on both axes."""
STRAY_SHARE = 0.12
STRAY_AREA_DEG2 = 50.0 * 40.0
TAILS = 8.0
"""Degrees of freedom of the Student's t distribution that the noise follows."""
_NUDGE = 1e-4


@dataclass(frozen=True, eq=False)
class Solution:
    bias: Bias
    screen: Screen | None
    true_deg: np.ndarray
    spread: np.ndarray
    """The error of a corrected gaze on each axis, for each degree of the model's uncertainty."""
    belief: np.ndarray
    """For each look, the probability that it was aimed at its target."""
    log_evidence: float

    def gaze(self, readings: Reading) -> tuple[np.ndarray, np.ndarray]:
        """The corrected gaze and its variance."""
        return self.bias.true_deg(readings), (self.spread * readings.uncertainty_deg[..., None]) ** 2


def true_angles_deg(looks: TargetLooks, screen: Screen | None) -> np.ndarray:
    if screen is None:
        return looks.known_deg
    to_points = screen.to_camera_mm(looks.points_px) - looks.readings.origin_mm
    return np.where(looks.on_screen[:, None], crop_angles_deg(looks.readings, to_points), looks.known_deg)


def solve(looks: TargetLooks, place: Placement | Screen | None, exact: bool = False) -> Solution:
    """With `exact`, the readings are labels, and have no person's faults."""
    # The unknowns are counted in prior standard deviations: the person's, then the screen's if it is free.
    unknowns = np.zeros(2 * TERMS + PARAMETERS * isinstance(place, Placement))
    usual = (NOISE_PER_UNCERTAINTY * looks.readings.uncertainty_deg[:, None]) ** 2
    scale, belief, trust = np.ones(2), np.ones(len(looks)), np.ones(len(looks))
    for step in range(STEPS):
        residual, jacobian = _linearised(looks, place, unknowns)
        jacobian[..., : 2 * TERMS] *= not exact
        variance, flat = scale * usual, jacobian.reshape(-1, len(unknowns))
        weight = trust[:, None] / variance
        covariance = np.linalg.inv(flat.T * weight.ravel() @ flat + np.eye(len(unknowns)))
        change = covariance @ (flat.T @ (weight * residual).ravel() - unknowns)
        unknowns, residual = unknowns + change, residual - jacobian @ change
        distance = (residual**2 / variance).sum(1)
        if step < ROUGH_STEPS:
            trust = 1 / (1 + distance / 4)
            continue
        fitted_variance = (flat @ covariance * flat).sum(1).reshape(-1, 2)
        unfitted = 1 - weight * fitted_variance
        aimed, stray = _densities(residual / unfitted, variance + fitted_variance / unfitted)
        # Half steps, or two looks that contradict each other would be dropped and taken back in turns.
        belief += (aimed / (aimed + stray) - belief) / (2 if step > ROUGH_STEPS else 1)
        trust = belief * (TAILS + 2) / (TAILS + distance)
        squares, counts = trust @ (residual**2 / usual), belief @ unfitted
        both_axes = (NOISE_PRIOR_LOOKS + squares.sum()) / (NOISE_PRIOR_LOOKS + counts.sum())
        scale = (AXES_ALIKE_LOOKS * both_axes + squares) / (AXES_ALIKE_LOOKS + counts)

    log_evidence = (
        np.log(np.add(*_densities(residual, scale * usual))).sum()
        - (unknowns @ unknowns - np.linalg.slogdet(covariance)[1]) / 2
        - NOISE_PRIOR_LOOKS * (np.log(scale) + 1 / scale).sum() / 2
        + (np.log(place.probability) if isinstance(place, Placement) else 0)
    )
    bias, screen = _meaning(place, unknowns)
    spread = NOISE_PER_UNCERTAINTY * np.sqrt(scale * (1 + 3 / len(looks))) / abs(bias.gain.diagonal())
    return Solution(bias, screen, true_angles_deg(looks, screen), spread, belief, float(log_evidence))


def _meaning(place: Placement | Screen | None, unknowns: np.ndarray) -> tuple[Bias, Screen | None]:
    weights, deviations = unknowns[: 2 * TERMS].reshape(2, TERMS), unknowns[2 * TERMS :]
    return Bias.of(weights), place.screen(deviations) if isinstance(place, Placement) else place


def _linearised(
    looks: TargetLooks, place: Placement | Screen | None, unknowns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The (looks, 2) residuals, and how the expected readings change with each unknown."""
    bias, screen = _meaning(place, unknowns)
    true_deg, head_deg = true_angles_deg(looks, screen), looks.readings.head_deg
    jacobian = np.zeros((len(looks), 2, len(unknowns)))
    jacobian[:, 0, :TERMS], jacobian[:, 1, TERMS : 2 * TERMS] = terms(true_deg, head_deg).transpose(1, 0, 2)
    if isinstance(place, Placement):
        for index, nudged in enumerate(unknowns[2 * TERMS :] + np.eye(PARAMETERS) * _NUDGE, 2 * TERMS):
            jacobian[..., index] = (true_angles_deg(looks, place.screen(nudged)) - true_deg) @ bias.gain.T / _NUDGE
    return looks.readings.gaze_deg - bias.read_deg(true_deg, head_deg), jacobian


def _densities(residual: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, float]:
    """Of each residual, as noise and as a stray look."""
    shape = (1 + (residual**2 / variance).sum(1) / TAILS) ** -(TAILS / 2 + 1)
    return (1 - STRAY_SHARE) * shape / (2 * np.pi * np.sqrt(variance.prod(1))), STRAY_SHARE / STRAY_AREA_DEG2
