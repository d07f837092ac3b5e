import shutil
from pathlib import Path

import pytest


@pytest.fixture
def released(tmp_path):
    """A copy of the released files, standing in for the home folder that their paths name."""
    folder = shutil.copytree(Path(__file__).parent / "files", tmp_path / "user")
    for name in "window.ini", "run/settings.yaml":
        text = (folder / name).read_text(encoding="utf-8")
        (folder / name).write_text(text.replace("/home/user", folder.as_posix()), encoding="utf-8")
    return folder
