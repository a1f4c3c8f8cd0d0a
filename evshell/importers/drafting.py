"""A rule file that evshell has written, and the layout that importing and learning share."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evshell.language.writing import quote, quote_text, quote_value, write_number
from evshell.words import printable

WIDTH = 100


@dataclass(frozen=True, slots=True)
class Written:
    text: str
    remarks: tuple[str, ...] = ()  # what its owner should know: gaps, guesses and things left out


def document(*sections: Iterable[str]) -> str:
    """Sections of statements, with a blank line between them."""
    return "\n\n".join(filter(None, ("\n".join(section) for section in sections))) + "\n"


def comment(text: str) -> list[str]:
    return [f"# {line}" for line in textwrap.wrap(printable(text), WIDTH - 2)]


def figure(number: float) -> str:
    """Without the noise that subtraction leaves: 0.9 - 0.6 is 0.3."""
    return write_number(float(f"{number:.12g}"))


def flowed(
    opening: str, items: Sequence[str], closing: str = "", indent: str = "  ", width: int = WIDTH
) -> str:
    """Items between commas, on as many lines as they need."""
    lines = [opening]
    for i, item in enumerate(items):
        text = item + ("," if i < len(items) - 1 else closing)
        if len(lines[-1]) + len(text) >= width:
            lines[-1] = lines[-1].rstrip()
            lines.append(indent + text)
        else:
            lines[-1] += (" " if i else "") + text
    return "\n".join(lines)


def declaration(
    kind: str, name: str, values: Sequence[str] = (), labels: Sequence[str] = (), ask: str = ""
) -> str:
    """With no values, a frame or input is yes or no."""
    opening, question = f"{kind} {quote(name)}", f" ask {quote_text(ask)}" if ask else ""
    items = [
        quote_value(value) + (f": {quote_text(label)}" if label != value else "")
        for value, label in zip(values, labels or values, strict=True)
    ]
    return flowed(f"{opening} = {{", items, "}" + question) if items else opening + question


def among(name: str, values: Sequence[str], negated: bool = False) -> str:
    if len(values) == 1:
        return f"{quote(name)} is {'not ' * negated}{quote_value(values[0])}"
    opening = f"{quote(name)} {'not ' * negated}in {{"
    return flowed(opening, list(map(quote_value, values)), "}", " " * 9, WIDTH - 14)


def nested(weights: Sequence[float]) -> list[tuple[list[int], float]]:
    """Ever wider sets with masses, so that the masses of the sets that hold i sum to its weight."""
    levels = sorted({weight for weight in weights if weight > 0}, reverse=True)
    return [
        ([i for i, weight in enumerate(weights) if weight >= level], level - below)
        for level, below in zip(levels, [*levels[1:], 0.0], strict=False)
    ]


def rule(name: str, premise: str, claims: Sequence[tuple[str, float]], remarks: str = "") -> str:
    """On one line if it fits, or else with a line for each claim."""
    head = (f"rule {quote(name)}: " if name else "") + f"if {premise}"
    texts = [claim if mass == 1 else f"{claim} @ {figure(mass)}" for claim, mass in claims]
    line = f"{head} then {', '.join(texts)} {remarks}".rstrip()
    if len(line) <= WIDTH:
        return line
    return f"{head}\n  then " + ",\n       ".join(texts) + (f"\n  {remarks}" if remarks else "")
