"""A replay saved as a video."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np

from gazeline.recording.outputs import OVERLAY, OVERLAY_STAMP
from gazeline.recording.recorded import Recorded
from gazeline.recording.video import VideoWriter, check_video_name
from gazeline.storage.outputs import check_output
from gazeline.ui.replay.footage import Footage

RATE_HZ = 30
HIGHEST_PX = 1080


def export_replay(recorded: Recorded, path: Path, goes_on: Callable[[float], bool] = lambda share: True) -> None:
    """It replaces only a video that Gazeline drew. `goes_on` hears how much is done; what is done by then plays."""
    check_video_name(path)
    check_output(path, [recorded.rows.path], OVERLAY)
    with closing(Footage(recorded)) as footage, closing(VideoWriter(path, stamp=OVERLAY_STAMP)) as video:
        count = int((footage.end_s - footage.start_s) * RATE_HZ + 1e-3) + 1
        for number, time_s in enumerate((footage.start_s + np.arange(count) / RATE_HZ).tolist(), 1):
            video.add(footage.picture(time_s, min(footage.screen_size_px[1], HIGHEST_PX)), time_s)
            if not goes_on(number / count):
                return
