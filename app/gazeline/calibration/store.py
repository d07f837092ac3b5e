"""Named profiles on disk."""

import re
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np

from gazeline.calibration import profile_file
from gazeline.calibration.profile import Profile
from gazeline.errors import GazelineError, naming
from gazeline.storage.atomic import remove_stale_drafts, write_atomically
from gazeline.storage.folders import profiles_dir
from gazeline.storage.outputs import Kind, check_output, guarded

SUFFIX = ".gazeline"
MAX_NAME_LENGTH = 60

_PROFILE = Kind("a profile", lambda path: bool(profile_file.read(path)), precious=True)
_FORBIDDEN = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)


def profile_paths() -> list[Path]:
    return sorted(profiles_dir().glob(f"*{SUFFIX}"), key=lambda path: path.stem.casefold())


def profile_names() -> list[str]:
    return [path.stem for path in profile_paths()]


def named_path(name: str) -> Path:
    """Where the profile of that name is kept. Letter case does not tell names apart, on any system."""
    if not 0 < len(name) <= MAX_NAME_LENGTH or _FORBIDDEN.search(name):
        rule = f"use 1 to {MAX_NAME_LENGTH} characters that are allowed in file names"
        raise GazelineError(f"{name!r} cannot name a profile: {rule}")
    stored = next((each for each in profile_names() if each.casefold() == name.casefold()), name)
    return profiles_dir() / f"{stored}{SUFFIX}"


def profile_path(name_or_path: str | Path) -> Path:
    """Text is a name, unless it has a folder in it, ends in the profiles' suffix, or is a file with a suffix."""
    path = Path(name_or_path)
    is_path = isinstance(name_or_path, Path) or path.name != name_or_path or path.suffix == SUFFIX
    return path if is_path or (path.suffix and path.is_file()) else named_path(str(name_or_path))


def load_profile(name_or_path: str | Path) -> Profile:
    path = profile_path(name_or_path)
    if not path.is_file():
        known = ", ".join(profile_names()) or "none yet; make one with `gazeline calibrate`"
        raise GazelineError(f"there is no profile {name_or_path} (profiles: {known})")
    return profile_file.read(path)


def check_replaceable(path: Path, replace: bool = False) -> None:
    """Raise unless a new calibration may be saved here: the name is free, or with `replace` a sound profile's."""
    if path.parent.exists():
        check_output(path, (), _PROFILE, replace)
    if path.exists():
        profile_file.read(path)  # Not even an empty file is taken for a free name.


def save_profile(profile: Profile, replace: bool = False) -> None:
    """Save it at its path, if it has one, for its owner's eyes only. A kill leaves the old file or the new.

    A new validation or drift needs no `replace`. Another calibration does, and the one it replaces is kept.
    """
    if (path := profile.path) is None:
        return
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    with guarded(path, (), _PROFILE, replace=True), naming(path):
        if path.exists() and not _same_calibration(profile_file.read(path), profile):
            check_replaceable(path, replace)
            _swap_in(path, profile_file.encode(profile))
        else:
            write_atomically(path, profile_file.encode(profile), private=True)


def earlier_paths(path: Path) -> list[Path]:
    """The profiles that this one has replaced, oldest first."""
    numbered = (each for each in _history(path).glob(f"*{SUFFIX}") if each.stem.isdecimal())
    return sorted(numbered, key=lambda each: int(each.stem))


def bring_back(path: Path) -> None:
    """Swap a profile with the one that it replaced, so that doing it twice changes nothing."""
    if not (earlier := earlier_paths(path)):
        raise GazelineError(f"the profile {path.stem} has replaced no earlier one")
    with guarded(path, (), _PROFILE, replace=True), naming(path):
        profile_file.read(earlier[-1])
        _swap_in(path, earlier[-1].read_bytes())
        earlier[-1].unlink()


def delete_profile(path: Path) -> None:
    """With those that it replaced and any half-written copy, since they hold pictures of the eyes too."""
    for each in (path, *earlier_paths(path)):
        each.unlink(missing_ok=True)
    for folder in _history(path), path.parent:
        remove_stale_drafts(folder)
    _tidy_history(path)


def rename_profile(old: Path, new_name: str) -> Path:
    new = named_path(new_name)
    if new != old and new.exists():
        raise GazelineError(f"there is already a profile {new.stem}")
    new, earlier = old.rename(new.with_name(f"{new_name}{SUFFIX}")), earlier_paths(old)
    for each in earlier:
        _history(new).mkdir(parents=True, exist_ok=True)
        each.rename(_next_in_history(new))
    _tidy_history(old)
    return new


def _same_calibration(stored: Profile, profile: Profile) -> bool:
    """Its pictures tell, since a refit for other weights keeps those."""
    pairs = zip(stored.shots, profile.shots, strict=False)
    same_pictures = all(np.array_equal(one.observation.crop, other.observation.crop) for one, other in pairs)
    return same_pictures and len(stored.shots) == len(profile.shots)


def _swap_in(path: Path, content: bytes) -> None:
    """The old profile is safe in its history before the new one takes its name."""
    with ExitStack() as undo:
        undo.callback(_tidy_history, path)
        if path.exists():
            write_atomically(kept := _next_in_history(path), path.read_bytes(), private=True)
            undo.callback(kept.unlink)
        write_atomically(path, content, private=True)
        undo.pop_all()


def _history(path: Path) -> Path:
    return path.parent / "replaced" / path.name


def _next_in_history(path: Path) -> Path:
    last = max((int(each.stem) for each in earlier_paths(path)), default=0)
    return _history(path) / f"{last + 1}{SUFFIX}"


def _tidy_history(path: Path) -> None:
    with suppress(OSError):
        _history(path).rmdir()
        _history(path).parent.rmdir()
