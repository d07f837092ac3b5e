"""Gaze for web pages: the server, and the scripts and pages that it serves."""
