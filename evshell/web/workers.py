"""Processes that each run the site. Unlike a thread, one can be stopped when a case is too costly.

A worker reads lines of JSON: the site's settings, then one request after another. It ends when its
input does, so none outlives the server.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from queue import Empty, LifoQueue
from threading import Event, Timer
from typing import Any

from evshell.web.messages import Request, Response
from evshell.web.site import Settings, responder

_STARTED_AT_ONCE = 2  # so that a second visitor need not wait for a process to start
_LONGEST_WAIT = 30  # seconds in the queue


class Busy(Exception):
    """No worker came free."""


class TooCostly(Exception):
    """The request ran past the time limit."""


class Broken(Exception):
    """The worker ended by itself. What it had to say is on standard error."""


class Workers:
    def __init__(self, settings: Settings, count: int, seconds: float) -> None:
        self.seconds = seconds
        self._all = [_Worker(settings) for _ in range(count)]
        # The last one used is used next, so the rest start only if they are needed.
        self._idle: LifoQueue[_Worker] = LifoQueue()
        for worker in self._all:
            self._idle.put(worker)

    def start(self) -> None:
        for worker in self._all[-_STARTED_AT_ONCE:]:
            worker.start()

    def close(self) -> None:
        for worker in self._all:
            worker.stop()

    def respond(self, request: Request) -> Response:
        try:
            worker = self._idle.get(timeout=_LONGEST_WAIT)
        except Empty:
            raise Busy from None
        try:
            return worker.respond(request, self.seconds)
        finally:
            self._idle.put(worker)


class _Worker:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._process: subprocess.Popen[bytes] | None = None
        self._has_loaded = False

    def start(self) -> None:
        self.stop()
        # It imports what this process would, and nothing else from the working folder.
        path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ, **path},
            start_new_session=True,  # Ctrl-C is for the server, which then stops its workers
        )

    def stop(self) -> None:
        if self._process:
            with suppress(OSError), self._process:
                self._process.kill()
        self._process, self._has_loaded = None, False

    def respond(self, request: Request, seconds: float) -> Response:
        if self._process is None or self._process.poll() is not None:
            self.start()
        assert self._process
        process, ran_out = self._process, Event()

        def give_up() -> None:
            ran_out.set()
            process.kill()

        timer = Timer(seconds, give_up)
        try:
            if not self._has_loaded:
                self._has_loaded = self._exchange(self._settings)
            timer.start()
            return Response(*self._exchange(request))
        except (OSError, ValueError):
            self.start()
            raise (TooCostly if ran_out.is_set() else Broken) from None
        finally:
            timer.cancel()

    def _exchange(self, message: object) -> Any:
        assert self._process and self._process.stdin and self._process.stdout
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        self._process.stdin.flush()
        return json.loads(self._process.stdout.readline())


def _work() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if settings := sys.stdin.readline():
        respond = responder(json.loads(settings))
        print("true", flush=True)
        for line in sys.stdin:
            print(json.dumps(respond(Request(*json.loads(line)))), flush=True)


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        _work()
