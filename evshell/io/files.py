"""Reading text as people save it, and writing files whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from evshell.errors import Error, LimitError, option
from evshell.io import fingerprints

AnyPath = str | os.PathLike[str]
MAX_BYTES = 1 << 30
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ONLY_UNDER: ContextVar[str | None] = ContextVar("only_under", default=None)


class WouldReplace(Error):
    """The output would take the place of someone's own work."""


def checked_name(path: AnyPath) -> str:
    """Python lets a path hold characters that no file's name can."""
    name = os.fspath(path)
    with suppress(UnicodeError):
        if b"\0" not in os.fsencode(name):
            return name
    raise Error(f"{name!a} cannot be the name of a file")


@contextmanager
def reading_only_under(folder: AnyPath) -> Iterator[None]:
    """Within it, and in this thread alone, `read_text` refuses every other file."""
    token = _ONLY_UNDER.set(os.path.realpath(folder))
    try:
        yield
    finally:
        _ONLY_UNDER.reset(token)


def may_read(path: AnyPath) -> bool:
    folder = _ONLY_UNDER.get()
    return folder is None or Path(os.path.realpath(checked_name(path))).is_relative_to(folder)


def read_text(
    path: AnyPath,
    encoding: str | None = None,
    limit: int = MAX_BYTES,
    notes: list[str] | None = None,
) -> str:
    """A file's text. If an encoding other than Unicode was assumed, `notes` gains a remark."""
    if not may_read(path):
        raise Error(f"cannot read {path}: only the bundled files can be read here")
    try:
        with open(path, "rb") as file:
            too_large = os.fstat(file.fileno()).st_size > limit
            data = b"" if too_large else file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise Error(f"cannot read {path}: {cause_of(error)}") from None
    if too_large or len(data) > limit:
        raise LimitError(f"{path} is larger than the limit of {limit / 2**20:,.0f} MB")
    used = encoding or encoding_of(data)
    with decoding(path, encoding):
        text = data.decode(used)
        if "\0" in text:
            raise UnicodeError
    if notes is not None and not encoding:
        notes += encoding_notes(path, used)
    return text.removeprefix("\ufeff")


def encoding_of(data: bytes) -> str:
    """The first of UTF-8, UTF-16 and Windows-1252 in which the bytes are valid."""
    from charset_normalizer import from_bytes

    # A sample of one byte leaves validity to decide: scoring for tidiness garbles UTF-8's `°C?`.
    matches = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=1e9,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,  # a `charset=` in the text says nothing of the file
    )
    best = matches.best()
    if best and best.encoding != "utf_8":
        return best.encoding
    return "utf_8_sig" if best and best.bom else "utf_8"


def encoding_notes(path: AnyPath, assumed: str) -> list[str]:
    if assumed != "cp1252":
        return []
    other = option("--encoding, such as cp1251", 'encoding=, such as "cp1251"')
    return [f"Read {path} as Windows-1252; if letters look wrong, give {other}."]


@contextmanager
def decoding(path: AnyPath, encoding: str | None) -> Iterator[None]:
    """Turns a failure to decode into an error for the user."""
    try:
        "".encode(encoding or "utf_8")
    except (LookupError, TypeError, ValueError):
        raise Error(f"there is no text encoding called {encoding!r}") from None
    try:
        yield
    except UnicodeError:
        tried = (encoding or "UTF-8, UTF-16 or Windows-1252").replace("_", "-")
        hint = f"if it is text, name its encoding with {option('--encoding', 'encoding=')}"
        raise Error(f"{path} is not text in {tried}; {hint}") from None


def check_writable(path: AnyPath, inputs: Iterable[AnyPath] = (), *, replace: bool = False) -> None:
    """Raises what `atomic_output` would, and changes nothing. Call it before long work."""
    target = Path(os.path.realpath(checked_name(path)))
    with _writing(path):
        if not target.exists():
            _temporary_beside(target).unlink()
        elif not target.is_file():
            raise Error(f"cannot write {path}: it is a folder or a device, not a file")
        elif any(os.path.exists(source) and target.samefile(source) for source in inputs):
            raise Error(f"will not overwrite {path}, which is an input; choose another name")
        elif not os.access(target, os.W_OK):
            raise Error(f"cannot write {path}: it is read-only")
        elif not replace and target.stat().st_size and not fingerprints.is_remembered(target):
            raise WouldReplace(
                f"{path} already exists and may hold someone's own work; "
                f"choose another name, or give {option('--replace', 'replace=True')}"
            )


@contextmanager
def atomic_output(
    path: AnyPath, inputs: Iterable[AnyPath] = (), *, replace: bool = False, precious: bool = False
) -> Iterator[Path]:
    """Yield a path to write to, with the same suffix; it becomes `path` if all goes well.

    Unless `replace`, only an empty file or evshell's own unedited output gives way. `inputs` never
    do. A `precious` output, such as a saved consultation, is someone's work from the start.
    """
    inputs = list(inputs)
    check_writable(path, inputs, replace=replace)
    target = Path(os.path.realpath(path))  # through a link, as a plain write goes
    with _writing(path):
        temporary = _temporary_beside(target)
        try:
            if target.exists():
                temporary.chmod(target.stat().st_mode & 0o777 | 0o600)
            yield temporary
            check_writable(path, inputs, replace=replace)  # it may have been edited meanwhile
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    if not precious:
        fingerprints.remember(target)


def write_text(
    path: AnyPath,
    text: str,
    inputs: Iterable[AnyPath] = (),
    *,
    replace: bool = False,
    precious: bool = False,
) -> None:
    """As `atomic_output`. A file that holds this very text gives way too, since nothing is lost."""
    data = text.encode("utf-8", "backslashreplace")
    with suppress(OSError, ValueError):
        if os.path.isfile(path) and os.path.getsize(path) == len(data):
            replace = replace or Path(path).read_bytes() == data
    with atomic_output(path, inputs, replace=replace, precious=precious) as temporary:
        temporary.write_bytes(data)


def _temporary_beside(target: Path) -> Path:
    temporary = target.parent / f".evshell-{os.urandom(6).hex()}{target.suffix}"
    temporary.touch(exist_ok=False)
    return temporary


@contextmanager
def _writing(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Error(f"cannot write {path}: {cause_of(error)}") from None


def cause_of(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
