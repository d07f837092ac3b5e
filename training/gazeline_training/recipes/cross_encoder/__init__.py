"""`gazeline train cross-encoder`: an eye encoder from pictures alone (Sun, Zeng, Shan and Chen, 2021)."""

from functools import partial

from gazeline_training.recipes import run
from gazeline_training.recipes.cross_encoder.recipe import CrossEncoderRecipe, CrossEncoderSettings

DEFAULTS = CrossEncoderSettings()
train = partial(run.train, CrossEncoderRecipe)
