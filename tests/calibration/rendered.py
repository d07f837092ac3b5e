"""A rendered user before a screen that is 400 mm wide. Each pose is rendered once; the noise is always new."""

from functools import cache

import numpy as np

from gazeline.geometry.angles import angle_between_deg, head_rotation
from gazeline.geometry.camera import Camera
from gazeline.geometry.screen import Screen, facing_axes
from gazeline.sources.frame import Frame

CAMERA = Camera.centred(400, 400, 800.0)
SEAT_MM = np.array([0, 20.0, 580])
RATE_HZ = 10


class RenderedUser:
    def __init__(self, assets, renderer, size_px, seed=0):
        from gazeline_training.synthesis.person import random_person
        from gazeline_training.synthesis.pose import Pose
        from gazeline_training.synthesis.room import plain_room

        self._rng, self.frames = np.random.default_rng(seed), 0
        person, room = random_person(assets, self._rng, averaged=True, glasses=False), plain_room(assets)
        mm_per_px = 400 / size_px[0]
        self.screen = Screen(size_px, np.array([0, size_px[1] / 2 * mm_per_px + 12, 0]), facing_axes(), mm_per_px)

        @cache
        def picture(point_px, turn_deg, blink):
            target_mm = np.zeros(3) if point_px is None else self.screen.to_camera_mm(np.array(point_px))
            pose = Pose(SEAT_MM, head_rotation(*np.radians(np.add(turn_deg, (0, -5)))), target_mm, blink)
            return renderer.render(person, room, pose, CAMERA, (400, 400))

        self._picture = picture

    def frame(self, point_px, turn_deg=(0, 0), blink=0.0, still=False, depth=False):
        from gazeline_training.synthesis.sensor import stereo_depth, webcam_faults

        self.frames += 1
        rendered = self._picture(point_px, turn_deg, blink)
        image = webcam_faults(rendered.image, self._rng)
        depth_mm = stereo_depth(rendered.depth_mm, CAMERA.matrix[0, 0], self._rng) if depth else None
        return Frame(self.frames, None if still else self.frames / RATE_HZ, image, CAMERA, depth_mm)

    def error_deg(self, point_px, target_px):
        return angle_between_deg(*self.screen.to_camera_mm(np.array([point_px, target_px])) - SEAT_MM)
