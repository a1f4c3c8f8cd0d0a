"""Frames, mass functions and their combination."""
