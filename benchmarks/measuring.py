"""Timing a job, in a process of its own so that it has a time limit and its own peak memory."""

import gc
import json
import math
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parent.parent


def data_folder() -> Path:
    """Public data that the project may not hold: networks/, fault_trees/ and tables/."""
    return Path(os.environ.get("BENCHMARK_DATA", ROOT.parent / "shared" / "data")).resolve()


@dataclass(frozen=True)
class Measurement:
    seconds: float = math.nan
    answer: list[float] = field(default_factory=list)
    cases: int = 0  # if the job is a table: `seconds` is then for one case
    loading: float | None = None
    exact: bool = True
    megabytes: float | None = None
    failure: str | None = None
    timed_out: bool = False  # `seconds` is then a lower bound


def best_of(work: Callable[[Any], Any], prepare: Callable[[], Any] = lambda: None) -> Measurement:
    """The quickest of up to 7 runs, each on a freshly prepared input; fewer if they are slow."""
    runs, loads, began = [], [], time.perf_counter()
    while len(runs) < 7 and time.perf_counter() - began < (0.6 if runs[1:] else 2.0):
        start = time.perf_counter()
        prepared = prepare()
        loads.append(time.perf_counter() - start)
        gc.collect()
        start = time.perf_counter()
        answer = work(prepared)
        runs.append(time.perf_counter() - start)
        Path(tempfile.gettempdir(), "result.finished").touch()
    return Measurement(min(runs), answer, loading=None if prepared is None else min(loads))


def per_case(found: Measurement, cases: int) -> Measurement:
    return replace(found, seconds=found.seconds / cases, cases=cases)


@cache
def measure(job: str, *args: Any, limit: float, python: str | None = None) -> Measurement:
    """Runs `module.function(*args)` of this package. Asking again gives the same measurement."""
    # Users' Python keeps its bytecode, and start-up is timed.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    with tempfile.TemporaryDirectory() as folder:
        result, log = Path(folder, "result.json"), Path(folder, "log")
        command = [python or sys.executable, "-m", "benchmarks.measuring", result, job]
        if python:
            # It must find this package, and not the evshell that stands beside it.
            Path(folder, "benchmarks").symlink_to(ROOT / "benchmarks")
            env.pop("PYTHONPATH", None)
        with log.open("w") as output:
            child = subprocess.Popen(
                [*command, json.dumps(args)],
                cwd=folder if python else ROOT,
                env=env | {"TMPDIR": folder, "BENCHMARK_DATA": str(data_folder())},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        megabytes, expired = _wait(child, limit)
        if expired:
            # The time spent is a lower bound only if it went on a first run that never ended.
            began = result.with_suffix(".ready")
            if not began.exists() or result.with_suffix(".finished").exists():
                return Measurement(failure="out of time")
            spent = time.time() - began.stat().st_mtime
            return Measurement(spent, megabytes=megabytes, timed_out=True)
        if not result.exists():
            lines = log.read_text(errors="replace").strip().splitlines()
            return Measurement(failure=lines[-1] if lines else f"exit status {child.returncode}")
        found = Measurement(**json.loads(result.read_text()))
    return replace(found, megabytes=found.megabytes or megabytes)


def _wait(child: subprocess.Popen[bytes], limit: float) -> tuple[float, bool]:
    expired = threading.Event()

    def stop() -> None:
        expired.set()
        os.killpg(child.pid, signal.SIGKILL)

    timer = threading.Timer(limit, stop)
    timer.start()
    try:
        _, status, usage = os.wait4(child.pid, 0)
    except KeyboardInterrupt:
        stop()
        raise
    finally:
        timer.cancel()
    child.returncode = os.waitstatus_to_exitcode(status)
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024), expired.is_set()


def ready() -> None:
    """A job calls this as its timed work begins, so that running out of time is a lower bound."""
    Path(tempfile.gettempdir(), "result.ready").touch()


def _serve(result: str, job: str, args: str) -> None:
    module, function = job.split(".")
    found = getattr(import_module(f"benchmarks.{module}"), function)(*json.loads(args))
    Path(result).write_text(json.dumps(asdict(found)))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
