"""Sparing work on many large arrays the cost of faulting each one's pages in."""

import numpy as np

_SCRATCH = 31 << 20  # bytes: just under the largest array that glibc takes notice of


def expect_large_arrays() -> None:
    """glibc hands freed arrays back to the system until it has seen a larger one freed.

    That can double the time of a large table or map. This one is never touched, and so costs
    nothing, and no setting of the process is changed.
    """
    np.empty(_SCRATCH, np.uint8)
