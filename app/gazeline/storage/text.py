"""The text of a file that a user saved."""

import json
import re
from pathlib import Path

from gazeline.errors import GazelineError

# What another code page looks like when it is read as the Western one: stray signs, or accents with no plain letter.
_NOT_WESTERN = re.compile(r"[^\0-\x7fÀ-ÿŒœ€£°±µ²§©«»¿¡ºª·‘’“”„–—…\xa0]|[À-ÿ]{3}")


def read_text(path: Path) -> str:
    """UTF-8 or UTF-16, or the Western code page in which Excel and Notepad save on Windows."""
    content = path.read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError:
        if _NOT_WESTERN.search(text := content.decode("cp1252", "replace")):
            raise GazelineError(f"{path}: not text in a known encoding; save it as UTF-8") from None
        return text
