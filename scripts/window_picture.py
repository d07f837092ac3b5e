"""Make docs/window.gif and docs/window.png: the real window, on the demo clip.

    xvfb-run -a -s "-screen 0 1920x1280x24" python scripts/window_picture.py

Tracking waits for each picture to be taken, so the status line with its frame rate is left out.
"""

import os
import tempfile
from pathlib import Path
from threading import Semaphore

import numpy as np
from PIL import Image, ImageQt
from PySide6.QtWidgets import QApplication

from gazeline.sources import SourceSettings
from gazeline.tracker import Tracked, Tracker
from gazeline.ui.demo import DEMO_CLIP
from gazeline.ui.launch import run_window
from gazeline.ui.window import MainWindow

DOCS = Path(__file__).parents[1] / "docs"
SIZE_PX = (1240, 660)
GIF_WIDTH_PX = 992
EVERY, STEP_MS = 2, 70
STILL_AT = 56
"""Of the pictures taken."""
UNSEEN_CHANGE = 9


def film(window: MainWindow, pictures: list[Image.Image]) -> None:
    """Takes the clip's second round, so that the heat map is there from the start."""
    taken, starts = Semaphore(0), []

    def take(tracked: Tracked) -> None:
        if tracked.frame.index == 0:
            starts.append(tracked)
        if len(starts) == 2 and tracked.frame.index % EVERY == 0:
            window.refresh()
            pictures.append(ImageQt.fromqpixmap(window.grab()).convert("RGB"))
        if len(starts) == 3:
            taken.release(100)
            QApplication.exit()
        taken.release()

    def start() -> None:
        window.host.source_changed.disconnect(start)
        window.host.drawn.connect(take)
        window.host.live.subscribe(on_result=lambda _: taken.acquire(timeout=20))

    window.resize(*SIZE_PX)
    window.status_line.setFixedHeight(0)
    window.host.source_changed.connect(start)
    window.host.live.open(DEMO_CLIP, SourceSettings(), paced=False)


def write_gif(pictures: list[Image.Image], path: Path) -> None:
    """A GIF stores what differs from the picture before, so pixels that barely change are held."""
    size_px = GIF_WIDTH_PX, round(GIF_WIDTH_PX * pictures[0].height / pictures[0].width)
    frames = [np.asarray(picture.resize(size_px, Image.Resampling.LANCZOS)) for picture in pictures]
    palette = Image.fromarray(np.vstack(frames[::15])).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=3)
    held, shown = frames[0], []
    for frame in frames:
        held = np.where(abs(frame.astype(int) - held).max(-1, keepdims=True) > UNSEEN_CHANGE, frame, held)
        shown.append(Image.fromarray(held).quantize(palette=palette, dither=Image.Dither.NONE))
    shown[0].save(path, save_all=True, append_images=shown[1:], duration=STEP_MS, loop=0, optimize=True)


if __name__ == "__main__":
    pictures: list[Image.Image] = []
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(GAZELINE_HOME=home)
        run_window(DEMO_CLIP, Tracker(), then=lambda window: film(window, pictures))
    pictures[STILL_AT].save(DOCS / "window.png", optimize=True)
    write_gif(pictures, DOCS / "window.gif")
