"""The analysis as one HTML page that needs no other file, and runs no script."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from gazeline.evaluation.pages import render_page
from gazeline.recording.recorded import Recorded
from gazeline.study.areas import Area
from gazeline.study.coding import TARGETS, Coding
from gazeline.study.dwell import Dwell
from gazeline.study.findings import Findings
from gazeline.study.heat import Heat
from gazeline.study.participants import assess
from gazeline.study.pictures import Backdrop, draw_heatmap, draw_scanpath, legend_colours, screen_heat
from gazeline.study.pooling import Pooled, StudyFindings
from gazeline.study.settings import FixationSettings

_PICTURE_PX, _LONGEST_TAG = 960, 24
_MEASURES = ("dwell_s", "first_fixation_s", "visits")
_MOST_LABELS, _MOST_TRIALS, _MOST_FACES = 24, 300, 2000


@dataclass(frozen=True)
class Spread:
    """Of one measure over participants."""

    values: list[float]
    mean: float | None = None
    sd: float | None = None


@dataclass(frozen=True, eq=False)
class Panel:
    """A heat map and what goes with it."""

    title: str
    note: str
    picture: np.ndarray
    size_px: tuple[int, int]
    peak_s: float
    areas: Mapping[str, list[Area]] = field(default_factory=dict)
    measures: Mapping[str, dict[str, Spread]] = field(default_factory=dict)
    scanpath: np.ndarray | None = None

    @property
    def font_px(self) -> float:
        return max(self.size_px) / 44

    def tag(self, area: Area) -> tuple[str, float, float, str]:
        """Its name above its top left corner, or against the picture's right edge if it would run over that."""
        words = area.name if len(area.name) <= _LONGEST_TAG else f"{area.name[: _LONGEST_TAG - 1]}…"
        x, y = area.outline_px[area.outline_px.sum(1).argmin()].clip(0).tolist()
        y += self.font_px * (-0.4 if y > 1.5 * self.font_px else 1.3)
        fits = x + 0.7 * self.font_px * len(words) < self.size_px[0]
        return (words, x, y, "start") if fits else (words, self.size_px[0], y, "end")

    @cached_property
    def most(self) -> dict[str, float]:
        """Where each measure's axis ends, so that the areas can be compared."""
        areas = self.measures.values()
        return {
            name: max((value for area in areas for value in area[name].values), default=0) or 1 for name in _MEASURES
        }


def of_study(title: str, findings: StudyFindings, settings: FixationSettings) -> bytes:
    counted = sum(not participant.left_out for participant in findings.participants)
    figures = {"Participants": counted, "Stimuli": len(findings.stimuli), "Fixations": len(findings.fixations)}
    panels = map(_stimulus_panel, findings.stimuli.values())
    return _page(
        title, figures, findings.warnings, people=findings.participants, panels=panels, settings=settings, study=True
    )


def of_recording(
    recorded: Recorded, findings: Findings, picture: np.ndarray | None, settings: FixationSettings
) -> bytes:
    """The whole recording, and then the trials of each label together."""
    samples, summary, name = recorded.samples, findings.summary, recorded.rows.path.stem
    backdrop = Backdrop.of_screen(samples.screen_size_px, picture, _PICTURE_PX)
    groups = defaultdict(list)
    for trial in findings.trials:
        groups[trial.label].append(trial)
    shown = [("Whole recording", [findings.whole]), *(groups.items() if len(groups) <= _MOST_LABELS else ())]
    panels = []
    for title, trials in shown:
        heat = sum((screen_heat(samples, trial) for trial in trials[1:]), screen_heat(samples, trials[0]))
        note = f"{sum(trial.end_s - trial.start_s for trial in trials):.1f} s"
        note += f" in {len(trials)} trials" if len(trials) > 1 else ""
        scanpath = draw_scanpath(backdrop, trials[0].fixations) if len(trials) == 1 else None
        drawn, peak_s = _heatmap(backdrop.image, heat)
        panels.append(Panel(title, note, drawn, samples.screen_size_px, peak_s, scanpath=scanpath))
    figures = {
        "Duration": f"{summary['duration_s']:.1f} s",
        "Fixations": summary["fixations"],
        "Blinks": summary["blinks"],
    }
    people, trial_rows = [assess(name, recorded, [findings.whole])], summary["trials"][:_MOST_TRIALS]
    return _page(name, figures, findings.warnings, people=people, panels=panels, settings=settings, trials=trial_rows)


def of_videos(title: str, coding: Coding, warnings: Sequence[str]) -> bytes:
    videos = len({face["video"] for face in coding.totals})
    figures = {"Videos with a face": videos, "Faces": len(coding.totals), "Blinks": len(coding.blinks)}
    return _page(title, figures, warnings, faces=coding.totals[:_MOST_FACES], targets=TARGETS)


def _page(title: str, figures: Mapping[str, object], warnings: Sequence[str], **parts: Any) -> bytes:
    absent = dict.fromkeys(["people", "panels", "trials", "faces", "settings", "study"], ())
    values = {"title": title, "figures": figures, "warnings": warnings, "legend": legend_colours()} | absent | parts
    return render_page("study/report.html", "analysis", **values).encode(errors="replace")


def _stimulus_panel(pooled: Pooled) -> Panel:
    stimulus, picture = pooled.stimulus, pooled.stimulus.picture()
    size_px = picture.shape[1], picture.shape[0]
    drawn_px = [max(round(side * _PICTURE_PX / max(size_px)), 1) for side in size_px]
    drawn, peak_s = _heatmap(cv2.resize(picture, drawn_px, interpolation=cv2.INTER_AREA), pooled.heat)
    note = f"Seen by {pooled.viewers} participant{'s' * (pooled.viewers != 1)}."
    note += " A video: the gaze of its whole length lies over its middle frame." if stimulus.is_video else ""
    measures = {area: _spreads(pooled.dwells[area]) for area in pooled.areas}
    return Panel(stimulus.name, note, drawn, size_px, peak_s / max(pooled.viewers, 1), pooled.areas, measures)


def _heatmap(image: np.ndarray, heat: Heat | None) -> tuple[np.ndarray, float]:
    return (draw_heatmap(image, heat), float(heat.nearby_s().max())) if heat else (image, 0.0)


def _spreads(dwells: Sequence[Dwell]) -> dict[str, Spread]:
    spreads = {}
    for name in _MEASURES:
        values = [value for dwell in dwells if (value := getattr(dwell, name)) is not None]
        mean, sd = float(np.mean(values)) if values else None, float(np.std(values, ddof=1)) if values[1:] else None
        spreads[name] = Spread(values, mean, sd)
    return spreads
