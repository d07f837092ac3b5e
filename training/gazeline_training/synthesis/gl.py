"""A headless OpenGL context whose programs share their uniforms by name."""

import os
import sys
from collections import defaultdict
from importlib.resources import files

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from gazeline.errors import GazelineError


class Programs:
    def __init__(self, solids: list[str], passes: list[str]) -> None:
        """A solid has a vertex and a fragment shader of its name; a pass covers the picture with the latter alone."""
        os.environ.setdefault("LP_NUM_THREADS", "0")  # without a GPU, one process a core beats Mesa's own threads
        try:
            backend = {"backend": "egl"} if sys.platform == "linux" else {}
            self.context = moderngl.create_standalone_context(**backend)  # type: ignore[arg-type]
        except Exception as error:
            raise GazelineError(f"rendering needs OpenGL 3.3, from a GPU's driver or Mesa: {error}") from error
        self._programs = {
            name: self.context.program(_source(f"{name if name in solids else 'screen'}.vert"), _source(f"{name}.frag"))
            for name in solids + passes
        }
        self._uniforms = defaultdict(list)
        for program in self._programs.values():
            for name in program:
                if isinstance(uniform := program[name], moderngl.Uniform):
                    self._uniforms[name].append(uniform)

    def __getitem__(self, name: str) -> moderngl.Program:
        return self._programs[name]

    def set(self, **values: ArrayLike) -> None:
        """Matrices are given as NumPy writes them, row by row."""
        for name, value in values.items():
            for uniform in self._uniforms[name]:
                array = np.asarray(value, np.float32 if uniform.fmt[-1] == "f" else np.int32)  # type: ignore[attr-defined]
                uniform.write((array.swapaxes(-1, -2) if uniform.dimension > 4 else array).tobytes())

    def bind(
        self, name: str, slot: int, texture: moderngl.Texture | moderngl.TextureArray, repeat: bool = False
    ) -> None:
        texture.filter = (moderngl.LINEAR, moderngl.LINEAR)
        texture.repeat_x = texture.repeat_y = repeat
        texture.use(slot)
        self.set(**{name: slot})


def _source(name: str) -> str:
    folder = files(__package__) / "shaders"
    return (folder / "common.glsl").read_text("utf-8") + (folder / name).read_text("utf-8")
