"""Going, once the tutorial has moved."""

Session = State = None
