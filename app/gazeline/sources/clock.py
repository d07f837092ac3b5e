"""The one clock of capture times and markers. It is monotonic, and the same for every process of a machine."""

from time import perf_counter

CLOCK_NAME = "time.perf_counter"

_OLDEST_S = 0.5


def now_s() -> float:
    return perf_counter()


def captured_s(arrived_s: float, age_s: float) -> float:
    """When a picture was taken. An age that cannot be true comes from a stamp on some other clock, and is ignored."""
    return arrived_s - age_s if 0 <= age_s <= _OLDEST_S else arrived_s
