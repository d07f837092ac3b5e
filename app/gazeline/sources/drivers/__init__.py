"""How each system's cameras behave behind OpenCV, whose one interface hides that they differ."""

import sys

from gazeline.sources.drivers.avfoundation import AVFoundation
from gazeline.sources.drivers.directshow import DirectShow
from gazeline.sources.drivers.driver import Driver
from gazeline.sources.drivers.v4l2 import V4L2

DRIVER = {"linux": V4L2, "win32": DirectShow, "darwin": AVFoundation}.get(sys.platform, Driver)()
