import configparser
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from tests.storage import hazards

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="launchers are for Linux")


@pytest.fixture
def entry(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    return tmp_path / "share" / "applications" / "gazeline.desktop"


def keys_of(entry):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(entry)
    return parser["Desktop Entry"]


def test_it_adds_a_launcher_that_starts_gazeline_and_removes_it(cli, entry, tmp_path):
    assert cli("launcher").code == cli("launcher").code == 0
    keys = keys_of(entry)
    assert b"<svg" in Path(keys["Icon"]).read_bytes()
    (tmp_path / "gazeline").mkdir()  # A clone, where the desktop starts programs.
    command = [word.replace("%f", "--help") for word in shlex.split(keys["Exec"])]
    assert "Open the window" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert cli("launcher", "--remove").code == cli("launcher", "--remove").code == 0
    assert not [path for path in (tmp_path / "share").rglob("*") if path.is_file()]


def test_odd_characters_in_the_path_stay_text(cli, entry, monkeypatch):
    monkeypatch.setattr(sys, "executable", '/my $HOME/100%/"a"\\b/python')
    cli("launcher")
    assert keys_of(entry)["Exec"].startswith(r'"/my \\$HOME/100%%/\\"a\\"\\\\b/python" -P')


@pytest.mark.parametrize("options", [[], ["--remove"]])
def test_someone_elses_launcher_is_left_alone(cli, entry, options):
    entry.parent.mkdir(parents=True)
    entry.write_text("mine")
    done = cli("launcher", *options)
    assert done.code == 1 and str(entry) in done.err and entry.read_text() == "mine"


def test_a_full_disk_and_a_kill_leave_the_launcher_whole(cli, entry):
    cli("launcher")
    before = hazards.contents(share := entry.parents[1])
    hazards.run_killed("launcher", call=2)
    with hazards.full_disk(50):
        failed = cli("launcher")
    assert failed.code == 1 and str(share) in failed.err
    assert hazards.contents(share) == before
