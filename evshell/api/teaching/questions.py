"""A figure that an exercise asks for, with the slips that students make on the way to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class ExerciseQuestion:
    text: str
    value: float
    working: str  # the arithmetic, without its result
    slips: dict[str, float]  # each slip in words, with the figure that it leads to
    odds: bool = False  # a ratio, which may exceed 1


def sample(random: Random, among: Sequence[T], count: int) -> list[T]:
    """In their own order. Only `random()` is promised to stay the same across Python versions."""
    places = sorted(range(len(among)), key=lambda _: random.random())[:count]
    return [among[place] for place in sorted(places)]


def one_of(random: Random, among: Sequence[T]) -> T:
    return among[int(random.random() * len(among))]


def tells_slips_apart(questions: Sequence[ExerciseQuestion]) -> bool:
    """Whether no slip could pass for the right answer."""
    return all(abs(slip - q.value) > 0.02 for q in questions for slip in q.slips.values())
