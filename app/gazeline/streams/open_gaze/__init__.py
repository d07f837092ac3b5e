"""Gazepoint's Open Gaze API, version 2, which PsychoPy, OpenSesame and others have drivers for."""
