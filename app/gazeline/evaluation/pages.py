"""HTML pages that need no other file, from the templates in this package. Text put into one stays text."""

import base64

import cv2
import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from gazeline.storage.outputs import Kind, file_head


def page_kind(name: str) -> Kind:
    """Knows a page by its generator, and an evaluation from before there was one by its heading."""
    signs = _generator(name).encode(), f"<body><h1>Gazeline {name}</h1>".encode()
    return Kind(f"a report of Gazeline's {name}", lambda path: any(sign in file_head(path, 2**14) for sign in signs))


def render_page(template: str, kind: str, **values: object) -> str:
    pages = Environment(loader=PackageLoader("gazeline", ""), autoescape=True, undefined=StrictUndefined)
    pages.filters["jpeg"] = _jpeg_address
    return pages.get_template(template).render(values, generator=_generator(kind))


def _generator(kind: str) -> str:
    return f'<meta name="generator" content="Gazeline {kind}">'


def _jpeg_address(image: np.ndarray) -> str:
    jpeg = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
