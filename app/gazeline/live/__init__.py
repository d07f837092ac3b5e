"""The one owner of what changes while tracking runs."""
