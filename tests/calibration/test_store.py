import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from tests.calibration.simulation import User, profile_of

from gazeline.calibration import profile_file, store
from gazeline.calibration.correction import calibration_of
from gazeline.calibration.profile import Accuracy
from gazeline.errors import GazelineError


def saved(name, **fields):
    store.save_profile(profile := profile_of(path=store.named_path(name), **fields))
    return profile


def test_a_loaded_profile_gives_exactly_the_same_gaze():
    user = User(bias_deg=(4, -2))
    drift = user.shot((960, 540))
    drift = replace(drift, observation=replace(drift.observation, crop_depth_mm=np.full((128, 208), 7, np.float32)))
    before = saved("Работа 2.0", eye="left", drift=(drift,), validation=Accuracy(1, 40, 0.3, 12, 4))
    after = store.load_profile("Работа 2.0")
    observation, estimate, _ = user.look((300, 900))
    assert (
        calibration_of(after).apply(observation, estimate).screen_px
        == calibration_of(before).apply(observation, estimate).screen_px
    )
    assert (after.name, after.display, after.validation) == (before.name, before.display, before.validation)
    assert (after.drift[0].observation.crop_depth_mm == 7).all()
    assert after.shots[0].observation.crop_depth_mm is None


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_the_owner_can_read_it():
    assert saved("desk").path.stat().st_mode & 0o777 == 0o600


def test_a_profile_is_found_by_path_or_by_name_in_any_case():
    path = saved("Desk").path
    assert store.load_profile("desk").path == store.load_profile(str(path)).path == path
    with pytest.raises(GazelineError, match=r"no profile sofa \(profiles: Desk\)"):
        store.load_profile("sofa")


def test_renaming_never_replaces_another_profile():
    one, _ = saved("one").path, saved("two")
    with pytest.raises(GazelineError, match="already a profile two"):
        store.rename_profile(one, "TWO")
    store.rename_profile(one, "One")
    assert store.profile_names() == ["One", "two"]


@pytest.mark.parametrize("name", ["", "../up", "a:b", "con", ".hidden", "end.", "x" * 61, "line\nbreak"])
def test_a_name_that_some_system_forbids_is_refused(name):
    with pytest.raises(GazelineError, match="cannot name a profile"):
        store.named_path(name)


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:5000], lambda data: data[:9000] + b"oops" + data[9004:]]
)
def test_a_damaged_profile_gets_a_message_and_is_not_overwritten(damage):
    profile = saved("desk")
    profile.path.write_bytes(damaged := damage(profile.path.read_bytes()))
    for attempt in lambda: store.load_profile("desk"), lambda: store.save_profile(profile):
        with pytest.raises(GazelineError, match=r"desk\.gazeline: damaged"):
            attempt()
    assert profile.path.read_bytes() == damaged


def test_a_newer_format_is_named_as_such(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(profile_file, "FORMAT_VERSION", 2)
        saved("desk")
    with pytest.raises(GazelineError, match="newer Gazeline"):
        store.load_profile("desk")


KILLED_WHILE_SAVING = """
import dataclasses, os, time
from gazeline.calibration import store
os.fsync = lambda file: print("saving", flush=True) or time.sleep(60)
store.save_profile(dataclasses.replace(store.load_profile("desk"), eye="left"))
"""


def test_a_kill_while_saving_leaves_the_old_profile_and_in_the_end_no_other_pictures():
    path = saved("desk").path
    before = path.read_bytes()
    with subprocess.Popen([sys.executable, "-c", KILLED_WHILE_SAVING], stdout=subprocess.PIPE, text=True) as saver:
        assert saver.stdout.readline() == "saving\n"
        saver.kill()
    assert path.read_bytes() == before
    assert store.profile_names() == ["desk"]
    (draft,) = path.parent.glob("*.draft")
    store.save_profile(store.load_profile("desk"))
    assert draft.exists(), "another process may still be writing it"
    os.utime(draft, (0, 0))
    store.delete_profile(path)
    assert not any(path.parent.iterdir())


def biases(*paths):
    return [round(calibration_of(store.load_profile(path)).solution.bias.offset_deg[0]) for path in paths]


def another(name, bias_deg):
    return profile_of(User(bias_deg=(bias_deg, 0), noise_deg=0), store.named_path(name))


def test_another_calibration_needs_the_users_word_in_any_letter_case_and_a_new_figure_does_not():
    anna = saved("anna")
    with pytest.raises(GazelineError, match=r"anna\.gazeline: it is a profile already.*--replace"):
        store.save_profile(another("Anna", 5))
    store.save_profile(replace(anna, validation=Accuracy(1, 40, 0.3, 12, 4), drift=anna.shots[:1]))
    assert store.load_profile("anna").validation.targets == 4
    assert store.earlier_paths(anna.path) == []


def test_every_replaced_profile_is_kept_until_its_name_is_deleted(home):
    for bias_deg in -4, 0, 4:
        store.save_profile(another("anna", bias_deg), replace=True)
    path = store.rename_profile(store.named_path("anna"), "Ann")
    assert store.profile_names() == ["Ann"]
    first, second, third = biases(*store.earlier_paths(path), path)
    assert first < second < third
    store.bring_back(path)
    assert biases(*store.earlier_paths(path), path) == [first, third, second]
    store.bring_back(path)
    assert biases(*store.earlier_paths(path), path) == [first, second, third]
    store.delete_profile(path)
    assert not any((home / "profiles").iterdir())
