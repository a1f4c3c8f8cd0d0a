"""The routes that a part can take, each behind the interface in `route.py`, and their planner."""
