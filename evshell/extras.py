"""Optional dependencies, and the message for a missing one."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from evshell.errors import Error


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Put around an extra's imports: `with needs_extra("plots", "Drawing a plot"): import ...`."""
    try:
        yield
    except ModuleNotFoundError as missing:
        raise Error(
            f"{purpose} needs the `{extra}` extra ({missing.name} is not installed).\n"
            f"Install it from the folder that holds evshell's pyproject.toml:\n"
            f'  {shlex.quote(sys.executable)} -m pip install ".[{extra}]"'
        ) from None
