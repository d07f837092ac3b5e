"""Pointing and clicking without hands. `pointer.py` tells how a sample becomes a click."""
