"""What a whole study shows, as tables. Nothing is written here."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from gazeline.errors import GazelineError
from gazeline.recording.recorded import NoGazeError, Recorded, read_recorded
from gazeline.recording.samples import SCREEN_COLUMNS
from gazeline.study.areas import Area
from gazeline.study.dwell import Dwell, measure_dwell
from gazeline.study.folder import Study
from gazeline.study.heat import Heat
from gazeline.study.participants import Participant, assess, too_noisy
from gazeline.study.settings import DEFAULT_SETTINGS, FixationSettings
from gazeline.study.showings import Showing, find_showings
from gazeline.study.stimuli import Stimulus, StimulusIndex, is_stimulus_name
from gazeline.study.trials import fixation_row


@dataclass(frozen=True)
class Selection:
    """Whose gaze counts."""

    leave_out: Collection[str] = ()
    leave_out_poor: bool = False
    checked_only: bool = False
    only: str | None = None

    def within(self, study: Study) -> Self:
        """Its rehearsals are left out too, unless one is asked for alone."""
        return self if self.only else replace(self, leave_out=[*self.leave_out, *study.rehearsals()])


EVERYONE = Selection()


@dataclass(eq=False)
class Pooled:
    """One stimulus, over all participants."""

    stimulus: Stimulus
    areas: dict[str, list[Area]]
    viewers: int = 0
    heat: Heat | None = None
    dwells: dict[str, list[Dwell]] = field(default_factory=lambda: defaultdict(list))


@dataclass(eq=False)
class StudyFindings:
    stimuli: dict[str, Pooled]
    participants: list[Participant] = field(default_factory=list)
    fixations: list[dict[str, Any]] = field(default_factory=list)
    dwell: list[dict[str, Any]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def examine_study(
    study: Study, settings: FixationSettings = DEFAULT_SETTINGS, selection: Selection = EVERYONE
) -> StudyFindings:
    """One recording is in memory at a time."""
    stimuli, selection = study.stimuli(), selection.within(study)
    findings = StudyFindings({stimulus.name: Pooled(stimulus, defaultdict(list)) for stimulus in stimuli})
    for area in study.areas(stimuli):
        findings.stimuli[area.stimulus].areas[area.name].append(area)
    if not any(pooled.areas for pooled in findings.stimuli.values()):
        findings.warnings.append("there are no dwell times, because the study has no areas in areas.csv")
    for name, recorded in read_recordings(study, selection):
        if name in selection.leave_out:
            findings.participants.append(Participant(name, left_out=True))
        elif recorded is None:
            findings.participants.append(
                Participant(name, data_loss=1.0, poor=["no gaze on the screen"], left_out=True)
            )
            findings.warnings.append(f"{name} is left out: the recording has no gaze on the screen")
        else:
            showings = find_showings(recorded, stimuli, settings)
            participant = assess(name, recorded, [showing.trial for showing in showings])
            left_out = selection.leave_out_poor and bool(participant.poor)
            findings.participants.append(replace(participant, left_out=left_out))
            findings.warnings += [f"{name}: {warning}" for warning in _warnings(recorded, stimuli)]
            if not left_out:
                _add(findings, name, recorded, showings)
    if all(participant.left_out for participant in findings.participants):
        raise GazelineError(f"{study.root}: every participant is left out, or has no gaze on the screen")
    if not any(participant.stimuli for participant in findings.participants):
        raise GazelineError(f"{study.root}: no marker is labelled with a stimulus's name, such as {stimuli[0].name}")
    return findings


def read_recordings(study: Study, selection: Selection) -> Iterator[tuple[str, Recorded | None]]:
    """None for someone who is left out by name, or whose recording has no gaze on the screen."""
    if not (recordings := study.recordings()):
        raise GazelineError(f"{study.root / 'recordings'}: there is no recording yet")
    if unknown := [name for name in selection.leave_out if name not in recordings]:
        raise GazelineError(f"{study.root / 'recordings'}: there is no participant {unknown[0]} to leave out")
    for name, csv in recordings.items():
        if selection.only in (None, name):
            yield name, None if name in selection.leave_out else _read(csv, selection.checked_only)


def _read(csv: Path, checked_only: bool) -> Recorded | None:
    try:
        recorded = read_recorded(csv, None, SCREEN_COLUMNS, checked_only)
    except NoGazeError:
        return None
    return recorded if recorded.has_points else None


def _warnings(recorded: Recorded, stimuli: list[Stimulus]) -> list[str]:
    index, stems = StimulusIndex(stimuli), {stimulus.path.stem for stimulus in stimuli}
    labels = dict.fromkeys(marker.label for marker in recorded.markers)
    missing = [label for label in labels if (is_stimulus_name(label) or label in stems) and not index.find(label)]
    return recorded.warnings + [f"the marker {label} names no file in stimuli/" for label in missing[:3]]


def _add(findings: StudyFindings, name: str, recorded: Recorded, showings: list[Showing]) -> None:
    samples, noisy, by_stimulus = recorded.samples, too_noisy(recorded), defaultdict(list)
    for showing in showings:
        by_stimulus[showing.stimulus.name].append(showing)
        who = {"participant": name, "stimulus": showing.stimulus.name}
        for fixation, (x, y) in zip(showing.trial.fixations, showing.centres_px.tolist(), strict=True):
            findings.fixations.append(
                who | fixation_row(fixation, showing.trial) | {"stimulus_x_px": x, "stimulus_y_px": y}
            )
    for stimulus, pooled in findings.stimuli.items():
        if not (own := by_stimulus[stimulus]):
            continue
        # With no gaze at all, or none in which fixations can be found, dwell is unknown and not zero.
        if seen := any(samples.valid[showing.trial.rows].any() for showing in own):
            pooled.viewers += 1
            for showing in own:
                heat = Heat.of(samples, showing.trial.rows, showing.placement)
                pooled.heat = pooled.heat + heat if pooled.heat else heat
        for area, parts in pooled.areas.items():
            dwell = measure_dwell(parts, own) if seen and not noisy else Dwell()
            pooled.dwells[area].append(dwell)
            findings.dwell.append({"participant": name, "stimulus": stimulus, "area": area, **asdict(dwell)})
