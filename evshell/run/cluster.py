"""Blocks on a Dask cluster. The scheduler keeps each task, so a lost worker's blocks run again."""

import pickle
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import lru_cache
from typing import Any

from evshell.errors import Error
from evshell.extras import needs_extra
from evshell.run.futures import ahead

with needs_extra("cluster", "Running on a Dask cluster"):
    import distributed

dask: Any = distributed  # most of it has no annotations

CONNECT_SECONDS = 5.0
WORKER_SECONDS = 60.0  # how long a cluster may be without any worker


def on_cluster(work: Callable[[Any], Any], blocks: Iterable[Any], address: str) -> Iterator[Any]:
    try:
        with _client(address) as client:
            # A task rather than scattered data, which would be lost with its worker.
            shared = client.submit(bytes, pickle.dumps(work), key=_key())
            threads = _wait_for_workers(client, address)
            tasks = (client.submit(_run, shared, pickle.dumps(b), key=_key()) for b in blocks)
            for future in ahead(tasks, 2 * threads + 2):
                outcome = _outcome(future, client, address)
                if isinstance(outcome, Error):
                    raise outcome
                yield pickle.loads(outcome)
    except dask.KilledWorker:
        raise Error(
            f"one block killed several workers at {address}; give them more memory"
        ) from None
    except (CancelledError, dask.comm.CommClosedError, dask.client.ClosedClientError):
        raise Error(f"lost the connection to the Dask scheduler at {address}") from None


def _outcome(future: Any, client: Any, address: str) -> Any:
    while True:
        try:
            return future.result(timeout=1)
        except TimeoutError:
            _wait_for_workers(client, address)
        except ImportError as error:
            raise Error(f"the workers at {address} need evshell too: {error}") from None


def _key() -> str:
    return f"evshell-{uuid.uuid4().hex}"


def _run(work: bytes, block: bytes) -> bytes | Error:
    """Runs on a worker. Plain pickles keep Dask from looking into a block."""
    try:
        return pickle.dumps(_unpacked(work)(pickle.loads(block)))
    except Error as error:
        return error


@lru_cache(maxsize=2)
def _unpacked(work: bytes) -> Any:
    """Once for each worker, which so keeps its plans from block to block."""
    return pickle.loads(work)


def _wait_for_workers(client: Any, address: str) -> int:
    """The number of their threads."""
    deadline = time.monotonic() + WORKER_SECONDS
    while not (threads := sum(client.nthreads().values())):
        if time.monotonic() > deadline:
            raise Error(
                f"the Dask scheduler at {address} has had no workers for {WORKER_SECONDS:g} s; "
                f"start some with `dask worker {address}`"
            )
        time.sleep(0.1)
    return int(threads)


def _client(address: str) -> Any:
    try:
        if not isinstance(address, str) or not address.strip():
            raise ValueError("that is no address")
        dask.comm.get_address_host_port(address)  # a client that fails on this is slow to close
        return dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise Error(
            f"cannot reach a Dask scheduler at {address} ({str(error).splitlines()[0]}); "
            "`dask scheduler` starts one and prints its address"
        ) from None
