"""Lessons and exercises as data, for any front end to play."""
