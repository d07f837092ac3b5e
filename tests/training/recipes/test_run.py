import json
import os
import re
import socket
import subprocess
import sys
from pathlib import PurePosixPath

import pytest
import torch
from tests.storage.hazards import contents, full_disk, users_files
from tests.training.cartoons import SMALL_EYE, as_options, write_cartoons

from gazeline.storage.outputs import guarded_folder
from gazeline_training.export.eye import load_eye
from gazeline_training.recipes.eye import EyeRecipe


@pytest.fixture
def command(tmp_path):
    data = write_cartoons(tmp_path / "data", 3, 4)
    options = as_options([*SMALL_EYE, "batch=4", "checkpoint_every=2"])
    return lambda out, *more: ["train", "eye", "--data", data, "--out", tmp_path / out, "--steps", 5, *options, *more]


def weights(run):
    return torch.nn.utils.parameters_to_vector(load_eye(run / "eye.onnx")[0].parameters())


def test_a_run_that_was_cut_off_ends_as_one_that_was_not(tmp_path, cli, command, monkeypatch):
    losses = EyeRecipe.losses

    def failing(recipe, batch):
        if recipe.global_step == 3:
            raise OSError("power cut")
        return losses(recipe, batch)

    with monkeypatch.context() as patch:
        patch.setattr(EyeRecipe, "losses", failing)
        assert cli(*command("cut")).code == 1
    assert "Resuming at step 2" in cli(*command("cut")).err
    cli(*command("whole"))
    cli(*command("other", "--seed", 1))
    assert torch.equal(weights(tmp_path / "cut"), weights(tmp_path / "whole"))
    assert not torch.equal(weights(tmp_path / "other"), weights(tmp_path / "whole"))


def test_an_earlier_run_is_extended_but_never_replaced(tmp_path, cli, command):
    cli(*command("run"))
    assert "Resuming at step 5" in cli(*command("run", "--steps", 6)).err
    before = weights(tmp_path / "run")
    assert "setting `seed` differs" in cli(*command("run", "--seed", 3)).err
    # Anything but numbers and text could run code as it is read.
    torch.save({"state_dict": PurePosixPath("a")}, tmp_path / "run" / "checkpoint.ckpt")
    assert "checkpoint.ckpt: damaged" in cli(*command("run")).err
    (tmp_path / "run" / "checkpoint.ckpt").unlink()
    assert "holds a model" in cli(*command("run")).err
    assert torch.equal(weights(tmp_path / "run"), before)


def test_leaving_one_out_trains_a_model_without_each_subject(tmp_path, cli, command):
    assert cli(*command("run", "--steps", 1, "--set", "split.kind=leave-one-out")).code == 0
    results = json.loads((tmp_path / "run" / "results.json").read_text())
    assert [fold["held_out"] for fold in results["folds"]] == [["0000"], ["0001"], ["0002"]]
    assert results["scores"]["error_deg"] == pytest.approx(sum(f["scores"]["error_deg"] for f in results["folds"]) / 3)
    assert "8 real pictures of 2 subjects" in load_eye(tmp_path / "run" / "fold-3" / "eye.onnx")[1]["training_data"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0/2.png", "0/gone.png", "row 4.*gone.png"),
        (r"(0/1.png,0000)(,[^,]*){3}", r"\1,0,0,0", "row 3.*zero"),
        ("gaze_y", "gaze_why", "row 1.*gaze_y"),
    ],
)
def test_a_bad_row_is_named_before_training_starts(tmp_path, cli, command, old, new, cause):
    labels = tmp_path / "data" / "labels.csv"
    labels.write_text(re.sub(old, new, labels.read_text()))
    finished = cli(*command("run"))
    assert finished.code == 1
    assert re.search(cause, finished.err)
    assert not (tmp_path / "run").exists()


def test_rows_without_gaze_never_reach_the_loss_as_partners(tmp_path, cli, command, monkeypatch):
    labels, losses, seen = tmp_path / "data" / "labels.csv", EyeRecipe.losses, set()
    header, *rows = re.sub(r"(/[13].png,\d+)(,[^,]*){3}", r"\1,,,", labels.read_text()).splitlines()
    header += ",target_x_px,target_y_px,screen_width_px,screen_height_px"
    labels.write_text("\n".join([header, *(row + (",5,5,800,600" if ",,," in row else ",,,,") for row in rows)]))

    def watched(recipe, batch):
        seen.update(batch["row"].tolist())
        return losses(recipe, batch)

    monkeypatch.setattr(EyeRecipe, "losses", watched)
    finished = cli(*command("run"))
    assert finished.code == 0, finished.err
    assert {row % 4 for row in seen} == {0, 2}


def test_two_processes_train_the_same_model_under_either_launcher(tmp_path, cli, command):
    environment = os.environ | {"GLOO_SOCKET_IFNAME": socket.if_nameindex()[0][1], "CUDA_VISIBLE_DEVICES": ""}
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    torchrun = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        2,
        "--master-addr",
        "127.0.0.1",
        "--master-port",
        port,
    ]
    for words in (
        ["-m", "gazeline", *command("own", "--processes", 2)],
        [*torchrun, "-m", "gazeline", *command("torchrun")],
    ):
        subprocess.run([sys.executable, *map(str, words)], env=environment, check=True, timeout=300)
    cli(*command("alone"))
    torch.testing.assert_close(weights(tmp_path / "own"), weights(tmp_path / "torchrun"))
    assert not torch.allclose(weights(tmp_path / "own"), weights(tmp_path / "alone"), atol=1e-4)


def test_a_users_files_and_a_second_writer_are_refused(tmp_path, cli, command):
    files = users_files(tmp_path / "mine")
    (tmp_path / "mine" / "results.json").write_text("mine")
    before = contents(tmp_path / "mine")
    for out in tmp_path / "mine", *files.values():
        assert cli(*command(out)).code == 1
    assert contents(tmp_path / "mine") == before
    with guarded_folder(tmp_path / "run"):
        assert "another program is writing it" in cli(*command("run")).err


def test_a_full_disk_is_named_and_leaves_the_earlier_model(tmp_path, cli, command):
    cli(*command("run"))
    before = weights(tmp_path / "run")
    with full_disk(len((tmp_path / "run" / "checkpoint.ckpt").read_bytes()) // 2):
        finished = cli(*command("run", "--steps", 7))
    assert finished.code == 1
    assert f"cannot write {tmp_path / 'run'}" in finished.err
    assert torch.equal(weights(tmp_path / "run"), before)
    assert "Resuming at step 5" in cli(*command("run", "--steps", 7)).err
