"""The few-shot fit that the dialog, `calibrate FOLDER` and `evaluate --calibrate` share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from gazeline.calibration.head_habit import HeadHabit
from gazeline.calibration.placement import placements
from gazeline.calibration.readings import Reading, TargetLooks
from gazeline.calibration.refinement import Refinement
from gazeline.calibration.shots import Display, Eye, Shot
from gazeline.calibration.solver import Solution, solve, true_angles_deg
from gazeline.errors import GazelineError
from gazeline.face.observation import Observation
from gazeline.gaze.estimate import Estimate
from gazeline.gaze.status import UNSURE_DEG
from gazeline.geometry.angles import to_direction, unit
from gazeline.geometry.screen import Screen

OFF_SCREEN_ODDS = 0.01
"""How likely a look is at a spot beside the screen, against a spot on it."""
_READABLE_MARGIN, _AS_LOW_DEG = 1.15, 6.0
_MEAN_PER_SPREAD = math.sqrt(math.pi / 2)


@dataclass(frozen=True, eq=False)
class Gaze:
    direction: np.ndarray
    uncertainty_deg: float
    readable_deg: float
    """The model's greatest doubt at which this person's looks, no lower than this one, still landed on their targets.

    Narrow eyes reach it at the foot of a screen. Covered ones are doubted as much, but are not read as low.
    """
    screen_px: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Calibration:
    eye: Eye
    solution: Solution
    habit: HeadHabit
    refinement: Refinement
    screen: Screen | None
    believed: np.ndarray
    """For each shot, whether the fit takes it to have been aimed at its target."""
    landed_deg: np.ndarray
    """The pitch that the model read, and its uncertainty, for each of the looks that landed on their targets."""
    drift_deg: np.ndarray = field(default_factory=lambda: np.zeros(2))

    def apply(self, observation: Observation, estimate: Estimate) -> Gaze:
        reading, screen = Reading.of(observation, estimate, self.eye), self.screen
        gaze_deg, variance = self._corrected(reading)
        direction = to_direction(np.radians(gaze_deg)) @ reading.camera_to_crop
        uncertainty_deg = _MEAN_PER_SPREAD * math.sqrt(variance.sum() / 2)
        pitches_deg, doubts_deg = self.landed_deg
        landed_deg = doubts_deg[pitches_deg > reading.gaze_deg[1] - _AS_LOW_DEG].max(initial=0)
        readable_deg = _READABLE_MARGIN * float(landed_deg) * (uncertainty_deg < UNSURE_DEG)
        hit_px = screen.hit_px(reading.origin_mm, direction) if screen else None
        if screen is None or hit_px is None:
            return Gaze(direction, uncertainty_deg, readable_deg)
        px_per_deg = math.radians(math.dist(reading.origin_mm, screen.centre_mm)) / screen.mm_per_px
        x_px, y_px = map(
            _towards_screen, hit_px.tolist(), (np.sqrt(variance) * px_per_deg).tolist(), screen.size_px, strict=True
        )
        direction = unit(screen.to_camera_mm(np.array([x_px, y_px])) - reading.origin_mm)
        return Gaze(direction, uncertainty_deg, readable_deg, (x_px, y_px))

    def without_drift(self, shots: Sequence[Shot]) -> Self:
        """Shifted so that these shots, of one target, land on it."""
        looks = TargetLooks.of(shots, self.eye)
        off_deg = np.median(true_angles_deg(looks, self.screen) - self._corrected(looks.readings)[0], 0)
        return replace(self, drift_deg=self.drift_deg + off_deg)

    def at_resolution(self, size_px: tuple[int, int]) -> Self:
        """For the same panel with more or fewer pixels."""
        if self.screen is None:
            return self
        mm_per_px = float(self.screen.size_mm[0] / size_px[0])
        return replace(self, screen=replace(self.screen, size_px=size_px, mm_per_px=mm_per_px))

    def _corrected(self, readings: Reading) -> tuple[np.ndarray, np.ndarray]:
        gaze_deg, variance = self.habit.fuse(*self.solution.gaze(readings), readings.head_deg)
        return gaze_deg + self.refinement.correction_deg(readings) + self.drift_deg, variance


def fit(
    shots: Sequence[Shot], display: Display | None = None, eye: Eye = "both", screen: Screen | None = None
) -> Calibration:
    """Fit the person and, where shots are points on `display`, its place. A given `screen` is kept as it is."""
    if not shots:
        raise GazelineError("nothing to calibrate from: no target was seen with a face and open eyes")
    looks = TargetLooks.of(shots, eye)
    readings = looks.readings
    if screen is not None or display is None or not looks.on_screen.any():
        solution = solve(looks, screen)
    elif np.isnan(looks.known_deg).any():
        solution = _best_placed(looks, display)
    else:
        # Labels of both kinds place the screen by themselves.
        exact = replace(readings, gaze_deg=looks.known_deg, uncertainty_deg=np.full(len(looks), 0.1))
        placed = _best_placed(replace(looks, readings=exact), display, True).screen
        solution = replace(solve(looks, None), screen=placed)
    habit = HeadHabit.fit(readings.head_deg, solution.true_deg)
    gaze_deg, variance = habit.fuse(*solution.gaze(readings), readings.head_deg)
    noise = variance / np.median(variance, 0) / solution.belief[:, None].clip(1e-3) ** 2
    refinement = Refinement.fit(readings, solution.true_deg - gaze_deg, noise)
    believed = np.append(solution.belief > 0.5, False)[looks.of_shot]
    landed_deg = np.array([readings.gaze_deg[:, 1], readings.uncertainty_deg])[:, solution.belief > 0.5]
    return Calibration(eye, solution, habit, refinement, solution.screen, believed, landed_deg)


def _best_placed(looks: TargetLooks, display: Display, exact: bool = False) -> Solution:
    distance_mm = float(np.median(np.linalg.norm(looks.readings.origin_mm, axis=1)))
    solutions = (solve(looks, placement, exact) for placement in placements(display, distance_mm))
    return max(solutions, key=lambda solution: solution.log_evidence)


def _towards_screen(value_px: float, spread_px: float, length_px: int) -> float:
    """The expected place of a look measured here, since most looks are at the screen. Far off it, nothing changes."""
    low, high = -value_px / spread_px, (length_px - value_px) / spread_px
    on_screen = (math.erf(high / math.sqrt(2)) - math.erf(low / math.sqrt(2))) / 2
    pull = (math.exp(-low * low / 2) - math.exp(-high * high / 2)) / math.sqrt(2 * math.pi)
    return value_px + spread_px * pull / (on_screen + OFF_SCREEN_ODDS)
