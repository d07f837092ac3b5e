"""The measurements behind the figures in docs/accuracy.md and docs/speed.md."""
