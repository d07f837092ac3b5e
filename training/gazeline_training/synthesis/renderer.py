"""Draws a person in a room through a pinhole camera, in colour and depth."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from gazeline.geometry.angles import unit
from gazeline.geometry.camera import Camera
from gazeline_training.synthesis.assets import ENVIRONMENT_SIZE_PX, Assets
from gazeline_training.synthesis.eyeball import CORNEA_RADIUS_MM
from gazeline_training.synthesis.figure import Figure, pose_figure, project_landmarks
from gazeline_training.synthesis.gl import Programs
from gazeline_training.synthesis.openings import OPENING_SIZE_PX
from gazeline_training.synthesis.person import Avatar
from gazeline_training.synthesis.portraits import TEXTURE_BOX_MM, TEXTURE_SIZE_PX
from gazeline_training.synthesis.pose import Pose
from gazeline_training.synthesis.room import FLIP, Room
from gazeline_training.synthesis.surfaces import PASSES, SOLIDS, Surfaces
from gazeline_training.synthesis.targets import GLASSES_SLOT, SCENE_SLOT, Developing, Targets, use

WALL_BEHIND_MM = 1200
_SAMPLES_PER_MM = 1.8
_SAMPLES_PER_MM_WITHOUT_GPU = 1.7
"""Just under an eye view's own scale, so that it takes one sample a pixel and a third of the time."""
_HEAD_BOX_MM = np.array([[x, y, z] for x in (-135, 135) for y in (-200, 170) for z in (-90, 110)])


@dataclass(frozen=True, eq=False)
class Rendered:
    image: np.ndarray
    depth_mm: np.ndarray
    """Exact, float32."""
    landmarks_px: np.ndarray
    """(2, 8, 2): see `figure.project_landmarks`."""

    @property
    def corners_px(self) -> np.ndarray:
        """(4, 2), in an Observation's order, as they appear through any glasses."""
        return self.landmarks_px[[0, 0, 1, 1], [0, 1, 1, 0]]

    @property
    def irises_px(self) -> np.ndarray:
        return self.landmarks_px[:, 2]


class Renderer:
    """Belongs to the thread that made it. Lens distortion is not drawn."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._gl = gl = Programs(SOLIDS, PASSES)
        self._surfaces = Surfaces(gl, assets)
        self._targets = Targets(gl)
        context = gl.context
        in_software = "llvmpipe" in context.info["GL_RENDERER"]
        self._samples_per_mm = _SAMPLES_PER_MM_WITHOUT_GPU if in_software else _SAMPLES_PER_MM
        photos = np.array([cv2.imdecode(jpeg, cv2.IMREAD_COLOR) for jpeg in assets.portraits.textures_jpeg])
        gl.bind("photos", 0, context.texture_array((*TEXTURE_SIZE_PX, len(photos)), 3, photos))
        size = (*ENVIRONMENT_SIZE_PX, len(assets.environments))
        gl.bind("environments", 1, context.texture_array(size, 3, assets.environments, dtype="f2"))
        gl.bind("noise_texture", 2, context.texture((128, 128), 1, _noise()), repeat=True)
        gl.bind("shadow_map", 3, shadow_map := context.depth_texture((160, 160)))
        openings = assets.portraits.openings
        gl.bind("openings", 4, context.texture_array((*OPENING_SIZE_PX, 2 * len(openings)), 3, openings))
        self._shadow = context.framebuffer(depth_attachment=shadow_map)
        gl.set(texture_box_mm=TEXTURE_BOX_MM.ravel(), cornea_radius_mm=CORNEA_RADIUS_MM)

    def render(self, person: Avatar, room: Room, pose: Pose, camera: Camera, size_px: tuple[int, int]) -> Rendered:
        return self.render_all(person, room, [(pose, camera)], size_px)[0]

    def render_all(
        self, person: Avatar, room: Room, shots: Sequence[tuple[Pose, Camera]], size_px: tuple[int, int]
    ) -> list[Rendered]:
        """Several pictures of one sitting. A GPU draws them all before any is waited for, which is much quicker."""
        figures = [pose_figure(self._assets, person, pose) for pose, _ in shots]
        with self._gl.context:
            self._dress(person, room)
            started = [
                self._start(person, room, figure, camera, np.array(size_px))
                for figure, (_, camera) in zip(figures, shots, strict=True)
            ]
            return [finish() for finish in started]

    def _start(
        self, person: Avatar, room: Room, figure: Figure, camera: Camera, size_px: np.ndarray
    ) -> Callable[[], Rendered]:
        distance_mm = figure.in_camera_mm(person.origin_mm)[2]
        px_per_mm = camera.matrix[0, 0] / distance_mm
        samples = int(np.clip(np.ceil(self._samples_per_mm / px_per_mm), 1, 3))
        outline_px = camera.project(figure.in_camera_mm(_HEAD_BOX_MM))
        low, high = (np.clip(edge, 0, size_px).astype(int) for edge in (outline_px.min(0), outline_px.max(0)))
        lenses_px, landmarks_px = project_landmarks(self._assets, person, figure, camera)
        self._light(room, figure)
        self._surfaces.place(figure)
        self._gl.set(samples_per_mm=samples * px_per_mm, lens_centres_px=(lenses_px - low + 0.5) * samples)
        self._targets.reserve(np.maximum(size_px, (high - low) * samples))
        # Only the head is worth several samples a pixel.
        behind = self._draw_room(figure, camera, size_px) if (high - low < size_px).any() else None
        head = self._draw_head(person, figure, camera, low, high, samples) if (high > low).all() else None

        def assemble() -> Rendered:
            """Wait for the room and the head, either of which may be out of sight, and lay the head over the room."""
            (image, depth_mm), *over = (layer() for layer in (behind, head) if layer)
            if over:
                box = np.s_[low[1] : high[1], low[0] : high[0]]
                image[box], depth_mm[box] = over[0]
            depth_mm[depth_mm == 0] = distance_mm + WALL_BEHIND_MM
            return Rendered(image, depth_mm, landmarks_px)

        return assemble

    def _dress(self, person: Avatar, room: Room) -> None:
        gl = self._gl
        parts = {"skin": person.skin, "eyes": person.eyes, "hair": person.hair, "glasses": person.glasses, "room": room}
        for name, struct in parts.items():
            if struct:
                gl.set(**{f"{name}.{field}": value for field, value in vars(struct).items()})
        red, green, blue = room.ambient.reshape(3, 3, 3).swapaxes(1, 2)
        gl.set(ambient_red=red, ambient_green=green, ambient_blue=blue, has_glasses=person.glasses is not None)
        gl.set(radius_mm=person.eyeballs.radius_mm, iris_radius_mm=person.eyeballs.iris_radius_mm)
        # A camera corrects most of the light's colour, and only part of a dark skin: more would burn out the eyes.
        light, skin = room.light_on_face(), person.skin.mean[1] * person.skin.tone[1]
        gl.set(exposure=room.exposure * room.white_balance * (0.3 / skin) ** 0.4 / (light**0.8 * light[1] ** 0.2))
        self._surfaces.dress(person)

    def _light(self, room: Room, figure: Figure) -> None:
        model_to_room = FLIP[:, None] * figure.model_to_camera
        key = room.key_direction @ model_to_room
        across = unit([key[2], 0, -key[0]])
        to_shadow = np.eye(4)
        to_shadow[:3, :3] = np.array([across, np.cross(key, across), -key]) / [[140], [140], [200]]
        to_shadow[:3, 3] = -to_shadow[:3, :3] @ [0, 10, 60]
        self._gl.set(
            model_to_environment=room.to_environment @ model_to_room,
            model_to_shadow=to_shadow,
            key_direction=key,
            screen_direction=room.screen_direction @ model_to_room,
            camera_mm=figure.camera_mm,
        )

    def _draw_room(self, figure: Figure, camera: Camera, size_px: np.ndarray) -> Developing:
        self._aim(figure, camera, np.zeros(2), size_px, 1)
        use(self._targets.scene, size_px)
        self._surfaces.draw_pass("room")
        return self._finish(size_px, SCENE_SLOT)

    def _draw_head(
        self, person: Avatar, figure: Figure, camera: Camera, low_px: np.ndarray, high_px: np.ndarray, samples: int
    ) -> Developing:
        """The part of the picture between two corners, with `samples` along each side of a pixel."""
        size_px = high_px - low_px
        self._aim(figure, camera, low_px, size_px, samples)
        self._shadow.use()
        self._shadow.clear()
        self._surfaces.draw_shadow()
        use(self._targets.scene, size_px * samples)
        self._targets.scene.clear()
        self._surfaces.draw_head()
        if person.glasses:
            use(self._targets.through_glasses, size_px * samples)
            self._surfaces.draw_pass("glasses")
        return self._finish(size_px, GLASSES_SLOT if person.glasses else SCENE_SLOT)

    def _aim(self, figure: Figure, camera: Camera, low_px: np.ndarray, size_px: np.ndarray, samples: int) -> None:
        to_sample = camera.matrix.copy()
        to_sample[:2, 2] += 0.5 - low_px
        to_sample = np.diag([samples, samples, 1]) @ to_sample @ figure.model_to_camera
        width, height = size_px * samples
        x, y, z = np.column_stack([to_sample, -to_sample @ figure.camera_mm])
        near_mm, far_mm = max(z[3] - 400, 20), z[3] + 400
        depth = (z * (far_mm + near_mm) - [0, 0, 0, 2 * far_mm * near_mm]) / (far_mm - near_mm)
        self._gl.set(
            model_to_clip=np.array([2 * x / width - z, 2 * y / height - z, depth, z]),
            sample_to_ray=np.linalg.inv(to_sample),
            samples=samples,
            size_px=[width, height],
        )

    def _finish(self, size_px: np.ndarray, texture_slot: int) -> Developing:
        self._gl.set(samples_texture=texture_slot)
        use(self._targets.finished, size_px)
        self._surfaces.draw_pass("finish")
        return self._targets.read()


def _noise() -> np.ndarray:
    tiled = np.tile(np.random.default_rng(0).normal(size=(128, 128)), (3, 3))
    smooth = cv2.GaussianBlur(tiled, (0, 0), 1.2)[128:256, 128:256]
    return (smooth / smooth.std() * 40 + 128).clip(0, 255).astype(np.uint8)
