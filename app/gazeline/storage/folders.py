"""Where Gazeline keeps things."""

import os
from pathlib import Path


def home_dir() -> Path:
    """The folder of settings and profiles: GAZELINE_HOME, or the system's usual place. It may not exist yet."""
    from platformdirs import user_data_dir

    return Path(os.environ.get("GAZELINE_HOME") or user_data_dir("gazeline", appauthor=False))


def profiles_dir() -> Path:
    return home_dir() / "profiles"


def crops_dir() -> Path:
    """Where training keeps the eye crops that it cuts."""
    return home_dir() / "crops"
