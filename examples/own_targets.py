"""Calibrate with targets that your own program draws: python own_targets.py CAMERA PROFILE

This draws with Qt, which comes with Gazeline. In PsychoPy or pygame, `show` would draw and flip.
"""

import sys

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel

import gazeline

source, name = sys.argv[1:]
app = QApplication.instance() or QApplication([])
page = QLabel(styleSheet="background: #333; color: white; font-size: 24px")
page.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
page.setContentsMargins(0, page.screen().size().height() // 3, 0, 0)
page.setGeometry(page.screen().geometry())
dot = QLabel(page, styleSheet="background: white; border-radius: 10px")
dot.resize(20, 20)
page.showFullScreen()
ratio = page.devicePixelRatioF()  # Gazeline counts physical pixels, from the top left.


def show(scene):
    if not page.isVisible():
        sys.exit("Cancelled")  # Any exception ends the run, and changes nothing.
    page.setText(scene.text)
    dot.setVisible(scene.target_px is not None)
    if scene.target_px is not None:
        dot.move(*(round(side_px / ratio) - 10 for side_px in scene.target_px))
    app.processEvents()


with gazeline.Live(source) as live:
    outcome = live.calibrate(show, (round(page.width() * ratio), round(page.height() * ratio)), name)
    print(outcome.summary)
    if outcome.usable:
        print(live.correct_drift(show).summary)  # Between trials.
        print(live.validate(show).summary)  # After the last one.
page.close()
