"""`gazeline train eye`: the eye network, from labelled directions and from pictures that a teacher labels."""

from functools import partial

from gazeline_training.recipes import run
from gazeline_training.recipes.eye.recipe import EyeRecipe, EyeSettings

DEFAULTS = EyeSettings()
train = partial(run.train, EyeRecipe)
