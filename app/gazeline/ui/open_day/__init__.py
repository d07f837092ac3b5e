"""The demo for an open day: one visitor after another, with no hands and nothing stored."""
