"""The start of the `evshell` process."""

import gc


def run() -> None:
    # Importing and parsing make many objects and little garbage. Searching them for cycles, at the
    # usual rate and again on exit, is a tenth of a small query's time.
    gc.set_threshold(100_000)
    from evshell.cli.main import main

    try:
        main(prog_name="evshell")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
