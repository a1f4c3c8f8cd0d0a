"""A text file of any length, a stretch of whole lines at a time."""

import codecs
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from evshell.errors import Error, LimitError
from evshell.io.files import encoding_of

MOST_LINE = 1 << 24  # characters
_SAMPLE = 1 << 16


class TextFile:
    def __init__(self, raw: BinaryIO, name: str, encoding: str) -> None:
        self.name, self.encoding = name, encoding
        self._raw, self._size = raw, os.fstat(raw.fileno()).st_size
        self._text = io.TextIOWrapper(raw, encoding, newline="")
        self.rewind()

    def rewind(self) -> None:
        self._text.seek(0)
        if self._text.read(1) != "\ufeff":
            self._text.seek(0)

    @property
    def done(self) -> float:
        return self._raw.tell() / max(self._size, 1)

    def ended(self) -> bool:
        place = self._text.tell()
        more = self._text.read(1)
        self._text.seek(place)
        return not more

    def line(self, begun: int = 0) -> str:
        """The rest of a line, of which `begun` characters have been read."""
        line = self._text.readline(MOST_LINE - begun)
        if begun + len(line) == MOST_LINE:
            raise LimitError(f"{self.name} has a line past the limit of {MOST_LINE:,} characters")
        return self._checked(line)

    def stretch(self, characters: int) -> str:
        text = self._checked(self._text.read(characters))
        return text + self.line(len(text) - 1 - max(text.rfind("\n"), text.rfind("\r")))

    def _checked(self, text: str) -> str:
        if "\0" in text:
            raise UnicodeError
        return text


@contextmanager
def open_text(path: str, name: str, encoding: str | None) -> Iterator[TextFile]:
    with open(path, "rb") as raw:
        used = encoding or _encoding_of(raw)
        try:
            "".encode(used)
        except LookupError:
            raise Error(f"there is no text encoding called {encoding!r}") from None
        try:
            yield TextFile(raw, name, used)
        except UnicodeError:
            known = encoding or "one of UTF-8, UTF-16 and Windows-1252"
            raise Error(
                f"{name} is not text in {known} throughout; name its encoding with --encoding"
            ) from None


def _encoding_of(raw: BinaryIO) -> str:
    """Plain ASCII fits every encoding, so the first stretch that holds anything else decides."""
    while (sample := raw.read(_SAMPLE)) and sample.isascii():
        pass
    if not sample:
        return "utf_8"
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf_16"
    if sample.startswith(codecs.BOM_UTF8):
        return "utf_8_sig"
    return encoding_of(sample + raw.readline(MOST_LINE)) or "utf_8"
