"""Qt's screens, as calibration knows them."""

import math
from dataclasses import replace

from PySide6.QtGui import QGuiApplication, QScreen

from gazeline.calibration.camera_identity import same_shape
from gazeline.calibration.correction import Setup
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display, Shot

NOTCH_SHARES = (0.025, 0.05)
"""How much of a MacBook's height the strip beside its notch can take."""


def size_px_of(screen: QScreen, ratio: float | None = None) -> tuple[int, int]:
    """Give the `ratio` of a window on that screen, where there is one: Wayland rounds a screen's own."""
    ratio = ratio or screen.devicePixelRatio()
    return physical_px(screen.size().width(), ratio), physical_px(screen.size().height(), ratio)


def physical_px(logical: int, ratio: float) -> int:
    """Qt gives only a rounded length, to which several true ones lead. Panels have the one that halves most often."""
    lengths = range(math.ceil((logical - 0.5) * ratio), math.ceil((logical + 0.5) * ratio))
    return max(lengths, key=lambda length: length & -length, default=round(logical * ratio))


def display_of(screen: QScreen, size_px: tuple[int, int] | None = None) -> Display:
    size_mm = screen.physicalSize()
    # The model and serial number follow a monitor from socket to socket; the name is the socket's.
    name = f"{screen.model()} {screen.serialNumber()}".strip() if screen.serialNumber() else screen.name()
    return Display(size_px or size_px_of(screen), (size_mm.width(), size_mm.height()), name)


def on_wayland() -> bool:
    return QGuiApplication.platformName().startswith("wayland")


def displays(profile: Profile) -> tuple[Display, ...]:
    """The connected monitors. Where their true resolution cannot be had, the profile's own stands for it."""
    found, own = tuple(display_of(screen) for screen in QGuiApplication.screens()), profile.display
    if not (own and on_wayland()):
        return found
    return tuple(replace(it, size_px=own.size_px) if same_shape(it.size_px, own.size_px) else it for it in found)


def screen_of(profile: Profile | None) -> QScreen | None:
    """The monitor that the profile's points lie on, if it is connected."""
    display = Setup(displays=displays(profile)).display_for(profile) if profile else None
    return next((each for each in QGuiApplication.screens() if display and display_of(each).name == display.name), None)


def for_whole_screen(profile: Profile, connected: tuple[Display, ...]) -> Profile:
    """Older profiles hold the size of the dialog's window: a pixel too large, or without the strip beside a notch."""
    own = profile.display
    if not own or not (monitor := next((each for each in connected if each.name == own.name), None)):
        return profile
    (width_px, height_px), (true_width_px, true_height_px) = own.size_px, monitor.size_px
    if max(abs(width_px - true_width_px), abs(height_px - true_height_px)) == 1:
        return replace(profile, display=replace(own, size_px=monitor.size_px))
    strip_px = round(true_height_px * width_px / true_width_px) - height_px
    # What a notch leaves of the screen is always 16:10.
    if not (NOTCH_SHARES[0] < strip_px / height_px < NOTCH_SHARES[1] and same_shape(own.size_px, (16, 10))):
        return profile

    def lowered(shots: tuple[Shot, ...]) -> tuple[Shot, ...]:
        return tuple(
            shot if shot.point_px is None else replace(shot, point_px=(shot.point_px[0], shot.point_px[1] + strip_px))
            for shot in shots
        )

    whole = replace(own, size_px=(width_px, height_px + strip_px))
    return replace(profile, display=whole, shots=lowered(profile.shots), drift=lowered(profile.drift))
