"""Labelled folders: reading, writing, importing and tracking them."""
