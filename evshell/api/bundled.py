"""The knowledge bases that ship with evshell, and finding a file by path or by bare name."""

import os
from contextlib import AbstractContextManager
from glob import escape, glob
from pathlib import Path

from evshell.errors import Error
from evshell.io.files import may_read, reading_only_under
from evshell.words import suggest

_FOLDER = Path(__file__).parent.parent / "knowledge_bases"


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_FOLDER.glob("*.ev"))}


def only_bundled_files() -> AbstractContextManager[None]:
    """For lines typed in a page: `load`, `include` and `lesson` reach no file of the user's."""
    return reading_only_under(_FOLDER.parent)


def locate(name: str | os.PathLike[str]) -> Path:
    """The user's own file if there is one, or else the bundled knowledge base of that name."""
    if not isinstance(name, str | os.PathLike):
        raise Error(f"a knowledge base is given by its path or name, not as {type(name).__name__}")
    text = os.path.expanduser(name)
    if os.path.exists(text) and may_read(text) and not os.path.isdir(text):
        return Path(text)
    if path := bundled().get(text.lower()):
        return path
    raise Error(_not_found(text))


def _not_found(text: str) -> str:
    if not may_read(text):
        return f"only a bundled knowledge base can be loaded here: {', '.join(bundled())}"
    if os.path.isdir(text):
        return f"{text} is a folder, not a knowledge base"
    if "\n" in text:
        return "this looks like the text of a knowledge base, not a path: use evshell.loads"
    beside = [] if "\0" in text else glob(os.path.join(escape(os.path.dirname(text)), "*.ev"))
    close = suggest(text, [*beside, *bundled()])
    hint = f"; did you mean `{close}`?" if close else "."
    return (
        f"there is no file or bundled knowledge base `{text}`{hint}\n"
        f"The bundled ones are {', '.join(bundled())}."
    )
