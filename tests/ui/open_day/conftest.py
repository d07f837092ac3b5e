from tests.ui.calibration.conftest import start

__all__ = ["start"]
