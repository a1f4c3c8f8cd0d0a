"""One piece of work on many blocks, in order: on this machine's threads, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

Block = TypeVar("Block")
Result = TypeVar("Result")

BLOCK_ROWS = 1 << 14
MOST_THREADS = 8  # more would hold more blocks, and gain little under the interpreter's lock


def run_blocks(
    work: Callable[[Block], Result],
    blocks: Iterable[Block],
    scheduler: str | None = None,
    threads: int | None = None,
) -> Generator[Result, None, None]:
    """`map(work, blocks)`, with only a few blocks in hand at a time.

    Threads share `work`; a cluster gets one pickled copy for each worker. `blocks` is read on the
    caller's thread. Close the generator (`contextlib.closing`) if you may stop early.
    """
    if scheduler is not None:
        from evshell.tables.cluster import on_cluster

        yield from on_cluster(work, blocks, scheduler)
        return
    # BLAS's own threads spin on each small product: on busy cores they cost more than the work.
    with threadpool_limits(1, "blas"):
        yield from _on_threads(work, iter(blocks), threads or min(_cores(), MOST_THREADS))


def _on_threads(
    work: Callable[[Block], Result], rest: Iterator[Block], threads: int
) -> Iterator[Result]:
    yield from map(work, islice(rest, 1))  # alone, so that its plans are made once
    if threads == 1:
        yield from map(work, rest)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        for future in ahead((pool.submit(work, block) for block in rest), threads):
            yield future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def ahead(futures: Iterable[Any], depth: int) -> Iterator[Any]:
    """The futures in order, each once `depth` later ones have been started."""
    started: deque[Any] = deque()
    for future in futures:
        started.append(future)
        while len(started) > depth:
            yield started.popleft()
    while started:
        yield started.popleft()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
