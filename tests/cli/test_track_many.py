"""`track` over many videos. Cards have no face, which keeps these quick."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
from itertools import islice
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.cli.test_track import rows_of
from tests.sources.clips import card, cards, write_clip
from tests.sources.stand_in import wait_until
from tests.storage.hazards import contents, full_disk, users_files

from gazeline.cli import options
from gazeline.cli.tracking import inputs, many, workers
from gazeline.cli.tracking.ledger import Ledger
from gazeline.cli.tracking.outputs import Outputs
from gazeline.cli.tracking.workers import Setup, Task, run_tasks
from gazeline.sources import open_source
from gazeline.storage.outputs import guarded_folder


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder in "monday", "tuesday":
        Path(folder).mkdir()
    return tmp_path


@pytest.fixture
def no_workers(monkeypatch):
    """Videos are tracked in this process, as starting a worker takes far longer than these videos do."""

    def run_here(tasks, setup, count):
        return ((task, workers._track(task, setup, line=mock.Mock())) for task in tasks)

    monkeypatch.setattr(many, "run_tasks", run_here)


def frames_in(folder="out"):
    return {path.name: len(rows_of(path.read_text())) for path in Path(folder).glob("*.csv")}


def test_each_video_gets_the_csv_that_it_gets_alone_and_a_bad_one_is_named(cli, here, demo_clip):
    with open_source(demo_clip) as source:
        faces = [frame.image for frame in islice(source, 5)]
    write_clip(here / "monday/a.mp4", faces)
    write_clip(here / "monday/B.MOV", faces[:3])
    write_clip(here / "tuesday/a.mp4", faces[2:4])
    for name in "monday/broken.mp4", "monday/notes.txt", "monday/._a.mp4":
        Path(name).write_text("words")
    done = cli("track", "monday", "tuesday/a.mp4", "gone.mp4", "-o", "out", "--overlay", "out", "--jobs", 2)
    assert frames_in() == {"monday-a.csv": 5, "B.csv": 3, "tuesday-a.csv": 2}
    assert done.code == 1 and "broken.mp4: not a video" in done.err and "3 of 5 videos" in done.err
    assert "broken.mp4" in done.err.splitlines()[-1] and "gone.mp4" in done.err.splitlines()[-1]
    assert Path("out/tuesday-a.csv").read_text() == cli("track", "tuesday/a.mp4").out
    with open_source("out/B.mp4") as overlay:
        assert len(list(overlay)) == 3


@pytest.mark.usefixtures("no_workers")
def test_only_what_has_changed_is_done_again(cli, here):
    for name in "abc":
        write_clip(here / f"monday/{name}.mp4", cards(3))
    command = "track", "monday", "-o", "out", "--jobs", 1
    assert cli(*command).code == 0
    assert "3 of them by an earlier run" in cli(*command).err

    write_clip(here / "monday/a.mp4", cards(4))
    Path("out/b.csv").write_text(Path("out/b.csv").read_text().splitlines()[0] + "\n")
    assert "1 of them by an earlier run" in cli(*command).err
    assert frames_in() == {"a.csv": 4, "b.csv": 3, "c.csv": 3}
    assert "earlier run" not in cli(*command, "--max-faces", 2).err


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["SIGINT", "SIGKILL"])
@pytest.mark.usefixtures("no_workers")
def test_a_stop_leaves_no_part_as_a_whole_and_no_worker_and_the_next_run_carries_on(cli, here, how):
    write_clip(here / "monday/short.mp4", cards(3))
    assert cli("track", "monday", "-o", "out").code == 0
    part = write_clip(here / "part.h264", cards(30)).read_bytes()
    Path("monday/long.h264").write_bytes(part * 3000)
    command, partial = [sys.executable, "-m", "gazeline", "track", "monday", "-o", "out"], Path("out/long.csv.partial")
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: partial.exists() and partial.stat().st_size > 1000)
        process.send_signal(getattr(signal, how))
        said = process.communicate(timeout=60)[1]  # The pipe ends only when the workers have.
    assert process.returncode == {"SIGINT": 130, "SIGKILL": -9}[how] and "Traceback" not in said
    assert frames_in() == {"short.csv": 3} and rows_of(partial.read_text())[-1]["screen_height_px"] == ""

    Path("monday/long.h264").write_bytes(part)
    assert "1 of them by an earlier run" in cli("track", "monday", "-o", "out").err
    assert frames_in() == {"short.csv": 3, "long.csv": 30} and not partial.exists()


def test_a_worker_that_dies_costs_only_its_own_video(here):
    tasks = [Task(write_clip(here / f"{name}.mp4", cards(2)), here / f"{name}.csv", None) for name in "ab"]
    before = set(multiprocessing.active_children())
    news = run_tasks(tasks, Setup(Outputs(), options.Tracking(), options.Camera(), busy=True), 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gazeline.cli.tracking.workers._PATIENCE_S", 0)
        next(news)
    [worker] = set(multiprocessing.active_children()) - before
    worker.kill()
    ends = [(task, each.kind) for task, each in filter(None, news) if each.kind != "progress"]
    assert ends == [(tasks[0], "failed"), (tasks[1], "done")]


@pytest.mark.usefixtures("no_workers")
def test_a_full_disk_keeps_the_earlier_results_whole(cli, here):
    write_clip(here / "monday/a.mp4", cards(30))
    assert cli("track", "monday", "-o", "out").code == 0
    with full_disk(600):
        done = cli("track", "monday", "-o", "out", "--max-faces", 2)
    assert done.code == 1 and "cannot write out/a.csv" in done.err and frames_in() == {"a.csv": 30}


def test_no_file_of_the_users_is_replaced_and_a_second_writer_is_refused(cli, here):
    files = users_files(here / "out")
    for kind in "recording", "markers", "labels", "areas":
        shutil.copy(files["video"], here / "monday" / f"{files[kind].stem}.mp4")
    before = contents(here)
    done = cli("track", "monday", "-o", "out")
    assert done.code == 1 and done.err.count("cannot write") == 4 and contents(here) == before
    with guarded_folder(here / "second"):
        assert "another program is writing it" in cli("track", "monday", "-o", "second").err


def test_a_later_run_does_not_take_the_name_of_another_video_unless_that_has_only_moved(here):
    for folder in "monday", "tuesday":
        Path(folder, "a.mp4").write_text(folder)
    Path("a.csv").touch()
    Ledger(here).note("a", Path("monday/a.mp4"), "")
    assert Ledger(here).names([Path("tuesday/a.mp4"), Path("monday/a.mp4")]) == ["tuesday-a", "a"]
    Path("monday").rename("moved")
    assert [Ledger(here).names([Path(folder, "a.mp4")]) for folder in ("tuesday", "moved")] == [["tuesday-a"], ["a"]]


def test_names_never_collide_and_are_plain_where_they_can_be(here):
    names = st.sampled_from(["a.mp4", "A.mp4", "a.mov", "a.mp4.avi", "x-a.mp4", "x-a-1.mp4", "b.mp4"])

    @given(st.lists(st.builds(Path, st.sampled_from(["x", "y", "y/x"]), names), unique=True))
    def check(videos):
        chosen, stems = Ledger(here).names(videos), [video.stem.casefold() for video in videos]
        assert len(set(map(str.casefold, chosen))) == len(videos)
        assert all(
            name == video.stem
            for name, video in zip(chosen, videos, strict=True)
            if stems.count(video.stem.casefold()) == 1
        )

    check()


def test_what_counts_as_many_videos(here):
    def is_many(sources, output):
        return inputs.is_many(sources, Outputs(output))

    write_clip(here / "monday/a.mp4", [card(0)])
    assert not is_many(["monday/a.mp4"], "gaze") and not is_many(["tuesday"], "out")
    assert is_many(["monday/a.mp4"], "new/") and is_many(["monday/a.mp4"], "tuesday") and is_many(["monday"], None)
    Path("monday/a.jpg").touch()
    assert is_many(["monday"], "out") and not is_many(["monday"], "stills.csv") and not is_many(["monday"], None)
    assert inputs.videos_in(["monday", "tuesday/../monday/a.mp4"]) == [Path("monday/a.mp4")]
