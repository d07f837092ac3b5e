import numpy as np
from PySide6.QtGui import QImage, QPainter

from gazeline.overlay import shapes_of
from gazeline.recording.painting import paint
from gazeline.sources.frame import Frame
from gazeline.tracker import Tracker
from gazeline.ui.painting import frame_to_area, paint_frame, paint_shapes


def test_the_window_and_the_video_paint_the_same_overlay(qapp, face):
    tracked = Tracker(device="cpu").track(Frame.from_image(face))
    shapes, image = shapes_of(tracked, head_axes=True), QImage(640, 480, QImage.Format.Format_RGB32)
    with QPainter(image) as painter:
        paint_frame(painter, image.rect(), tracked.frame, False, False)
        paint_shapes(painter, shapes, frame_to_area(tracked.frame, image.rect(), False))
    in_window, in_video = np.array(image.constBits()).reshape(480, 640, 4)[..., :3].astype(int), paint(face, shapes)
    assert abs(in_window - in_video).sum() < 0.2 * abs(in_window - face).sum()
