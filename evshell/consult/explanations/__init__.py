"""Explanations, as data. `dispatch.py` is the way in, and `render/explanations/` words them."""
