"""One piece of work on many blocks, in order: on this machine's threads, or on a Dask cluster."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from itertools import islice
from typing import TypeVar

from evshell.engine import Progress
from evshell.run.futures import ahead

Block = TypeVar("Block")
Result = TypeVar("Result")

MOST_THREADS = 8  # more would hold more blocks, and gain little under the interpreter's lock

_listener: ContextVar[Progress | None] = ContextVar("listener", default=None)


def relay(what: str, done: float) -> None:
    """The `progress` to give work on a block: it goes to whatever is running that block."""
    if listener := _listener.get():
        listener(what, done)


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
    if scheduler is not None:
        from evshell.run.cluster import on_cluster

        yield from on_cluster(work, blocks, scheduler)
        return
    rest = iter(blocks)
    for first in islice(rest, 1):  # alone, so that its plans are made once
        yield copy_context().run(_with_listener, progress, work, first)
    threads = threads or min(_cores(), MOST_THREADS)
    yield from map(work, rest) if threads == 1 else _on_threads(work, rest, threads)


def _with_listener(
    listener: Progress | None, work: Callable[[Block], Result], block: Block
) -> Result:
    """To be run in a context of its own, outside which the listener is not seen."""
    _listener.set(listener)
    return work(block)


def _on_threads(
    work: Callable[[Block], Result], blocks: Iterator[Block], threads: int
) -> Iterator[Result]:
    pool = ThreadPoolExecutor(threads)
    ended = threading.Event()

    def stop_if_ended(_what: str, _done: float) -> None:
        """Ctrl-C reaches only the main thread, and a costly block may have minutes to run."""
        if ended.is_set():
            raise CancelledError

    def start(block: Block) -> Future[Result]:
        context = copy_context()
        return pool.submit(lambda: context.run(_with_listener, stop_if_ended, work, block))

    try:
        for future in ahead(map(start, blocks), threads):
            yield future.result()
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
