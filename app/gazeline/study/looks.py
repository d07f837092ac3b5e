"""What each face looks at, in a video with no calibration: the camera, another face, or away to one side."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gazeline.geometry.angles import angle_between_deg, to_angles_rad, to_direction
from gazeline.recording.gaze_csv import rows_by_face
from gazeline.recording.samples import frame_ends_s, usual_period_s
from gazeline.storage.tables import Table

GAZE_COLUMNS, ANGLE_COLUMNS = ("gaze_x", "gaze_y", "gaze_z"), ("yaw_deg", "pitch_deg")
ORIGIN_COLUMNS, HEAD_COLUMNS = ("origin_x_mm", "origin_y_mm", "origin_z_mm"), ("head_yaw_deg", "head_pitch_deg")
LOOK_COLUMNS = ("face_id", "uncertainty_deg", *GAZE_COLUMNS, *ANGLE_COLUMNS, *ORIGIN_COLUMNS, *HEAD_COLUMNS)
SIDES = ("left", "right", "up", "down")

CAMERA_DEG = 10.0
"""Halfway between the lens and the smallest side look that is meant to be told from it."""
DOUBT_SHARE = 0.15
"""A gaze within this share of its uncertainty of that border is unknown."""
SIDE_UNCERTAINTIES = 1.5
"""How many times its uncertainty a gaze must be from the lens to be called a side look."""
BIAS_SPREAD_DEG, MAX_BIAS_SPREADS = np.array([3.5, 5.5]), 2.6
"""How people's own bias scatters in yaw and pitch, and how many times that one may be."""
USUAL_GAZE_DEG = 4.0
LEAST_USUAL_SHARE = 0.1
PROFILE_DEG, HALF_PROFILE_DEG = 58.0, 35.0
"""From the first turn of the head the eyes are never read; from the second, the head stands in if they are unsure."""
FACE_DEG, FACE_SHARE = 10.0, 0.35
"""A look reaches a face if it misses by less than this, plus a share of the face's angle from the lens: far to the
side, angles are read too small and depend on each face's distance, which is an estimate."""
HEAD_SLACK_DEG = 15.0
"""More for the head, which turns less far than the gaze."""
SMOOTHING_S, SHORTEST_LOOK_S, LONGEST_GAP_S, LONGEST_BLINK_S = 0.17, 0.12, 0.3, 1.0

_NAMES = ("unknown", "camera", *SIDES)
_UNKNOWN, _CAMERA, _FIRST_SIDE, _FIRST_FACE = 0, 1, 2, 6


@dataclass(frozen=True)
class Look:
    face_id: int
    start_s: float
    end_s: float
    target: str
    basis: Literal["eyes", "head"]


@dataclass(frozen=True, eq=False)
class Face:
    """One face's rows."""

    face_id: int
    rows: np.ndarray
    time_s: np.ndarray
    end_s: np.ndarray
    status: np.ndarray
    period_s: float

    @classmethod
    def all_in(cls, table: Table) -> list[Self]:
        time_s, status = table.numbers["time_s"], np.array(table.text["status"])
        frames_s, frame = np.unique(time_s, return_inverse=True)
        period_s = usual_period_s(frames_s)
        end_s, faces = frame_ends_s(frames_s, period_s)[frame], rows_by_face(table, status != "no_face")
        return [
            cls(face_id, rows, time_s[rows], end_s[rows], status[rows], period_s) for face_id, rows in faces.items()
        ]

    def open_s(self, start: int, stop: int) -> float:
        """How long these of its rows last, less a blink."""
        shut_s = min((self.status[start:stop] == "blink").sum() * self.period_s, LONGEST_BLINK_S)
        return self.end_s[stop - 1] - self.time_s[start] - shut_s

    def is_moment(self, start: int, stop: int) -> bool:
        """Whether they are few enough to lie within a look. The lids are doubted for a while around a blink."""
        return self.open_s(start, stop) < LONGEST_GAP_S * (2 if "blink" in self.status[start:stop] else 1)


def has_directions(table: Table) -> bool:
    return any(set(names) <= set(table.numbers) for names in (GAZE_COLUMNS, ANGLE_COLUMNS))


def find_looks(table: Table) -> list[Look]:
    """Of every face in a gaze CSV, by face and then by time."""
    faces = Face.all_in(table)
    gaze, head = table.together(GAZE_COLUMNS), to_direction(np.radians(table.together(HEAD_COLUMNS)))
    if GAZE_COLUMNS[0] not in table.numbers:
        gaze = to_direction(np.radians(table.together(ANGLE_COLUMNS)))
    origins_mm = table.together(ORIGIN_COLUMNS)
    origins_mm = np.where(np.isnan(origins_mm), (0, 0, 600), origins_mm)
    uncertainty_deg, calibrated = np.nan_to_num(table.column("uncertainty_deg")), table.column("screen_x_px")
    spans_s = np.array([(face.time_s[0], face.time_s[-1]) for face in faces])
    looks = []
    for face in faces:
        rows, own_mm = face.rows, origins_mm[face.rows]
        eyes_deg = _smoothed(np.where((face.status == "ok")[:, None], _from_lens_deg(gaze[rows], own_mm), np.nan), face)
        if np.isnan(calibrated[rows]).all():
            eyes_deg -= _bias_deg(eyes_deg)
        head_deg = _smoothed(_from_lens_deg(head[rows], own_mm), face)
        by_head = abs(head_deg[:, 0]) > np.where(_eyes_lost(face), HALF_PROFILE_DEG, PROFILE_DEG)
        aim_deg = np.where(by_head[:, None], head_deg, eyes_deg)
        doubt_deg = np.where(by_head, 0, uncertainty_deg[rows])
        together = np.flatnonzero((spans_s[:, 0] <= face.time_s[-1]) & (spans_s[:, 1] >= face.time_s[0])).tolist()
        others = [
            (number, *_beside(faces[number], face, origins_mm)) for number in together if faces[number] is not face
        ]
        codes = _steadied(2 * _targets(aim_deg, doubt_deg, by_head, own_mm, others) + by_head, face)
        for start, stop in _runs(codes, face):
            target, basis = divmod(int(codes[start]), 2)
            name = f"face {faces[target - _FIRST_FACE].face_id}" if target >= _FIRST_FACE else _NAMES[target]
            span_s = float(face.time_s[start]), float(face.end_s[stop - 1])
            looks.append(Look(face.face_id, *span_s, name, "head" if basis else "eyes"))
    return looks


def _from_lens_deg(directions: np.ndarray, origins_mm: np.ndarray) -> np.ndarray:
    """Yaw and pitch less those of the way to the lens, which are not zero for a face off the picture's centre."""
    return np.degrees(to_angles_rad(directions) - to_angles_rad(-origins_mm))


def _smoothed(angles_deg: np.ndarray, face: Face) -> np.ndarray:
    """A running median over the rows that have a value, which keeps a saccade where it is."""
    known, half = ~np.isnan(angles_deg[:, 0]), int(SMOOTHING_S / face.period_s / 2)
    smoothed = angles_deg.copy()
    if known.any():
        padded = np.pad(angles_deg[known], ((half, half), (0, 0)), "edge")
        smoothed[known] = np.median(sliding_window_view(padded, 2 * half + 1, axis=0), axis=-1)
    return smoothed


def _eyes_lost(face: Face) -> np.ndarray:
    """The rows in which the eyes cannot be read, unless that is only for a blink or a moment."""
    lost = face.status != "ok"
    for start, stop in _runs(lost, face):
        lost[start:stop] |= face.open_s(start, stop) < SHORTEST_LOOK_S  # A glimpse of the eyes is no reading.
    for start, stop in _runs(lost, face):
        if lost[start] and stop - start < len(lost) and face.is_moment(start, stop):
            lost[start:stop] = False
    return lost


def _bias_deg(angles_deg: np.ndarray) -> np.ndarray:
    """Where this person's looks at the lens are read: the commonest gaze near it, if they often look there.

    The eye's axes and shape put each person a few degrees off, always the same way. Of two common
    gazes the one nearer to the lens is favoured, as a small bias is likelier than a large one.
    """
    known_deg = angles_deg[~np.isnan(angles_deg[:, 0])]
    known_deg = known_deg[:: len(known_deg) // 1000 + 1]
    near_deg = known_deg[_spreads(known_deg) < MAX_BIAS_SPREADS]
    if not len(near_deg):
        return np.zeros(2)
    close = np.linalg.norm(near_deg[:, None] - known_deg, axis=2) < USUAL_GAZE_DEG
    usual = close[(close.sum(1) * np.exp(-(_spreads(near_deg) ** 2) / 2)).argmax()]
    bias_deg = np.median(known_deg[usual], axis=0)
    return bias_deg if usual.mean() >= LEAST_USUAL_SHARE and _spreads(bias_deg) < MAX_BIAS_SPREADS else np.zeros(2)


def _spreads(angles_deg: np.ndarray) -> np.ndarray:
    return np.linalg.norm(angles_deg / BIAS_SPREAD_DEG, axis=-1)


def _beside(other: Face, face: Face, origins_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The face's rows in which the other is in view or was just now, and where the other is in each."""
    rows = np.arange(*np.searchsorted(face.time_s, [other.time_s[0], other.time_s[-1] + LONGEST_GAP_S]))
    last = np.searchsorted(other.time_s, face.time_s[rows], "right") - 1
    recent = face.time_s[rows] - other.time_s[last] < LONGEST_BLINK_S
    return rows[recent], origins_mm[other.rows[last[recent]]]


def _targets(
    aim_deg: np.ndarray,
    doubt_deg: np.ndarray,
    by_head: np.ndarray,
    own_mm: np.ndarray,
    others: list[tuple[int, np.ndarray, np.ndarray]],
) -> np.ndarray:
    away_deg, (yaw_deg, pitch_deg) = np.hypot(*aim_deg.T), aim_deg.T
    sides = _FIRST_SIDE + np.where(abs(yaw_deg) >= abs(pitch_deg), yaw_deg > 0, 2 + (pitch_deg < 0))
    at_camera = (away_deg < CAMERA_DEG - DOUBT_SHARE * doubt_deg) & (doubt_deg < CAMERA_DEG)
    aside = away_deg > np.maximum(CAMERA_DEG + DOUBT_SHARE * doubt_deg, SIDE_UNCERTAINTIES * doubt_deg)
    targets = np.select([at_camera, aside], [_CAMERA, sides], _UNKNOWN)
    aims, least_miss_deg = to_direction(np.radians(aim_deg) + to_angles_rad(-own_mm)), away_deg.copy()
    for number, rows, other_mm in others:
        with np.errstate(invalid="ignore"):
            miss_deg, apart_deg = (
                angle_between_deg(way, other_mm - own_mm[rows]) for way in (aims[rows], -own_mm[rows])
            )
        reach_deg = FACE_DEG + FACE_SHARE * apart_deg + HEAD_SLACK_DEG * by_head[rows]
        reached = aside[rows] & (
            miss_deg < np.minimum(reach_deg, least_miss_deg[rows] + HEAD_SLACK_DEG * by_head[rows])
        )
        targets[rows[reached]], least_miss_deg[rows[reached]] = _FIRST_FACE + number, miss_deg[reached]
    return targets


def _steadied(codes: np.ndarray, face: Face) -> np.ndarray:
    """A moment's doubt or a blink within a look is part of it. One between two, or a flicker, goes to the first.

    But lids that fall with the gaze are doubted too, and that moment belongs to the look down.
    """
    codes = codes.copy()

    def joined(row: int) -> bool:
        return 0 < row < len(codes) and face.time_s[row] - face.end_s[row - 1] <= LONGEST_GAP_S

    for start, stop in _runs(codes, face):
        resumed = joined(start) and joined(stop) and codes[start - 1] == codes[stop]
        if resumed and codes[start] // 2 == _UNKNOWN and face.is_moment(start, stop):
            codes[start:stop] = codes[stop]
    # Flickers in a row are judged together, or a look could be handed on through any number of them.
    for start, stop in _runs(codes, face):
        if face.end_s[stop - 1] - face.time_s[start] < SHORTEST_LOOK_S:
            codes[start:stop] = _UNKNOWN
    for start, stop in _runs(codes, face):
        if codes[start] == _UNKNOWN and face.open_s(start, stop) < LONGEST_GAP_S and (joined(start) or joined(stop)):
            lids_followed = (
                joined(stop) and codes[stop] // 2 == _NAMES.index("down") and "blink" not in face.status[start:stop]
            )
            codes[start:stop] = codes[start - 1 if joined(start) and not lids_followed else stop]
    return codes


def _runs(codes: np.ndarray, face: Face) -> list[tuple[int, int]]:
    """Stretches of rows with one code, in which the face is never gone for long."""
    breaks = (np.diff(codes) != 0) | (face.time_s[1:] - face.end_s[:-1] > LONGEST_GAP_S)
    return list(pairwise([0, *(np.flatnonzero(breaks) + 1).tolist(), len(codes)]))
