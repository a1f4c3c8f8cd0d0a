"""evshell's own words in other languages, from the gettext files in `locales/`.

Mark a whole sentence with `_("...")`, `counted(...)` or `marked("...")`, and name its parts in
braces. A test fails if a marked sentence is missing from any of the files.
"""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from io import BytesIO
from pathlib import Path

ENGLISH = "en"
LOCALES = Path(__file__).parent / "locales"
_language = ContextVar("language", default=ENGLISH)


@cache
def languages() -> tuple[str, ...]:
    return (ENGLISH, *sorted(path.stem for path in LOCALES.glob("*.po")))


@contextmanager
def language(tag: str) -> Iterator[None]:
    """Write in this language, such as `id` or `es-MX`, in this thread and until the block ends.

    English stands in for a language that has no file.
    """
    base = tag.partition("-")[0].lower()
    token = _language.set(base if base in languages() else ENGLISH)
    try:
        yield
    finally:
        _language.reset(token)


def current_language() -> str:
    return _language.get()


def _(message: str, /, **parts: object) -> str:
    """The message in the current language, with its parts filled in."""
    return _catalogue(_language.get()).gettext(message).format_map(parts)


def counted(one: str, several: str, count: int, /, **parts: object) -> str:
    """The form of the message that goes with `count`, which is also one of its parts."""
    return _catalogue(_language.get()).ngettext(one, several, count).format(count=count, **parts)


def marked(message: str, /) -> str:
    """Marks a message in a table, to be put through `_` when it is used."""
    return message


@cache
def _catalogue(name: str) -> gettext.NullTranslations:
    if name == ENGLISH:
        return gettext.NullTranslations()
    import polib

    compiled = polib.pofile(str(LOCALES / f"{name}.po"), encoding="utf-8").to_binary()
    return gettext.GNUTranslations(BytesIO(compiled))
