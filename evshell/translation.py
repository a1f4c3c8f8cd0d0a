"""evshell's own words in other languages, from the gettext files in `locales/`.

Mark a whole sentence with `_("...")`, `plural(...)` or `marked("...")`, and name its parts in
braces. A test fails if a marked sentence is missing from any of the files. Only the pages
choose a language, so the command line and JSON are English, and never read a file.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gettext import NullTranslations

ENGLISH = "en"
LOCALES = os.path.join(os.path.dirname(__file__), "locales")  # pathlib is slow to import
_language = ContextVar("language", default=ENGLISH)


@cache
def languages() -> tuple[str, ...]:
    files = (name for name in os.listdir(LOCALES) if name.endswith(".po"))
    return (ENGLISH, *sorted(name.removesuffix(".po") for name in files))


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


def in_english() -> bool:
    return _language.get() == ENGLISH


def _(message: str, /, **parts: object) -> str:
    """The message in the current language, with its parts filled in."""
    if not in_english():
        message = _catalogue(_language.get()).gettext(message)
    return message.format_map(parts)


def plural(one: str, several: str, count: int, /, **parts: object) -> str:
    """The form of the message that goes with `count`, which is also one of its parts."""
    if in_english():
        message = one if count == 1 else several
    else:
        message = _catalogue(_language.get()).ngettext(one, several, count)
    return message.format(count=with_local_marks(f"{count:,}"), **parts)


def marked(message: str, /) -> str:
    """Marks a message in a table, to be put through `_` when it is used."""
    return message


def with_local_marks(number: str) -> str:
    """A number as English writes it, with this language's marks for thousands and decimals."""
    if in_english():
        return number
    sample = _("1,234.5")
    thousands, decimals = sample[1:-5], sample[-2]
    return number.translate({ord(","): thousands, ord("."): decimals})


@cache
def _catalogue(name: str) -> "NullTranslations":
    from gettext import GNUTranslations
    from io import BytesIO

    import polib

    compiled = polib.pofile(os.path.join(LOCALES, f"{name}.po"), encoding="utf-8").to_binary()
    return GNUTranslations(BytesIO(compiled))
