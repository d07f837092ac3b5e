"""Gaze for other programs, in the window."""
