"""What a rendered folder says beyond gaze, which the renderer writes and training reads."""

SIDES = ("right", "left")
LANDMARKS = ("outer", "inner", "iris", "ball", "upper_lid", "lower_lid", "iris_outer", "iris_inner")
"""The points of each eye that training can learn from. `ball` is the eyeball's centre."""
LANDMARK_COLUMNS = tuple(f"{side}_{name}_{axis}_px" for side in SIDES for name in LANDMARKS[2:] for axis in "xy")
"""The corners are the Observation's."""
RENDER_FILE = "render.json"
"""The renderer's options. A folder that holds this file is rendered, and any other is taken for real."""
