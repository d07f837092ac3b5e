"""One folder a recipe, with its presets. `recipe.py` says what each must provide, and `run.py` trains any of them."""
