"""An image, or a folder of unrelated stills."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from gazeline.errors import GazelineError
from gazeline.sources.frame import Frame
from gazeline.sources.lens import Lens
from gazeline.sources.source import MAX_PIXELS, STILL_SUFFIXES, Source, SourceSettings, check_file, check_size, rotate

# Pillow warns of large pictures and odd metadata. The first have a limit here, and the second are never used.
warnings.filterwarnings("ignore", module=r"PIL\.")


def read_image(path: Path | str, flags: int = cv2.IMREAD_COLOR) -> np.ndarray:
    """An upright 8-bit BGR picture, or with `cv2.IMREAD_UNCHANGED` the stored values, as for depth."""
    path = Path(path)
    check_file(path)
    # OpenCV cannot tell a picture's size without decoding it, and prints its own complaints about damaged ones.
    with path.open("rb") as file:
        try:
            with Image.open(file) as header:
                check_size(path, *header.size)
                header.verify()
        except Image.DecompressionBombError:
            raise GazelineError(f"{path}: the picture is past the limit of {MAX_PIXELS // 10**6} megapixels") from None
        except Image.UnidentifiedImageError:
            raise GazelineError(f"{path}: not a JPEG, PNG, BMP, TIFF or WebP picture") from None
        except (OSError, SyntaxError, ValueError) as error:
            raise GazelineError(f"{path}: the picture is damaged: {error}") from error
    image = cv2.imdecode(np.fromfile(path, np.uint8), flags)
    if image is None:
        raise GazelineError(f"{path}: the picture is damaged")
    return image


def natural_order(path: Path) -> tuple[list[int | str], str]:
    """A sort key that puts 2.jpg before 10.jpg."""
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name


class Stills(Source):
    """For seeking and showing, a folder's stills count one second each."""

    def __init__(self, path: Path, settings: SourceSettings) -> None:
        super().__init__(path.absolute().name)
        self._path, self._rotation_deg, self._lens = path, settings.rotation_deg, Lens(settings.camera_file)
        self._start = 0
        self.paths = tuple(sorted(filter(_is_image, path.iterdir()), key=natural_order)) if path.is_dir() else (path,)
        if not self.paths:
            raise GazelineError(f"{path}: no images in this folder (folders inside it are not searched)")
        self.length = len(self.paths)
        self.duration_s = float(self.length) if self.length > 1 else None

    def __iter__(self) -> Iterator[Frame]:
        index = self._start
        for path in self.paths[self._start :]:
            try:
                image = rotate(read_image(path), self._rotation_deg)
            except (GazelineError, OSError) as error:
                if self.length == 1:
                    raise
                self.notify(f"skipped {error}")
                continue
            yield Frame(index, None, image, self._lens.camera_for(image.shape[1::-1]), file=path.name)
            index += 1
        if index == 0:
            raise GazelineError(f"{self._path}: none of its images can be read")

    def seek(self, time_s: float) -> None:
        self._start = min(max(int(time_s), 0), len(self.paths) - 1)


def _is_image(path: Path) -> bool:
    return path.suffix.lower() in STILL_SUFFIXES and not path.name.startswith(".") and path.is_file()
