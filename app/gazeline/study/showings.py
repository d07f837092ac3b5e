"""The stretches of a recording in which a stimulus was on the screen."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gazeline.recording.recorded import Recorded
from gazeline.study.fixations import find_fixations
from gazeline.study.placement import Placement
from gazeline.study.settings import DEFAULT_SETTINGS, FixationSettings
from gazeline.study.stimuli import Stimulus, StimulusIndex
from gazeline.study.trials import Trial, split_into_trials


@dataclass(frozen=True, eq=False)
class Showing:
    stimulus: Stimulus
    placement: Placement
    trial: Trial
    start_s: float
    """Its marker's time. The trial starts no earlier than the first frame."""

    @cached_property
    def centres_px(self) -> np.ndarray:
        """Of its fixations, in the stimulus's own pixels."""
        centres_px = np.reshape([(each.x_px, each.y_px) for each in self.trial.fixations], (-1, 2))
        return self.placement.screen_to_stimulus(centres_px)


def find_showings(
    recorded: Recorded, stimuli: Iterable[Stimulus], settings: FixationSettings = DEFAULT_SETTINGS
) -> list[Showing]:
    """A marker that names a stimulus starts one, and the next marker ends it. No fixation runs over either."""
    samples, markers, index = recorded.samples, recorded.markers, StimulusIndex(stimuli)
    cuts_s = [time_s for marker in markers for time_s in (marker.time_s, marker.end_s) if time_s is not None]
    return [
        Showing(stimulus, Placement(stimulus.size_px, samples.screen_size_px), trial, markers[trial.number - 1].time_s)
        for trial in split_into_trials(samples, find_fixations(samples, settings, cuts_s), markers)
        if (stimulus := index.find(trial.label)) and trial.end_s > trial.start_s
    ]
