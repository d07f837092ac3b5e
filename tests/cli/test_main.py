import subprocess
import sys

import pytest

from gazeline import __version__
from gazeline.cli import window
from gazeline.runtime import onnxruntime

COMMANDS = [
    "track",
    "evaluate",
    "calibrate",
    "analyse",
    "export",
    "import",
    "render",
    "train",
    "lens",
    "launcher",
    "info",
]


def test_help_lists_every_command(cli):
    done = cli("--help")
    assert done.code == 0 and all(command in done.out for command in COMMANDS)


def test_version(cli):
    assert cli("--version").out == f"gazeline {__version__}\n"


def test_what_is_no_command_is_a_source_for_the_window(cli, monkeypatch):
    monkeypatch.setattr(window, "has_display", lambda: False)
    done = cli("--max-faces", 2, "gone.mp4")
    assert done.code == 1 and done.err.endswith("gazeline: gone.mp4: no such file or folder\n")


def test_info_names_the_device_the_models_and_the_profiles_folder(cli, home):
    done = cli("info", "--device", "cpu")
    assert done.code == 0
    assert all(text in done.out for text in (__version__, "cpu", "eye.onnx", "onnxruntime", str(home / "profiles")))


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="CUDA may work here")
def test_cuda_that_does_not_work_fails_with_the_reason(cli):
    done = cli("info", "--device", "cuda")
    assert done.code == 1 and "onnxruntime-gpu" in done.err


def test_starting_a_command_imports_nothing_heavy():
    program = "import sys; from gazeline.cli.main import build_app; build_app(); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"torch", "PySide6", "scipy", "av", "onnxruntime"} & set(imported)
