"""What there is to see in the picture, and what a visitor made of it."""

from collections.abc import Sequence
from dataclasses import dataclass

from gazeline.ui.open_day.game import REACH, Place, apart

SIGHTS = {
    "moon": (0.2, 0.22),
    "balloon": (0.52, 0.27),
    "lighthouse": (0.86, 0.42),
    "cat": (0.12, 0.64),
    "boat": (0.4, 0.7),
    "whale": (0.68, 0.78),
}
GLANCE_S = 0.25
"""Less than this is the gaze passing by."""


@dataclass(frozen=True)
class Look:
    place: Place
    duration_s: float


def seconds_on_sights(looks: Sequence[Look], aspect: float) -> dict[str, float]:
    """Of those that were seen, the longest first."""
    seconds = dict.fromkeys(SIGHTS, 0.0)
    for look in looks:
        distance, name = min((apart(look.place, place, aspect), name) for name, place in SIGHTS.items())
        if distance < REACH:
            seconds[name] += look.duration_s
    return {
        name: seconds[name] for name in sorted(SIGHTS, key=lambda name: -seconds[name]) if seconds[name] >= GLANCE_S
    }


def story(seen: dict[str, float]) -> str:
    if not seen:
        return "Your eyes went their own way."
    missed = [name for name in SIGHTS if name not in seen]
    rest = f"Did you miss the {missed[-1]}?" if missed else "And you missed nothing!"
    return f"You looked longest at the {next(iter(seen))}. {rest}"
