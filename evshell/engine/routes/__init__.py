"""The routes that a part of a problem can take, each behind the interface in `route.py`."""
