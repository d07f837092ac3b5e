from gazeline.cli import options
from gazeline.tracker import TrackerOptions


def test_the_command_line_has_the_trackers_options_and_defaults():
    assert vars(options.Tracking(model=TrackerOptions.model)) == vars(TrackerOptions())
