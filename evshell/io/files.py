"""Reading text as people save it, and writing files whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evshell.errors import Error, LimitError

AnyPath = str | os.PathLike[str]
MAX_BYTES = 1 << 30
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


class _Trial(Exception):
    """Abandons an output before it is put in place."""


def checked_name(path: AnyPath) -> str:
    """Python lets a path hold characters that no file's name can."""
    name = os.fspath(path)
    with suppress(UnicodeError):
        if b"\0" not in os.fsencode(name):
            return name
    raise Error(f"{name!a} cannot be the name of a file")


def read_text(path: AnyPath, encoding: str | None = None, limit: int = MAX_BYTES) -> str:
    """A file's text, from UTF-8, UTF-16 or Windows-1252 unless `encoding` names another."""
    try:
        with open(path, "rb") as file:
            too_large = os.fstat(file.fileno()).st_size > limit
            data = b"" if too_large else file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise Error(f"cannot read {path}: {cause_of(error)}") from None
    if too_large or len(data) > limit:
        raise LimitError(f"{path} is larger than the limit of {limit / 2**20:,.0f} MB")
    try:
        text = data.decode(used) if (used := encoding or encoding_of(data)) else None
    except (LookupError, TypeError):
        raise Error(f"there is no text encoding called {encoding!r}") from None
    except ValueError as error:
        raise Error(f"{path} is not {encoding} text: {error}") from None
    if text is None or "\0" in text:
        raise Error(f"{path} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}")
    return text.removeprefix("\ufeff")


def encoding_of(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # A sample of one byte leaves validity to decide: scoring for tidiness garbles UTF-8's `°C?`.
    best = from_bytes(data, steps=1, chunk_size=1, threshold=1e9, cp_isolation=_ENCODINGS).best()
    return None if best is None else best.encoding


@contextmanager
def atomic_output(path: AnyPath, inputs: Iterable[AnyPath] = ()) -> Iterator[Path]:
    """Yield a path to write to, with the same suffix; it becomes `path` if all goes well."""
    target = Path(os.path.realpath(checked_name(path)))  # through a link, as a plain write goes
    temporary = target.parent / f".evshell-{os.urandom(6).hex()}{target.suffix}"
    try:
        if target.exists():
            _check_replaceable(path, inputs)
        temporary.touch(exist_ok=False)
        if target.exists():
            temporary.chmod(target.stat().st_mode & 0o777 | 0o600)
        yield temporary
        temporary.replace(target)
    except OSError as error:
        raise Error(f"cannot write {path}: {cause_of(error)}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def check_writable(path: AnyPath) -> None:
    """Raises what `atomic_output` would, and changes nothing."""
    with suppress(_Trial), atomic_output(path):
        raise _Trial


def _check_replaceable(path: AnyPath, inputs: Iterable[AnyPath]) -> None:
    if not os.path.isfile(path):
        raise Error(f"cannot write {path}: it is a folder or a device, not a file")
    if any(os.path.exists(source) and os.path.samefile(source, path) for source in inputs):
        raise Error(f"will not overwrite {path}, which is an input; choose another name")
    if not os.access(path, os.W_OK):
        raise Error(f"cannot write {path}: it is read-only")


def write_text(path: AnyPath, text: str, inputs: Iterable[AnyPath] = ()) -> None:
    with atomic_output(path, inputs) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def cause_of(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
