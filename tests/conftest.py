"""What every test gets: folders of its own, a display, and a check that it leaves no thread behind."""

import gc
import io
import os
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

# The tests run side by side, a process to a core.
for library in "OMP", "OPENBLAS":
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
# No test asks the real desktop to stay awake.
os.environ["WAKEPY_FAKE_SUCCESS"] = "1"
if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_home(tmp_path_factory):
    """Keeps fixtures of wider scope, too, away from the user's own settings and profiles."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GAZELINE_HOME", str(tmp_path_factory.mktemp("shared-home")))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """An empty folder for this test's settings and profiles."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("GAZELINE_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def no_thread_left_behind():
    before = set(threading.enumerate())
    yield
    # Threads that Python did not start cannot be joined, and other libraries' daemons are their own affair.
    ours = [t for t in set(threading.enumerate()) - before if not t.daemon or t.name.startswith("gazeline")]
    for thread in ours:
        thread.join(2)
    assert not [thread.name for thread in ours if thread.is_alive()]


@pytest.fixture(scope="session")
def data():
    """The folder of faces, lighting and measuring sets."""
    if not os.environ.get("GAZELINE_DATA"):
        pytest.skip("GAZELINE_DATA does not name the data folder")
    return Path(os.environ["GAZELINE_DATA"])


@pytest.fixture(scope="session")
def assets(data):
    from gazeline_training.synthesis.assets import load_assets

    return load_assets(data)


@pytest.fixture(scope="session")
def renderer(assets):
    from gazeline_training.synthesis.renderer import Renderer

    return Renderer(assets)


@pytest.fixture(scope="session")
def demo_clip():
    """A rendered face, which needs no data."""
    return Path(__file__).parent / "glances.mp4"


@dataclass(frozen=True)
class Finished:
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def cli():
    """`cli("track", path)` runs the command in this process."""
    from gazeline.cli.main import main

    def run(*arguments):
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as end:
            main([str(argument) for argument in arguments])
        gc.unfreeze()  # This process goes on after the command.
        return Finished(end.value.code or 0, out.getvalue(), err.getvalue())

    return run
