"""Keeping a few tasks running ahead of the one whose result is awaited."""

from collections import deque
from collections.abc import Iterable, Iterator
from typing import TypeVar

Future = TypeVar("Future")


def ahead(futures: Iterable[Future], depth: int) -> Iterator[Future]:
    """The futures in order, each once `depth` later ones have been started."""
    started: deque[Future] = deque()
    for future in futures:
        started.append(future)
        if len(started) > depth:
            yield started.popleft()
    while started:
        yield started.popleft()
