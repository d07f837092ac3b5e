"""One tiny run of `gazeline train dual`, and the model that it leaves, as the application runs it."""

from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
import pytest
import torch

from gazeline.gaze.loading import load_model
from gazeline.gaze.planes import NEUTRAL, cut_planes
from gazeline.gaze.strip import cut_strip
from gazeline.geometry.angles import angle_between_deg, head_rotation, to_direction
from gazeline.geometry.camera import Camera
from gazeline.labelled.folder import read_folder
from gazeline.labelled.observe import observe_rows
from gazeline.labelled.row import Row
from gazeline.labelled.writer import LabelsWriter, save_camera, save_image
from gazeline.runtime import Network
from gazeline_training.datasets.average_relief import average_relief_mm
from gazeline_training.datasets.batches import Loader
from gazeline_training.datasets.clip_augment import ClipAugmentSettings, augmented_clips
from gazeline_training.datasets.clips import cut_clips
from gazeline_training.datasets.cuts import colour_and_depth
from gazeline_training.datasets.dataset import open_dataset
from gazeline_training.export.dual import load_dual
from gazeline_training.export.eye import export_eye
from gazeline_training.networks.dual import MEMORY_SIZE, STATE_SIZE, DualNetwork, DualNetworkSettings
from gazeline_training.networks.eye import EyeNetwork, EyeNetworkSettings
from gazeline_training.recipes.dual import DEFAULTS, DualRecipe
from gazeline_training.recipes.pretrained import load_pretrained
from gazeline_training.recipes.settings import load_settings

FRAMES = 20
CORNERS_PX = np.array([[60, 72], [100, 70], [155, 67], [195, 65.0]])


def write_folder(path, depth=True):
    """Three sitters who are smooth blotches on a slope, which recedes to the right, and look to the right."""
    rng = np.random.default_rng(0)
    with LabelsWriter(path) as labels:
        save_camera(path, Camera.centred(256, 160, 900))
        for subject in "abc":
            for frame in range(FRAMES):
                file = f"{subject}{frame}.png"
                save_image(path, file, cv2.resize(rng.integers(60, 200, (5, 8, 3), np.uint8), (256, 160)))
                save_image(path, f"depth-{file}", np.tile(570 + np.arange(256, dtype=np.uint16) // 4, (160, 1)))
                row = Row(file, subject, subject, to_direction([0.3, 0.1]), time_s=frame / 30, corners_px=CORNERS_PX)
                extra = {"head_pitch_deg": 0, "head_roll_deg": 2}
                labels.append(replace(row, depth_file=f"depth-{file}" if depth else None, head_yaw_deg=9, extra=extra))
    return path


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_folder(tmp_path_factory.mktemp("sequences"))


@pytest.fixture(scope="module")
def dataset(folder):
    return open_dataset([folder], folder / "crops", colour_and_depth)


@pytest.fixture(scope="module")
def batch(dataset):
    return Loader(dataset, torch.device("cpu")).load(np.arange(FRAMES)[None])


@pytest.fixture(scope="module")
def faces(folder):
    return [seen.observation for seen in islice(observe_rows(read_folder(folder)), FRAMES)]


@pytest.fixture(scope="module")
def eye(tmp_path_factory):
    torch.manual_seed(0)
    path = tmp_path_factory.mktemp("eye")
    export_eye(EyeNetwork(EyeNetworkSettings()), 255 * torch.rand(2, 96, 192), path / "eye.onnx", "nothing", "none")
    return path


@pytest.fixture(scope="module")
def run(cli, folder, eye, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    settings = ["imagenet=none", "batch=2", "clip_frames=2", "learning_rate=0.003", "plateau_epochs=1"]
    options = [part for setting in settings for part in ("--set", setting)]
    finished = cli("train", "dual", "--data", folder, "--out", out, "--pretrained", eye, "--steps", 3, *options)
    assert finished.code == 0, finished.err
    return out


@pytest.fixture(scope="module")
def network(run):
    return load_dual(run / "dual.onnx")[0]


@pytest.fixture(scope="module")
def opened(run):
    return load_model(run, "cpu")


@pytest.fixture
def model(opened):
    opened.reset()
    return opened


def direction(model, face):
    return model.estimate([face])[0].direction


def starting_network(settings, dataset):
    return DualRecipe.start(settings, dataset, load_pretrained(settings.pretrained, DualRecipe.starts_from))


def apart_deg(a, b):
    return angle_between_deg(a, b).max()


def test_training_cuts_the_planes_that_the_application_does(batch, faces):
    assert np.abs(cut_clips(batch).planes[0, 0].numpy() - cut_planes(faces[0]))[:3].max() < 1.5


def test_depth_is_a_relief_that_does_not_depend_on_the_origin(faces):
    planes = cut_planes(faces[0])
    assert (planes[2, 25, 72] - float(planes[2, 25, 24])) / 2 == pytest.approx(95 / 4, abs=1.5)
    moved = replace(faces[0], crop_depth_mm=faces[0].crop_depth_mm + 200)
    assert np.abs(cut_planes(moved) - planes.astype(int)).max() <= 1
    for nothing in None, faces[0].crop_depth_mm * np.nan:
        assert np.unique(cut_planes(replace(faces[0], crop_depth_mm=nothing))[2:]).tolist() == [0, NEUTRAL]


def test_roll_is_labelled_with_what_levelling_the_strip_leaves_over(batch, faces):
    x, y, _ = cut_strip(faces[0])[1] @ head_rotation(*np.radians([9, 0, 2]))[:, 0]
    assert cut_clips(batch).head_rad[0, 0, 2] == pytest.approx(np.arctan2(y, x), abs=1e-4)
    assert np.degrees(np.arctan2(y, x)) == pytest.approx(2 + 3, abs=0.3)


def test_a_clips_augmentation_lasts_and_its_labels_follow_its_mirroring(dataset):
    torch.manual_seed(0)
    stills = Loader(dataset, torch.device("cpu")).load(np.zeros((12, 2), int))
    settings = ClipAugmentSettings(shake_px=0, noise_levels=0, no_depth=0, average_depth=0, holes=0)
    clips = augmented_clips(stills, settings)
    assert (clips.strips[:, 0] - clips.strips[:, 1]).abs().mean() < 0.5 < clips.strips[:, 0].std(0).mean()
    recedes = (clips.planes[:, 0, 2, :, 72] - clips.planes[:, 0, 2, :, 24]).mean(1).sign()
    assert recedes.unique().tolist() == [-1, 1]
    assert recedes.equal(clips.angles_rad[:, 0, 0].sign())
    assert recedes.equal(clips.head_rad[:, 0, 0].sign())


def test_the_average_face_recedes_on_the_side_that_it_turns_to():
    right, up = average_relief_mm(torch.tensor([[0.42, 0], [0, 0.42]]))
    assert right[25, 72] - right[25, 24] == pytest.approx(63 * np.sin(0.42), abs=3)
    assert up[4, 48] - up[50, 48] > 25


@torch.no_grad()
def test_an_untrained_network_gives_the_eye_networks_answer_for_a_still(batch):
    clips, untrained = cut_clips(batch), DualNetwork(DualNetworkSettings(), EyeNetwork(EyeNetworkSettings())).eval()
    outputs = untrained(clips.strips[:, :1], clips.planes[:, :1], torch.zeros(1, 1), torch.zeros(1, STATE_SIZE))
    torch.testing.assert_close(outputs.angles_rad, outputs.eye.angles_rad)
    torch.testing.assert_close(outputs.error_rad, outputs.eye.error_rad)


def test_training_moves_the_gaze_towards_its_labels(model, eye, faces):
    before, after = (direction(each, faces[0]) for each in (load_model(eye, "cpu"), model))
    assert after[1] < before[1] - 0.002  # upwards; mirroring leaves yaw with no side to prefer


@torch.no_grad()
def test_step_by_step_in_onnx_equals_the_whole_sequence_in_torch(model, network, faces):
    strips, rotations = map(np.array, zip(*map(cut_strip, faces), strict=True))
    inputs = strips, np.array([cut_planes(face) for face in faces]), np.diff([0] + [face.time_s for face in faces])
    whole = network(*(torch.tensor(each).float()[None] for each in inputs), torch.zeros(1, STATE_SIZE))
    expected = (to_direction(whole.angles_rad[0].numpy())[:, None] @ rotations)[:, 0]
    assert apart_deg([direction(model, face) for face in faces], expected) < 0.002


def test_the_streams_look_again_only_when_they_are_due(run, faces):
    step, state, held = Network(run / "dual.onnx", "cpu"), np.zeros((1, STATE_SIZE)), []
    for face in faces[:11]:
        inputs = {"strip": [cut_strip(face)[0]], "planes": [cut_planes(face)], "elapsed_s": [1 / 30], "state": state}
        state = step.run(**{name: np.float32(values) for name, values in inputs.items()})["next_state"]
        held.append(state[0, MEMORY_SIZE:-1])
    assert np.flatnonzero(np.diff(held, axis=0, prepend=0).any(1)).tolist() == [0, 5, 10]


def test_the_int8_file_fits_its_room_and_answers_as_the_float_one(run, model, faces):
    assert (run / "dual.onnx").stat().st_size < 33e6
    assert apart_deg(direction(model, faces[0]), direction(load_model(run / "float", "cpu"), faces[0])) < 0.1


@pytest.mark.parametrize("loss", ["seek", "missed", "pause", "back", "other face", "still"])
def test_state_is_kept_from_frame_to_frame_and_dropped_when(model, faces, loss):
    fresh = direction(model, replace(faces[2], time_s=None))
    direction(model, faces[0])
    assert apart_deg(direction(model, replace(faces[2], time_s=faces[1].time_s)), fresh) > 0.01
    if loss == "seek":
        model.reset()
    if loss == "missed":
        model.estimate([])
    changes = {"pause": {"time_s": 9}, "back": {"time_s": 0}, "other face": {"face_id": 7}, "still": {"time_s": None}}
    assert apart_deg(direction(model, replace(faces[2], **changes.get(loss, {}))), fresh) < 1e-4


def test_each_face_has_its_own_state_and_a_still_disturbs_none(model, faces):
    alone = [direction(model, face) for face in faces[:2]][-1]
    model.reset()
    model.estimate([faces[0], replace(faces[9], face_id=1, time_s=0)])
    model.estimate([replace(faces[5], time_s=None)])
    swapped = model.estimate([replace(faces[10], face_id=1, time_s=faces[1].time_s), faces[1]])
    assert apart_deg(swapped[1].direction, alone) < 1e-3


def test_further_training_starts_from_the_stored_weights_and_can_leave_the_streams_alone(run, network, dataset, batch):
    settings = DEFAULTS.updated({"pretrained": str(run), "freeze_streams": True, "batch": 1})
    again, history = starting_network(settings, dataset)
    assert "40 real pictures of 2 subjects" in history
    recipe = DualRecipe(again, settings, dataset, np.arange(FRAMES), np.arange(0))
    recipe.losses({name: values[:, :2] for name, values in batch.items()})["loss"].backward()
    torch.testing.assert_close(again.state_dict(), network.state_dict())
    learning = {name.partition(".")[0] for name, weight in again.named_parameters() if weight.grad is not None}
    assert learning == {"lstm", "bins", "weigh", "eye_features"}


def test_the_papers_preset_predicts_gaze_itself_through_both_streams(eye, dataset, batch):
    settings = load_settings(DEFAULTS, "paper", ["imagenet=none", f"pretrained={eye}", "batch=1", "clip_frames=2"])
    paper, _ = starting_network(settings, dataset)
    torch.nn.init.normal_(paper.bins.weight, std=0.1)
    recipe = DualRecipe(paper, settings.updated({"loss": {"l2": 0}}), dataset, np.arange(40), np.arange(0))
    assert recipe.settings.steps == 20 * 40 / 2
    recipe.losses({name: values[:, :2] for name, values in batch.items()})["loss"].backward()
    assert all(stream.backbone.conv_stem.weight.grad.any() for stream in (paper.colour, paper.depth))
    assert not paper.eye_features.weight.grad.any()


def test_a_folder_without_depth_is_refused(cli, eye, tmp_path):
    flat = write_folder(tmp_path / "flat", depth=False)
    finished = cli(
        "train", "dual", "--data", flat, "--out", tmp_path / "run", "--pretrained", eye, "--set", "imagenet=none"
    )
    assert finished.code == 1
    assert "flat: the dual model needs rows with a depth_file" in finished.err
