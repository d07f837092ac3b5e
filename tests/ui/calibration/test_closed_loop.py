"""The real dialog and tracker, with a rendered user who finds each target in the dialog's pixels."""

import numpy as np
import pytest
from PySide6.QtGui import QGuiApplication
from tests.calibration.rendered import RenderedUser
from tests.ui.driving import pixels, places_of, press

from gazeline.calibration import store
from gazeline.procedures.runs import Plan
from gazeline.tracker import Tracker
from gazeline.ui import theme
from gazeline.ui.calibration.monitors import display_of
from gazeline.ui.calibration.target import GLIDE_MS

HEAD_TURNS_DEG = [(0, 0), (6, 0), (12, 0), (6, 0), (0, 0), (-6, 0), (-12, 0), (-6, 0), (0, 0), (0, 7), (0, 0), (0, -7)]
AWAY_PX = (-900, 1500)


def test_a_rendered_user_is_calibrated_and_gets_the_same_point_after_a_restart(qtbot, start, assets, renderer):
    host, control, said = start(Tracker(device="cpu"))
    monitor = QGuiApplication.primaryScreen()
    user = RenderedUser(assets, renderer, display_of(monitor).size_px)
    dialog = control.calibrate(Plan(store.named_path("desk")), monitor)
    qtbot.waitUntil(lambda: dialog.windowHandle().isExposed())
    shown, targets, looking_px, next_px, since = None, 0, None, None, 0
    while not dialog.outcome:
        assert user.frames < 600, "the dialog never finished"
        if (dialog.scene.kind, dialog.scene.target_px) != shown:
            shown, since, next_px = (dialog.scene.kind, dialog.scene.target_px), 0, None
            qtbot.wait(GLIDE_MS + 60)
            if dialog.scene.target_px:
                targets += 1
                next_px = tuple((places_of(pixels(dialog), theme.ACCENT.getRgb()[:3]).mean(0) + 0.5).round())
        since += 1
        looking_px = next_px if since > 2 else looking_px
        turn_deg = HEAD_TURNS_DEG[since // 3 % len(HEAD_TURNS_DEG)] if dialog.scene.kind == "head" else (0, 0)
        # Short glances, and one that outlasts a whole target.
        away = (targets % 4 == 1 and since in (8, 9)) or (targets == 3 and shown[0] == "target")
        frame = (
            user.frame(None, blink=1.0)
            if user.frames % 29 == 28
            else user.frame(AWAY_PX if away else looking_px, turn_deg)
        )
        host.tracked.emit(host.tracker.track(frame))
        assert control.dialog, said
    press(dialog, "Return")

    assert targets >= 9 + 1 + 1 + 4, "the target that was not looked at was not shown again"
    assert host.tracker.profile.validation.accuracy_deg < 2.5
    targets_px = [tuple(place) for place in np.multiply([(0.15, 0.7), (0.6, 0.35), (0.85, 0.6)], user.screen.size_px)]
    frames = [user.frame(target_px, still=True) for target_px in targets_px]
    points_px = [host.tracker.track(frame).samples[0].screen_px for frame in frames]
    assert np.mean(list(map(user.error_deg, points_px, targets_px, strict=True))) < 2.5

    restarted = start(Tracker(device="cpu"))[0].tracker
    assert restarted.profile.name == "desk"
    assert np.array([restarted.track(frame).samples[0].screen_px for frame in frames]) == pytest.approx(
        np.array(points_px)
    )
