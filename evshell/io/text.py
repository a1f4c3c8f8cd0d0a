"""A text file of any length, a stretch of whole lines at a time."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from evshell.errors import LimitError
from evshell.io.files import decoding, encoding_of

MOST_LINE = 1 << 24  # characters


@dataclass(frozen=True, slots=True)
class TextFile:
    path: str
    name: str  # as the user gave it
    encoding: str

    def stretches(self, characters: int) -> Iterator[tuple[str, float]]:
        """Each stretch, which ends with a line break, and the share of the file read so far.

        The share is 1 for the last stretch alone.
        """
        with decoding(self.name, self.encoding), open(self.path, encoding=self.encoding) as file:
            size = os.path.getsize(self.path)
            ahead = file.read(2).removeprefix("\ufeff")
            while ahead:
                text = ahead + file.read(characters) + file.readline(MOST_LINE)
                ahead = file.read(1)
                if len(text) - text.rfind("\n", 0, -1) > MOST_LINE:
                    limit = f"the limit of {MOST_LINE:,} characters"
                    raise LimitError(f"{self.name} has a line past {limit}")
                if "\0" in text:
                    raise UnicodeError
                done = os.lseek(file.fileno(), 0, os.SEEK_CUR) / (size + 1) if ahead else 1.0
                yield text.removesuffix("\n") + "\n", done


def encoding_of_file(path: str) -> str:
    """Plain ASCII fits every encoding, so the first stretch that holds anything else decides."""
    with open(path, "rb") as raw:
        while sample := raw.read(1 << 16):
            if not sample.isascii():
                sample += raw.readline(MOST_LINE)
                return encoding_of(sample + b"\n" * (len(sample) % 2))  # UTF-16 comes in pairs
    return "utf_8"
