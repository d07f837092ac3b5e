"""Named profiles on disk."""

import re
from pathlib import Path

from gazeline.calibration import profile_file
from gazeline.calibration.profile import Profile
from gazeline.errors import GazelineError
from gazeline.storage.atomic import remove_stale_drafts, write_atomically
from gazeline.storage.folders import profiles_dir

SUFFIX = ".gazeline"
MAX_NAME_LENGTH = 60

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


def check_replaceable(path: Path) -> None:
    """Raise if saving here would destroy anything but a sound profile."""
    if path.exists():
        profile_file.read(path)


def save_profile(profile: Profile) -> None:
    """Save it at its path, if it has one, for its owner's eyes only. A kill leaves the old file or the new."""
    if profile.path:
        check_replaceable(profile.path)
        write_atomically(profile.path, profile_file.encode(profile), private=True)
        remove_stale_drafts(profile.path.parent)


def delete_profile(path: Path) -> None:
    """With any half-written copy, since that holds pictures of the eyes too."""
    path.unlink(missing_ok=True)
    remove_stale_drafts(path.parent)


def rename_profile(old: Path, new_name: str) -> Path:
    new = named_path(new_name)
    if new != old and new.exists():
        raise GazelineError(f"there is already a profile {new.stem}")
    return old.rename(new.with_name(f"{new_name}{SUFFIX}"))
