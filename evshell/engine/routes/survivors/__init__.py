"""The focal route's methods for a frame whose focal sets are too many to plan for.

Each choice of the rules' outcomes leaves a set of the frame's values, its survivors. All three
methods look at a case's own weights: `listing` is exact, `series` has a proven bound, and `drawing`
has a statistical one. `plan` tries them in that order.
"""
