"""Checkerboards rendered through a known lens, by tracing each pixel's ray to the board."""

from functools import cache

import cv2
import numpy as np

from gazeline.geometry.camera import Camera
from gazeline.lens import survey
from gazeline.lens.board import board_picture, find_board

SIZE_PX, FOCAL_PX = (480, 360), 430

_TEXTURE_PX = 48


def true_lens(size_px, focal_px, distortion=(0.06, -0.15, 0.001, -0.002, 0.05)):
    matrix = Camera.centred(*size_px, focal_px).matrix
    matrix[:2, 2] += 7, -5
    return Camera(matrix, np.array(distortion, float))


class Scene:
    def __init__(self, camera, size_px, board=None, seed=0, blur_px=0.8, noise=3):
        self.camera, self.size_px, self.blur_px, self.noise = camera, size_px, blur_px, noise
        self.rng = np.random.default_rng(seed)
        board = board_picture(_TEXTURE_PX) if board is None else board
        self.board = cv2.GaussianBlur((30 + board * 0.75).astype(np.float32), (0, 0), 1.5)
        pixels = np.indices(size_px[::-1]).reshape(2, -1)[::-1].T.astype(float)
        until = cv2.TERM_CRITERIA_COUNT, 20, 0
        self.flat = cv2.undistortPoints(pixels[:, None], camera.matrix, camera.distortion, criteria=until)
        self.flat = self.flat.reshape(*size_px[::-1], 2).astype(np.float32)

    def picture(self, place, tilt_deg, share=0.45):
        """The board's middle at `place`, in shares of the picture, and the board about `share` of it wide."""
        height, width = self.board.shape
        distance = width * self.camera.matrix[0, 0] / (share * self.size_px[0])
        middle = self.camera.rays(np.multiply([place], self.size_px))[0] * distance
        turn = cv2.Rodrigues(np.radians(tilt_deg))[0][:, :2]
        board_to_camera = np.column_stack([turn, middle - turn @ [width / 2, height / 2]])
        on_board = cv2.perspectiveTransform(self.flat, np.linalg.inv(board_to_camera))
        grey = cv2.remap(self.board, on_board, None, cv2.INTER_LINEAR, borderValue=110)
        grey = cv2.GaussianBlur(grey, (0, 0), self.blur_px) + self.noise * self.rng.standard_normal(grey.shape, "f4")
        return cv2.cvtColor(np.clip(grey, 0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)

    def tour(self, tilt_deg=30, share=0.45):
        """Each part of the picture from the top left, then the middle again, each time tilted another way."""
        places = [(x, y) for y in (0.24, 0.5, 0.76) for x in (0.22, 0.5, 0.78)] + [(0.5, 0.5)] * 4
        for number, place in enumerate(places):
            way = 2.4 * number + self.rng.uniform(0, 0.5)
            tilts_deg = tilt_deg * np.cos(way), tilt_deg * np.sin(way), self.rng.uniform(-10, 10)
            yield self.picture(np.add(place, self.rng.uniform(-0.02, 0.02, 2)), tilts_deg, share)


@cache
def usual_tour():
    return list(Scene(true_lens(SIZE_PX, FOCAL_PX), SIZE_PX).tour())


def hold_up(camera, monkeypatch):
    """Make a stand-in camera show the tour, each picture until the board has been looked for three times."""
    looks, found, pictures = [], {}, usual_tour()

    def find(image):
        if (key := image.tobytes()) not in found:
            found[key] = find_board(image)
        looks.append(found[key])
        return looks[-1]

    monkeypatch.setattr(survey, "find_board", find)
    camera.picture = lambda number: pictures[len(looks) // 3 % len(pictures)]
