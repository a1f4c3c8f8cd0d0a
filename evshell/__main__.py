"""The start of the `evshell` process."""

import gc
import os
import signal
import sys


def run() -> None:
    # Importing and parsing make many objects and little garbage. Searching them for cycles, at the
    # usual rate and again on exit, is a tenth of a small query's time.
    gc.set_threshold(100_000)
    # Our matrix products are small: BLAS's threads only spin, and slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # `kill` and `timeout` then unwind the stack, so that unfinished files are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    from evshell.cli.main import main

    try:
        main(prog_name="evshell")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
