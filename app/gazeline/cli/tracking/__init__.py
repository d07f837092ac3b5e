"""The parts of `gazeline track`."""
