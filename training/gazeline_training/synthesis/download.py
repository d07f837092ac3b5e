"""The renderer's assets from their publishers, each file checked against `checksums.txt`."""

import base64
import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pooch
from platformdirs import user_cache_path
from requests import HTTPError, RequestException

from gazeline.errors import GazelineError
from gazeline.storage.atomic import write_atomically
from gazeline_training.work import progress

_FACE_KIT = "https://raw.githubusercontent.com/ICT-VGL/ICT-FaceKit/da5f95a607f5e6b37755b38d3385d7f2853732e5"
_LONDON = "https://raw.githubusercontent.com/debruine/webmorphR.stim/fa8b78fda2d659bb74ce62fcd99c4407551d2a77"
SOURCES = {
    "FaceXModel/": f"{_FACE_KIT}/FaceXModel/",
    "london/neutral/": f"{_LONDON}/inst/neutral_front/",
    "london/composite/": f"{_LONDON}/inst/composite/",
    "london/smiling/": f"{_LONDON}/inst/smiling_front/",
    "london/people.csv": f"{_LONDON}/data-raw/london_info.csv",
    "lighting/": "https://cdn.jsdelivr.net/npm/@pmndrs/assets@1.7.0/hdri/",
}
"""How a file's name starts here, and how its address starts there."""
CHECKSUMS = Path(__file__).with_name("checksums.txt")
"""A line for each file: its SHA-256, its size in bytes and its name."""
_CONNECTIONS = 4


@dataclass(frozen=True)
class PublishedFile:
    name: str
    sha256: str
    size_bytes: int

    @property
    def url(self) -> str:
        return next(
            url + self.name.removeprefix(start) for start, url in SOURCES.items() if self.name.startswith(start)
        )

    def is_in(self, folder: Path) -> bool:
        return (folder / self.name).is_file() and pooch.file_hash(str(folder / self.name)) == self.sha256


def published_files() -> list[PublishedFile]:
    lines = map(str.split, CHECKSUMS.read_text("utf-8").splitlines())
    return [PublishedFile(name, sha256, int(size)) for sha256, size, name in lines]


def download_assets() -> Path:
    """The folder of assets in the user's cache. Only what it lacks is downloaded."""
    folder, files = user_cache_path("gazeline") / "assets", published_files()
    if missing := [file for file in files if not file.is_in(folder)]:
        size_mb = sum(file.size_bytes for file in missing) / 1e6
        print(
            f"Downloading the renderer's assets (ICT FaceKit, the London faces, Poly Haven's lighting) into {folder}: "
            f"{len(missing)} of {len(files)} files, {size_mb:.1f} MB",
            file=sys.stderr,
        )
        pooch.get_logger().setLevel(logging.WARNING)  # or it gives each file a line
        with ThreadPoolExecutor(_CONNECTIONS, "gazeline-download") as pool:
            # A failure or Ctrl-C makes `map` cancel the downloads that have not begun.
            list(progress(pool.map(lambda file: _download(file, folder), missing), "Downloading", len(missing)))
    for module in folder.glob("lighting/*.exr.js"):
        _unwrap(module)
    return folder


def _download(file: PublishedFile, folder: Path) -> None:
    path = folder / file.name
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        pooch.retrieve(file.url, file.sha256, path.name, path.parent)
    except (RequestException, ValueError) as error:
        if isinstance(error, HTTPError) and error.response is not None:
            cause = f"the server answered {error.response.status_code}"
        else:
            cause = "no connection" if isinstance(error, RequestException) else "its checksum is wrong"
        raise GazelineError(f"cannot download {file.url}: {cause}; run again to carry on, or give --assets") from error


def _unwrap(module: Path) -> None:
    """A lighting map is published as a JavaScript module that exports one base64 data URL."""
    picture, path = base64.b64decode(module.read_bytes().partition(b";base64,")[2].strip(b"'")), module.with_suffix("")
    if not path.is_file() or path.read_bytes() != picture:
        write_atomically(path, picture)
