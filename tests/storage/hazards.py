"""What can befall a command that writes: a full disk, a kill, and an output name that is one of the user's files."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest

RELEASED = Path(__file__).parents[1] / "released" / "files"


def contents(folder):
    """Every file under a folder with its bytes, but for hidden ones: a kill may leave a hidden draft."""
    names = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {name.as_posix(): (folder / name).read_bytes() for name in names if "/." not in f"/{name.as_posix()}"}


def users_files(folder):
    """Fill a folder with one of each kind of file that a user owns, and give their paths by kind."""
    shutil.copytree(RELEASED / "recording", folder, dirs_exist_ok=True)
    [sidecar] = folder.glob("*.recording.json")
    stem = sidecar.name.removesuffix(".recording.json")
    files = {
        "recording": folder / f"{stem}.csv",
        "markers": folder / f"{stem}.markers.csv",
        "sidecar": sidecar,
        "video": folder / f"{stem}.mp4",
        "camera file": folder / f"{stem}.camera.yaml",
        "profile": Path(shutil.copy(RELEASED / "desk.gazeline", folder)),
        "picture": folder / "holiday.png",
    }
    cv2.imwrite(str(files["picture"]), np.full((8, 8, 3), 99, np.uint8))
    for kind, name, text in [
        ("labels", "labels.csv", "file,subject,gaze_x,gaze_y,gaze_z\na.png,a,0,0,-1\n"),
        ("areas", "areas.csv", "stimulus,area,points_px\na.png,face,0 0 5 5\n"),
        ("page", "report.html", "<!doctype html><title>My own report</title>"),
    ]:
        files[kind] = folder / name
        files[kind].write_text(text)
    return files


@contextmanager
def full_disk(room_bytes):
    """Within the block, no file of this process or its children grows past a size."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


_KILLED = """
import os, pkgutil, signal, sys
owner, _, name = sys.argv[1].rpartition(".")
owner, calls = pkgutil.resolve_name(owner), iter(range(int(sys.argv[2]) - 1))
real = getattr(owner, name)
def fatal(*values, **named):
    if next(calls, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)
    return real(*values, **named)
setattr(owner, name, fatal)
from gazeline.cli.main import main
main(sys.argv[3:])
"""


def run_killed(*arguments, at="os.fsync", call=1):
    """Run a command, and kill it just before its nth call of a function or method."""
    if os.name != "posix":
        pytest.skip("SIGKILL is POSIX's")
    done = subprocess.run([sys.executable, "-c", _KILLED, at, str(call), *map(str, arguments)], capture_output=True)
    assert done.returncode == -signal.SIGKILL, done.stderr.decode()
