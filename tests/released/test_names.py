"""Every Python name that the manual and examples of version 0.1.0 showed still resolves, with the same arguments."""

import inspect
from pkgutil import resolve_name

import pytest

import gazeline

# Each name, with the arguments that were shown for it.
NAMES = {
    "gazeline:GazelineError": "",
    "gazeline:track": "source settings",
    "gazeline:Live": "source settings",
    "gazeline:Live.add_sink": "",
    "gazeline:Live.remove_sink": "",
    "gazeline:make_tracker": "",
    "gazeline:Tracker.track": "frame",
    "gazeline:Tracker.reset": "",
    "gazeline:Tracker.from_observations": "",
    "gazeline:Tracked": "",
    "gazeline:Frame.from_image": "image time_s index camera depth_mm rgb",
    "gazeline:open_source": "",
    "gazeline:SourceSettings": "camera_file size_px rate_hz exposure_ms rotation_deg",
    "gazeline:Camera": "",
    "gazeline:list_cameras": "",
    "gazeline:read_camera": "path",
    "gazeline:load_profile": "name_or_path",
    "gazeline:now_s": "",
    "gazeline:GazeSample.direction": "",
    "gazeline:GazeSample.screen_px": "",
    "gazeline:Recording": "path tracker source video marker_inlet",
    "gazeline:Recording.mark": "label time_s",
    "gazeline:Recording.write": "tracked",
    "gazeline:Recording.close": "",
    "gazeline:MarkerInlet": "name",
    "gazeline:GazeOutlet": "source name",
    "gazeline:GazeOutlet.write": "tracked",
    "gazeline:GazeOutlet.close": "",
    "gazeline:analyse": "csv out image markers settings",
    "gazeline:FixationSettings": "",
    "gazeline.tracker:Tracker": "",
    "gazeline.calibration.fit:fit": "",
    "gazeline.face.follower:FaceFollower.observe": "",
    "gazeline.gaze.loading:load_model": "",
    "gazeline.gaze.planes:cut_planes": "",
    "gazeline.gaze.status:status_of": "",
    "gazeline.gaze.strip:cut_strip": "",
    "gazeline.labelled.folder:read_folder": "",
    "gazeline.labelled.observe:observe_rows": "",
    "gazeline.labelled.row:Row": "",
    "gazeline.labelled.writer:LabelsWriter": "",
    "gazeline.labelled.writer:save_image": "",
    "gazeline_training.export.canonical_face": "",
    "gazeline_training.export.face_mesh": "",
    "gazeline_training.export.mtcnn": "",
    "gazeline_training.recipes.eye:DEFAULTS": "",
    "gazeline_training.recipes.eye:train": "",
    "gazeline_training.recipes.settings:load_settings": "overrides",
    "gazeline_training.synthesis.person:random_person": "averaged",
}
OPTIONS = {"model": "auto", "device": "auto", "threads": 1, "max_faces": 1, "smoothing": 0.0, "profile": None}
COLUMNS = """
    frame time_s file face_id status origin_x_mm origin_y_mm origin_z_mm origin_x_px origin_y_px gaze_x gaze_y gaze_z
    yaw_deg pitch_deg uncertainty_deg head_yaw_deg head_pitch_deg head_roll_deg left_openness right_openness
    screen_x_px screen_y_px screen_width_px screen_height_px
"""


@pytest.mark.parametrize(("name", "arguments"), NAMES.items())
def test_a_name_resolves_and_takes_its_arguments_in_order(name, arguments):
    found = resolve_name(name)
    if shown := arguments.split():
        assert [each for each in inspect.signature(found).parameters if each in shown] == shown


def test_results_have_their_attributes(demo_clip):
    with gazeline.open_source(demo_clip, gazeline.SourceSettings()) as source:
        frame = next(iter(source))

    for tracker in gazeline.Tracker(), gazeline.make_tracker(**OPTIONS):
        tracked = tracker.track(frame)
        assert (tracked.frame.time_s, len(tracked.faces), tracked.samples[0].status) == (0, 1, "ok")
    assert [name for name in COLUMNS.split() if not hasattr(tracked.samples[0], name)] == []


def test_live_has_its_attributes(demo_clip):
    with gazeline.Live(demo_clip, gazeline.SourceSettings(), **OPTIONS) as live:
        assert [name for name in ("latest", "running", "tracker", "source") if not hasattr(live, name)] == []
