"""Web origins, which are how a browser says whose page is asking."""

from urllib.parse import urlsplit

from gazeline.errors import GazelineError

_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(address: str) -> str:
    """The origin of a page's address, spelled as a browser sends it."""
    address = address.strip()
    if address.lower().startswith(("file:", "null")) or "*" in address:
        raise GazelineError(
            f"the origin {address!r} would let any web page in: serve the page, and allow its address,"
            " such as http://localhost:8000"
        )
    try:
        parts = urlsplit(address)
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        host = ""
    if not host or not parts.scheme:
        raise GazelineError(f"{address!r} is not a web address, such as https://example.org or http://localhost:8000")
    host = f"[{host}]" if ":" in host else host
    return f"{parts.scheme}://{host}" + ("" if port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f":{port}")
