"""Qt's screens, as calibration knows them."""

from dataclasses import replace

from PySide6.QtGui import QGuiApplication, QScreen

from gazeline.calibration.camera_identity import same_shape
from gazeline.calibration.correction import Setup
from gazeline.calibration.profile import Profile
from gazeline.calibration.shots import Display


def display_of(screen: QScreen, size_px: tuple[int, int] | None = None) -> Display:
    """Give `size_px` from a window that covers the screen, where there is one: Wayland rounds a screen's ratio."""
    size, size_mm = screen.size() * screen.devicePixelRatio(), screen.physicalSize()
    # The model and serial number follow a monitor from socket to socket; the name is the socket's.
    name = f"{screen.model()} {screen.serialNumber()}".strip() if screen.serialNumber() else screen.name()
    return Display(size_px or (size.width(), size.height()), (size_mm.width(), size_mm.height()), name)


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
