import subprocess
import sys
from itertools import islice

import pytest
from tests.sources.clips import cards, write_clip
from tests.sources.stand_in import StandIn, wait_until

import gazeline


def test_every_public_name_exists():
    assert [getattr(gazeline, name).__name__ for name in gazeline.__all__] == gazeline.__all__


def test_ones_own_frames_give_the_samples_that_the_source_gives(demo_clip):
    tracker = gazeline.Tracker()
    with gazeline.open_source(demo_clip) as source:
        given = [(frame.image[..., ::-1], frame.time_s) for frame in islice(source, 4)]
    frames = [gazeline.Frame.from_image(rgb, time_s, index=i, rgb=True) for i, (rgb, time_s) in enumerate(given)]
    samples = [tracker.track(frame).samples[0] for frame in frames]
    assert samples == list(islice(gazeline.track(demo_clip), 4))
    assert samples[-1].status == "ok"


def test_leaving_the_loop_lets_go_of_the_camera(monkeypatch):
    camera = StandIn(monkeypatch)
    for sample in gazeline.track(0):
        assert (sample.status, camera.held) == ("no_face", 1)
        break
    wait_until(lambda: camera.held == 0)


def test_the_latest_sample_is_there_at_once_and_while_the_camera_hangs(monkeypatch):
    camera = StandIn(monkeypatch)
    with gazeline.Live(0) as live:
        assert live.source.name == "Desk camera"
        wait_until(lambda: live.latest.frame > 2)
        camera.flowing.clear()
        assert live.running and live.latest.frame > 2
        camera.flowing.set()
    assert not live.running


def test_a_file_stops_running_at_its_last_frame(tmp_path):
    with gazeline.Live(write_clip(tmp_path / "a.mp4", cards(2), [0, 1.0])) as live:
        wait_until(lambda: not live.running)
        assert live.latest.time_s == 1


def test_a_missing_camera_raises_at_once(monkeypatch):
    StandIn(monkeypatch)
    with pytest.raises(gazeline.GazelineError, match="no camera 3"):
        gazeline.Live(3)


@pytest.mark.parametrize(
    ("program", "printed"),
    [
        ("threading.Thread(target=lambda: (time.sleep(0.2), print(len(list(islice(rows, 30)))))).start()", "30"),
        ("print(next(rows).frame)", "0"),
    ],
)
def test_a_program_may_end_its_main_thread_at_any_time(demo_clip, program, printed):
    opening = (
        f"import threading, time, gazeline; from itertools import islice; rows = gazeline.track({str(demo_clip)!r})"
    )
    run = subprocess.run([sys.executable, "-c", f"{opening}\n{program}"], capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stdout.strip(), run.stderr) == (0, printed, "")
