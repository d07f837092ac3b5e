"""`track` must run where there is no display, nor any of its libraries."""

import re
import subprocess
import sys
from itertools import islice

import pytest
from tests.sources.clips import write_clip

from gazeline.sources import open_source

TRACK_AND_LIST = """
import sys
from pathlib import Path
from gazeline.cli.main import main
try:
    main(sys.argv[1:])
finally:
    print(*sys.modules, *{line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}, sep="\\n")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's list of loaded libraries")
def test_track_loads_nothing_of_qt_x_or_opengl(demo_clip, tmp_path):
    with open_source(demo_clip) as clip:
        clip_path = write_clip(tmp_path / "clip.mp4", [frame.image for frame in islice(clip, 2)])
    arguments = "track", clip_path, "-o", tmp_path / "gaze.csv", "--overlay", tmp_path / "arrows.mp4"
    done = subprocess.run(
        [sys.executable, "-c", TRACK_AND_LIST, *arguments], capture_output=True, text=True, check=True
    )
    loaded = done.stdout.splitlines()
    assert "onnxruntime" in loaded and ",ok," in (tmp_path / "gaze.csv").read_text()
    assert not {"PySide6", "Xlib", "pynput", "mss", "moderngl"} & set(loaded)
    # Wheels keep copies of their own in folders named *.libs, which come with them.
    systems = [name for name in loaded if ".libs/" not in name]
    assert not [name for name in systems if re.search(r"/lib(Qt|X|xcb|xkb|E?GL|OpenGL|wayland|glib|fontconfig)", name)]
