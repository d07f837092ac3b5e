import pytest

from gazeline.errors import GazelineError
from gazeline_training.recipes import cross_encoder, eye
from gazeline_training.recipes.settings import load_settings, save_settings


def test_overrides_beat_the_file_and_saved_settings_read_back(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("batch: 8\nLearning_Rate: 1e-3\naugment: {glare: 0.5, hair: 0.1}\n", encoding="utf-8-sig")
    settings = load_settings(eye.DEFAULTS, path, ["augment.glare=0", "split.subjects=[0010,7]", "licence=CC BY: mine"])
    assert (settings.batch, settings.learning_rate, settings.licence) == (8, 0.001, "CC BY: mine")
    assert (settings.augment.glare, settings.augment.hair, settings.split.subjects) == (0, 0.1, ("0010", "7"))
    save_settings(settings, path)
    assert load_settings(eye.DEFAULTS, path) == settings


def test_a_choice_may_be_in_any_case_and_one_item_needs_no_brackets():
    settings = load_settings(eye.DEFAULTS, None, ["optimiser=Adam", "data=faces", "mixed_precision=No"])
    assert (settings.optimiser, settings.data, settings.mixed_precision) == ("adam", ("faces",), False)


def test_each_recipe_has_its_own_presets():
    assert load_settings(cross_encoder.DEFAULTS, "paper").network.encoder.kind == "resnet18"
    assert load_settings(eye.DEFAULTS, "fine-tune").pretrained == "shipped"
    with pytest.raises(GazelineError, match="presets are: adapt, fine-tune"):
        load_settings(eye.DEFAULTS, "paper")


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("augment.glar=1", "did you mean augment.glare"),
        ("batch=1.5", "batch must be a whole number"),
        ("repeats=[1,-2]", "repeats must be a whole number, 0 or more"),
        ("loss.head=-1", "loss.head must be a number"),
        ("mixed_precision=maybe", "must be true or false, not 'maybe'"),
        ("licence=[a]", "licence must be text"),
        ("batch=0", "batch must be at least 1"),
        ("learning_rate=0,001", "learning_rate must be a number"),
        ("learning_rate=nan", "learning_rate must be a number"),
        ("split.kind=frames", "one of hold-out, k-fold"),
        ("split=3", "split must be name: value pairs"),
        ("network.encoder.widths=[8]", "one positive width for each"),
        ("batch", "name=value"),
    ],
)
def test_a_bad_setting_is_named(override, cause):
    with pytest.raises(GazelineError, match=cause):
        load_settings(eye.DEFAULTS, None, [override])


def test_a_setting_given_twice_in_a_file_is_refused(tmp_path):
    (tmp_path / "twice.yaml").write_text("augment: {glare: 0}\nbatch: 8\naugment: {hair: 0}\n")
    with pytest.raises(GazelineError, match="augment is given twice"):
        load_settings(eye.DEFAULTS, tmp_path / "twice.yaml")
