"""The routes that a component can take, each behind the interface in `route.py`."""
