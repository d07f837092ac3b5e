"""The triangles and lines of a figure, on the graphics device."""

import moderngl
import numpy as np

from gazeline_training.synthesis.assets import Assets
from gazeline_training.synthesis.figure import Figure
from gazeline_training.synthesis.gl import Programs
from gazeline_training.synthesis.materials import NO_HAIR_MM
from gazeline_training.synthesis.person import Avatar

SOLIDS = ["shadow", "skin", "eye", "lash"]
PASSES = ["room", "side_hair", "fringe", "glasses", "finish"]
_DOME_RINGS_DEG = [0, 10, 20, 30, 42, 56, 72, 90, 115]
_DOME_SEGMENTS = 20


class Surfaces:
    def __init__(self, gl: Programs, assets: Assets) -> None:
        self._gl, self._head = gl, assets.head
        head, rig, context = assets.head, assets.rig, gl.context
        self._positions, self._normals, self._eyes, self._lashes = (
            context.buffer(reserve=head.vertices_mm.nbytes, dynamic=True) for _ in range(4)
        )
        rest = np.column_stack([head.vertices_mm[:, :2], rig.lid_distance_mm, rig.scalp]).astype(np.float32)
        position = (self._positions, "3f", "position")
        skin = [position, (self._normals, "3f", "normal"), (context.buffer(rest), "4f", "rest")]
        triangles = context.buffer(head.triangles.tobytes())
        self._skin = context.vertex_array(gl["skin"], skin, triangles)
        self._shadow = context.vertex_array(gl["shadow"], [position], triangles)
        self._dome, eye_triangles = _eye_mesh(head.sockets.shape[1])
        self._eye = context.vertex_array(gl["eye"], [(self._eyes, "3f", "position")], context.buffer(eye_triangles))
        self._lash = context.vertex_array(gl["lash"], [(self._lashes, "4f", "position")])
        corners = context.buffer(np.array([-1, -1, 3, -1, -1, 3], np.float32))
        self._passes = {name: context.vertex_array(gl[name], [(corners, "2f", "position")]) for name in PASSES}
        context.front_face = "cw"  # image rows run down, OpenGL's up
        context.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE  # type: ignore[assignment]

    def dress(self, person: Avatar) -> None:
        self._normals.write(person.normals.tobytes())
        self._hair = person.hair
        self._ball_mm = self._dome * person.eyeballs.radius_mm

    def place(self, figure: Figure) -> None:
        head, vertices, centres = self._head, figure.vertices_mm, figure.eye_centres_mm[:, None]
        self._positions.write(vertices.tobytes())
        balls = centres + self._ball_mm @ figure.eye_to_model.swapaxes(1, 2)
        self._eyes.write(np.hstack([balls, vertices[head.sockets], centres]).astype(np.float32).tobytes())
        self._lashes.write(figure.lashes.tobytes())
        self._lash.vertices = figure.lashes.size // 4

        def cubics(lids: np.ndarray) -> np.ndarray:
            powers = ((vertices[lids, :1] - centres[..., :1]) / 10) ** np.arange(3, -1, -1)
            transposed = powers.swapaxes(1, 2)
            return np.linalg.solve(transposed @ powers, transposed @ vertices[lids, 1:2])

        self._gl.set(
            centres_mm=centres,
            eye_to_model=figure.eye_to_model,
            upper_lids=cubics(head.upper_lids),
            lower_lids=cubics(np.hstack([head.lower_lids, head.corners])),
            corners_x_mm=vertices[head.corners, 0],
        )

    def draw_shadow(self) -> None:
        self._gl.context.enable_only(moderngl.DEPTH_TEST)
        self._shadow.render()

    def draw_head(self) -> None:
        context = self._gl.context
        context.enable_only(moderngl.DEPTH_TEST | moderngl.CULL_FACE)
        self._skin.render()
        context.enable_only(moderngl.DEPTH_TEST)
        self._eye.render()
        if self._hair.side_end_mm < NO_HAIR_MM:
            self._passes["side_hair"].render()
        self._passes["room"].render()
        context.enable(moderngl.BLEND)
        self._lash.render(moderngl.LINES)
        if self._hair.fringe_end_mm < NO_HAIR_MM:
            self._passes["fringe"].render()

    def draw_pass(self, name: str) -> None:
        self._gl.context.enable_only(moderngl.NOTHING)
        self._passes[name].render()


def _eye_mesh(socket_size: int) -> tuple[np.ndarray, np.ndarray]:
    """A unit ball with a cornea's bulge, and both eyes' triangles: the ball, then a fan that closes the socket."""
    turns = np.arange(_DOME_SEGMENTS) * 2 * np.pi / _DOME_SEGMENTS
    polar, around = np.meshgrid(np.radians(_DOME_RINGS_DEG), turns, indexing="ij")
    dome = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), np.cos(polar)], -1)
    dome *= (1 + 0.09 * np.clip(1 - (polar / 0.52) ** 2, 0, 1))[..., None]
    here = np.arange(polar.size).reshape(polar.shape)
    beside = np.roll(here, -1, axis=1)
    ball = np.stack([here[:-1], here[1:], beside[1:], here[:-1], beside[1:], beside[:-1]], -1).ravel()
    rim, apex = polar.size + np.arange(socket_size), polar.size + socket_size
    one_eye = np.r_[ball, np.column_stack([np.full(socket_size, apex), rim, np.roll(rim, -1)]).ravel()]
    return dome.reshape(-1, 3), np.r_[one_eye, one_eye + apex + 1].astype(np.int32)
