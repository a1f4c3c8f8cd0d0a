"""Combination problems, drawn from a seed. The same seed and shape always give the same one."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from evshell.api.teaching.questions import sample
from evshell.belief.combination import combine
from evshell.belief.frame import Frame
from evshell.belief.mass import Mass
from evshell.errors import Error, option

Claims = tuple[tuple[tuple[str, ...], int], ...]  # sets of values, each with its mass in tenths

ConflictLevel = Literal["none", "low", "high"]
CONFLICTS = {"none": (0.0, 0.0), "low": (0.05, 0.45), "high": (0.5, 0.9)}
_DRAWS = 5_000
_ROUND_DRAWS = 150  # draws that hold out for a round conflict, which makes the division easy


@dataclass(frozen=True, slots=True)
class Setting:
    title: str
    story: str
    frame: str
    values: tuple[str, ...]
    sources: tuple[str, ...]


def _setting(title: str, story: str, frame: str, values: str, sources: str) -> Setting:
    return Setting(title, story, frame, tuple(values.split()), tuple(sources.split()))


# Changing this list, or how it is drawn from, changes the problems that teachers have set.
_SETTINGS = (
    _setting("The patient", "A patient has one illness.", "illness",
             "flu cold pneumonia asthma bronchitis allergy", "history examination swab scan"),
    _setting("The stolen painting", "A thief, working alone, has taken a painting.", "thief",
             "butler cook gardener nephew driver maid", "witness footprint camera letter"),
    _setting("The silent engine", "A car has one fault, and will not start.", "fault",
             "battery starter fuel plugs wiring sensor", "driver mechanic meter scanner"),
    _setting("The echo", "Something has appeared on an airport's screens.", "target",
             "airliner glider drone balloon helicopter birds", "radar infrared radio lookout"),
    _setting("The far field", "One crop grows in a distant field.", "crop",
             "wheat barley maize beans potatoes clover", "satellite drone records neighbour"),
    _setting("The shard", "A piece of pottery has been dug up.", "origin",
             "Athens Corinth Crete Cyprus Rhodes Sicily", "clay glaze pattern shape"),
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class ProblemSize:
    values: int = 3
    sources: int = 2
    sets: int = 2  # of each source, besides the whole frame
    conflict: ConflictLevel = "low"


@dataclass(frozen=True, slots=True)
class Problem:
    seed: int
    setting: Setting
    values: tuple[str, ...]
    sources: dict[str, Claims]
    pair: tuple[str, ...]  # a set to find the interval of; empty on a frame of two

    @property
    def title(self) -> str:
        return self.setting.title

    def claim(self, values: Sequence[str]) -> str:
        test = f"is {values[0]}" if len(values) == 1 else f"in {{{', '.join(values)}}}"
        return f"{self.setting.frame} {test}"

    @property
    def rules(self) -> str:
        """As a knowledge base."""
        lines = [
            f'title "{self.setting.title} (seed {self.seed})"',
            f"frame {self.setting.frame} = {{{', '.join(self.values)}}}",
        ]
        for name, claims in self.sources.items():
            written = (f"{self.claim(values)} @ {tenths / 10}" for values, tenths in claims)
            lines.append(f"evidence {name}: {', '.join(written)}")
        return "\n".join(lines)


def draw_problem(seed: int, shape: ProblemSize) -> Problem:
    random = Random(seed)
    [setting] = sample(random, _SETTINGS, 1)
    values = tuple(sample(random, setting.values, shape.values))
    names = sample(random, setting.sources, shape.sources)
    subsets = [
        tuple(value for place, value in enumerate(values) if mask >> place & 1)
        for mask in range(1, 2 ** len(values) - 1)
    ]
    pairs: list[tuple[str, ...]] = [subset for subset in subsets if len(subset) == 2]
    [pair] = sample(random, pairs or [()], 1)
    if shape.conflict == "none":
        [common] = sample(random, values, 1)
        subsets = [subset for subset in subsets if common in subset]
    elif shape.conflict == "high":  # large sets nearly always meet
        subsets = [subset for subset in subsets if len(subset) <= 2]
    sources = _sources(random, Frame(values), subsets, shape)
    return Problem(seed, setting, values, dict(zip(names, sources, strict=True)), pair)


def _sources(
    random: Random, frame: Frame, subsets: list[tuple[str, ...]], shape: ProblemSize
) -> list[Claims]:
    low, high = CONFLICTS[shape.conflict]
    fitting: list[Claims] = []
    for draw in range(_DRAWS if len(subsets) >= shape.sets else 0):
        sources = [_claims(random, subsets, shape.sets) for _ in range(shape.sources)]
        sets = {values for claims in sources for values, _ in claims}
        if len(sets) == shape.sets < len(subsets):  # sources that all say the same are dull
            continue
        masses = [Mass(frame, {values: n / 10 for values, n in claims}) for claims in sources]
        conflict = round(combine(masses, "conjunctive").conflict, 9)
        if low <= conflict <= high:
            fitting = fitting or sources
            if round(conflict * 20, 6).is_integer():
                return sources
        if fitting and draw >= _ROUND_DRAWS:
            return fitting
    asked = option(
        f"`--sets {shape.sets}` with `--conflict {shape.conflict}`",
        f"sets={shape.sets} with conflict={shape.conflict!r}",
    )
    advice = option("more --values or fewer --sets", "more values or fewer sets")
    raise Error(f"a frame of {shape.values} values has too few sets for {asked}; ask for {advice}")


def _claims(random: Random, subsets: list[tuple[str, ...]], count: int) -> Claims:
    """Cuts the unit at some tenths. The last piece, never empty, is left to the whole frame."""
    cuts = sample(random, range(1, 10), count)
    tenths = (cut - before for before, cut in zip([0, *cuts], cuts, strict=False))
    return tuple(zip(sample(random, subsets, count), tenths, strict=True))
