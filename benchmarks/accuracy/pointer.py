"""Simulated people click, read, and have their camera knocked. The tests' own simulation, with other seeds."""

import argparse

import numpy as np
from tests.pointer.simulation import Person, trials
from tests.pointer.test_upkeep import Desk

WAYS = [
    ("both", "dwell", 30, 24),
    ("both", "dwell", 15, 24),
    ("both", "blink", 30, 24),
    ("head", "dwell", 30, 24),
    ("head", "dwell", 30, 40),
    ("gaze", "dwell", 30, 40),
]
WORDS_PER_MINUTE = (120, 160, 220, 300)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=20)
    seeds = range(9000, 9000 + parser.parse_args().people)
    for mode, click, rate_hz, width_px in WAYS:
        hits, seconds = trials(seeds, mode, width_px, click=click, rate_hz=rate_hz)
        print(f"{mode}, {click}, {rate_hz} Hz, {width_px} px: {hits.mean():.1%} hit, median {np.median(seconds):.2f} s")
    for mode in "both", "head", "gaze":
        readers = [Person(seed + 1000, mode) for seed in seeds]
        for number, reader in enumerate(readers):
            reader.read(150, WORDS_PER_MINUTE[number % len(WORDS_PER_MINUTE)])
        clicks, magnified = sum(len(it.lessons) for it in readers), sum(it.magnified for it in readers)
        print(f"{mode}: {len(readers) * 2.5:g} minutes of reading, {clicks} clicks, {magnified} magnifiers")
    errors_px = np.array([_knocked(Desk(seed)) for seed in seeds])
    (knocked_px, learnt_px), worst = errors_px.mean(0), (errors_px[:, 1] / errors_px[:, 0]).max()
    print(f"a knock: {knocked_px:.0f} px, and {learnt_px:.0f} px after twenty clicks; at worst {worst:.0%} is left")


def _knocked(desk: Desk) -> tuple[float, float]:
    desk.click_by_hand(14)
    desk.knock()
    knocked_px = desk.error_px()
    desk.click_by_hand(20)
    return knocked_px, desk.error_px()
