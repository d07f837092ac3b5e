"""PyGaze's and PsychoPy's own Gazepoint drivers, unchanged: `python real_clients.py pygaze|psychopy PORT`.

Each connects, calibrates, reads gaze and leaves a marker, and prints what it found as JSON. Run it with the Python
that has them; it does not import Gazeline.
"""

import importlib.util
import json
import socket
import sys
import time
from pathlib import Path
from types import SimpleNamespace

MARKER = "trial 1 side=left"
SAMPLES = 30


def pygaze(port):
    # The driver alone: the package around it wants a display and a keyboard.
    folder = Path(importlib.util.find_spec("pygaze").origin).parent
    spec = importlib.util.spec_from_file_location("opengaze", folder / "_eyetracker" / "opengaze.py")
    spec.loader.exec_module(opengaze := importlib.util.module_from_spec(spec))
    tracker = opengaze.OpenGazeTracker(port=port, logfile="log.tsv")
    try:
        looks = tracker.calibrate()
        error_px, valid = tracker.calibrate_result_summary()
        tracker.start_recording()
        while tracker.sample() == (None, None):
            time.sleep(0.01)
        tracker.log(MARKER)
        points = [time.sleep(1 / 30) or tracker.sample() for _ in range(SAMPLES)]
        pupil = tracker.pupil_size()
        tracker.stop_recording()
    finally:
        tracker.close()
    assert len(looks) >= int(valid)
    assert pupil is None
    assert MARKER in Path("log.tsv").read_text()
    return {"valid": int(valid), "error_px": float(error_px), "points": points}


def psychopy(port):
    # The driver alone: ioHub's process around it would listen on every network interface.
    import yaml
    from psychopy.iohub.devices import Computer
    from psychopy_eyetracker_gazepoint.gazepoint.gp3 import eyetracker

    Computer.global_clock = SimpleNamespace(getTime=time.perf_counter)
    (settings,) = yaml.safe_load(Path(eyetracker.__file__).with_name("default_eyetracker.yaml").read_text()).values()
    settings["network_settings"]["port"] = port
    eyetracker.EyeTracker._display_device = SimpleNamespace(getCoordBounds=lambda: (0, 1, 1, 0))
    eyetracker.EyeTracker._iohub_server = SimpleNamespace(processDeviceEvents=lambda: None)
    tracker = eyetracker.EyeTracker(dconfig=settings)
    summary = tracker.runSetupProcedure({"use_builtin": True})["SUMMARY"]
    tracker.setRecordingState(True)
    tracker._last_poll_time = Computer.getTime()

    def position():
        time.sleep(1 / 30)
        tracker._poll()
        return tracker.getPosition()

    while position() is None:
        pass
    # In 0.0.5, sendMessage gives its socket a str and fails, whatever the server. This is the manual's way round it.
    with socket.create_connection(("127.0.0.1", port)) as own:
        own.sendall(f'<SET ID="USER_DATA" VALUE="{MARKER}" />\r\n'.encode())
        own.recv(4096)
    points = [(x, 1 - y) for x, y in (position() for _ in range(SAMPLES))]
    events = {event[4] for event in tracker._getNativeEventBuffer()}
    assert events >= {eyetracker.EventConstants.GAZEPOINT_SAMPLE, eyetracker.EventConstants.FIXATION_START}
    tracker.setConnectionState(False)
    return {"valid": summary["VALID_POINTS"], "error_px": summary["AVE_ERROR"], "points": points}


if __name__ == "__main__":
    print(json.dumps({"pygaze": pygaze, "psychopy": psychopy}[sys.argv[1]](int(sys.argv[2]))))
