"""What the renderer draws with, packed once into one file."""

import hashlib
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from platformdirs import user_cache_path

from gazeline.errors import GazelineError, describe
from gazeline.storage.atomic import write_atomically
from gazeline_training.synthesis.head_model import HeadModel, head_model_files, read_head_model
from gazeline_training.synthesis.portraits import Portraits, read_portraits
from gazeline_training.synthesis.rig import Rig

PACK_VERSION = 3
ENVIRONMENT_SIZE_PX = (512, 256)


@dataclass(frozen=True, eq=False)
class Assets:
    head: HeadModel
    portraits: Portraits
    environments: np.ndarray
    """(N, height, width, 3) panoramas in linear RGB, each with a mean of one."""

    @cached_property
    def rig(self) -> Rig:
        return Rig(self.head)


def load_assets(source: Path) -> Assets:
    """From a folder of the publishers' files, or from the file that `pack_assets` made of one."""
    with np.load(pack_assets(source)) as pack:
        head, portraits = ({field.name: pack[field.name] for field in fields(part)} for part in (HeadModel, Portraits))
        return Assets(HeadModel(**head), Portraits(**portraits), pack["environments"])


def pack_assets(folder: Path) -> Path:
    """The folder's pack in the user's cache, made if it is not there. A pack is its own."""
    if folder.is_file():
        _check_pack(folder)
        return folder
    if not folder.is_dir():
        raise GazelineError(f"{folder}: there is no such folder of rendering assets")
    inputs = []
    for pattern in ("london/neutral/*.tem", "london/composite/*.tem", "london/people.csv", "lighting/*.exr"):
        if not (found := sorted(folder.glob(pattern))):
            raise GazelineError(f"{folder}: not a folder of rendering assets: it has no {pattern}")
        inputs += [(path.name, path.stat().st_size) for path in found]
    if missing := [path.relative_to(folder) for path in head_model_files(folder) if not path.is_file()]:
        raise GazelineError(f"{folder}: the head model is missing: it has no {missing[0].as_posix()}")
    key = hashlib.sha256(repr((PACK_VERSION, inputs)).encode()).hexdigest()[:16]
    pack = user_cache_path("gazeline", ensure_exists=True) / f"assets-{key}.npz"
    if not pack.exists():
        with _reading(folder, "the head model"):
            head = read_head_model(folder)
        with _reading(folder / "london", "a photograph, its landmarks or people.csv"):
            portraits = read_portraits(folder / "london", head)
        with _reading(folder / "lighting", "a lighting map"):
            environments = np.array([_read_environment(path) for path in sorted(folder.glob("lighting/*.exr"))])
        buffer = io.BytesIO()
        np.savez_compressed(buffer, environments=environments, **vars(head), **vars(portraits))
        write_atomically(pack, buffer.getvalue())
    return pack


def _check_pack(path: Path) -> None:
    arrays = ["environments", *(field.name for part in (HeadModel, Portraits) for field in fields(part))]
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as pack:
        if set(pack.namelist()) == {f"{name}.npy" for name in arrays}:
            return
    raise GazelineError(f"{path}: neither a folder of rendering assets nor this version's pack of one")


@contextmanager
def _reading(folder: Path, what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the readers of five formats, which each fail in their own way
        raise GazelineError(f"{folder}: {what} cannot be read: {describe(error)}") from error


def _read_environment(path: Path) -> np.ndarray:
    import OpenEXR  # a machine that is given a pack need not have it

    pixels = OpenEXR.File(str(path)).channels()["RGB"].pixels.astype(np.float32).clip(0)
    pixels = cv2.resize(pixels, ENVIRONMENT_SIZE_PX, interpolation=cv2.INTER_AREA)
    area = np.broadcast_to(np.sin(np.linspace(0, np.pi, len(pixels)))[:, None, None], pixels.shape)
    pixels = (pixels / np.average(pixels, weights=area)).clip(0, 150)  # the sun would drown the rest
    pixels = (pixels / np.average(pixels, weights=area)).astype(np.float16)
    return (pixels.view(np.uint16) & 0xFFE0).view(np.float16)  # 3% steps go unseen, and halve the pack
