"""How many of an hour's simulated fixations `gazeline analyse` finds, and how many it reports wrongly."""

import argparse

from tests.study.simulation import score, simulate

from gazeline.study.fixations import find_fixations

HOUR_S = 3600
CASES = (30, 30, 200), (30, 30, 100), (30, 10, 100), (30, 60, 200), (15, 30, 100), (60, 30, 100)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    print("| rate | noise | shortest saccade | found | wrong |\n| --- | --- | --- | --- | --- |")
    for rate_hz, noise_px, jump_px in CASES:
        simulated = simulate(HOUR_S, seed=1000, noise_px=noise_px, rate_hz=rate_hz, shortest_saccade_px=jump_px)
        fixations = find_fixations(simulated.samples)
        found, wrong = score(fixations, simulated.truth)
        print(f"| {rate_hz} Hz | {noise_px} px | {jump_px} px | {found:.1%} | {wrong} of {len(fixations)} |")
