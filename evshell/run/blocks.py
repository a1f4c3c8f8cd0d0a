"""One piece of work on many blocks, in order: on this machine's threads, or on a Dask cluster."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from evshell.engine.options import Progress

Block = TypeVar("Block")
Result = TypeVar("Result")

BLOCK_ROWS = 1 << 14
MOST_THREADS = 8  # more would hold more blocks, and gain little under the interpreter's lock

_thread = threading.local()


def relay(what: str, done: float) -> None:
    """The `progress` to give work on a block: it goes to whatever is running that block."""
    if listener := getattr(_thread, "listener", None):
        listener(what, done)


def let_ctrl_c_end_waits() -> None:
    """As it does in any Python until polars is imported, whose handler resumes the wait."""
    if hasattr(signal, "siginterrupt"):
        signal.siginterrupt(signal.SIGINT, True)


def run_blocks(
    work: Callable[[Block], Result],
    blocks: Iterable[Block],
    scheduler: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Generator[Result, None, None]:
    """`map(work, blocks)`, with only a few blocks in hand at a time.

    Threads share `work`; a cluster gets one pickled copy for each worker. `blocks` is read on the
    caller's thread. Close the generator (`contextlib.closing`) if you may stop early.
    `progress` hears what the first block relays, since nothing else would show until it is done.
    """
    let_ctrl_c_end_waits()
    if scheduler is not None:
        from evshell.run.cluster import on_cluster

        yield from on_cluster(work, blocks, scheduler)
        return
    # BLAS's own threads spin on each small product: on busy cores they cost more than the work.
    with threadpool_limits(1, "blas"):
        rest = iter(blocks)
        for first in islice(rest, 1):  # alone, so that its plans are made once
            yield _heard(progress, work, first)
        yield from _on_threads(work, rest, threads or min(_cores(), MOST_THREADS))


def _heard(listener: Progress | None, work: Callable[[Block], Result], block: Block) -> Result:
    _thread.listener = listener
    try:
        return work(block)
    finally:
        _thread.listener = None


def _on_threads(
    work: Callable[[Block], Result], rest: Iterator[Block], threads: int
) -> Iterator[Result]:
    if threads == 1:
        yield from map(work, rest)
        return
    pool, ended = ThreadPoolExecutor(threads), threading.Event()

    def stop_if_ended(_what: str, _done: float) -> None:
        """Ctrl-C reaches only the main thread, and a costly block may have minutes to run."""
        if ended.is_set():
            raise CancelledError

    try:
        for future in ahead((pool.submit(_heard, stop_if_ended, work, b) for b in rest), threads):
            yield future.result()
    finally:
        ended.set()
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
