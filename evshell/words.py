"""Names and users' text: comparing them, and putting them safely into a message."""

import unicodedata
from collections.abc import Iterable, Sequence
from heapq import nsmallest
from itertools import islice, pairwise

from evshell.translation import _, plural


def by_fold(names: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in names:
        found.setdefault(fold(name), []).append(name)
    return found


def fold(name: str) -> str:
    """A name without regard to letter case, or to how its accents are encoded."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFKD", name).casefold()


def printable(text: str) -> str:
    """Text that cannot steer a terminal: control and direction characters are spelled out."""
    if text.isprintable():
        return text
    return "".join(c if is_harmless(c) else ascii(c)[1:-1] for c in text)


def is_harmless(character: str) -> bool:
    # The joiners are part of Persian and Indic spelling.
    return character.isprintable() or character in "\u200c\u200d\u00a0\u3000"


def columns_of(text: str) -> int:
    """The width of printable text on a terminal."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return int(wcswidth(text))


def shown(text: str) -> str:
    """A user's text as it stands in a message."""
    return f"`{printable(text if len(text) <= 60 else text[:57] + '...')}`"


def listed(names: Iterable[str], most: int = 8) -> str:
    first = [shown(name) for name in islice(names, most + 1)]
    return ", ".join(first[:most]) + (", ..." if len(first) > most else "")


def in_words(names: Sequence[str], most: int = 5) -> str:
    """`a, b and c`, or the first few and a count of the others."""
    if len(names) > most:
        names = [
            *names[: most - 1],
            plural("{count} other one", "{count} others", len(names) - most + 1),
        ]
    *several, last = names
    return _("{several} and {last}", several=", ".join(several), last=last) if several else last


def suggest(name: str, candidates: Iterable[str]) -> str | None:
    """The candidate that `name` is most likely a misspelling of, if any is close."""
    from difflib import get_close_matches

    folded = {fold(candidate)[:80]: candidate for candidate in islice(candidates, 10_000)}
    wanted = fold(name)[:80]
    pairs = set(pairwise(f" {wanted} "))
    # difflib is slow on thousands of like names, so it gets those that share most letter pairs.
    near = nsmallest(50, folded, key=lambda other: len(pairs ^ set(pairwise(f" {other} "))))
    close = get_close_matches(wanted, near, n=1, cutoff=0.65)
    return folded[close[0]] if close else None


def did_you_mean(name: str, candidates: Iterable[str]) -> str | None:
    closest = suggest(name, candidates)
    return None if closest is None else f"did you mean {shown(closest)}?"


def percent_hint(figure: float) -> str | None:
    """For a figure that should lie from 0 to 1."""
    return f"write {figure / 100:g} for {figure:g}%" if 2 <= figure <= 100 else None
