"""`gazeline train dual`: the dual-stream network, from labelled frames with depth."""

from functools import partial

from gazeline_training.recipes import run
from gazeline_training.recipes.dual.recipe import DualRecipe
from gazeline_training.recipes.dual.settings import DualSettings

DEFAULTS = DualSettings()
train = partial(run.train, DualRecipe)
