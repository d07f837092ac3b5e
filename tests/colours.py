"""Finding what is drawn in a picture."""

import cv2
import numpy as np


def hued(bgr, rgb):
    """(N, 2) x and y of the pixels in this colour, lit or shaded."""
    hue = cv2.cvtColor(np.uint8([[rgb]]), cv2.COLOR_RGB2HSV)[0, 0, 0].item()
    hsv = cv2.cvtColor(np.ascontiguousarray(bgr), cv2.COLOR_BGR2HSV)
    return np.argwhere(cv2.inRange(hsv, (hue - 5, 100, 90), (hue + 5, 255, 255)))[:, ::-1]
