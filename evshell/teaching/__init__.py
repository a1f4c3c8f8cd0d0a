"""Lessons played in the shell, and exercises on paper."""
