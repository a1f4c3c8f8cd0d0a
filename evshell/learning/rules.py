"""Fitted weights as the text of rules, each with the counts behind it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from evshell.engine import Cases, Flags, Floats
from evshell.importers import drafting
from evshell.language.variables import Variable
from evshell.language.writing import quote, quote_text, write_number
from evshell.learning.conditions import Among, Condition, Ramp, one_of
from evshell.learning.intervals import base_masses, masses_for
from evshell.learning.weights import Truths

BASE_RATES = "base_rates"
MOST_EXPONENT = 20.0  # past it, a mass could not be told from 1


@dataclass(slots=True)
class RuleWriter:
    frame: Variable
    cases: Cases
    truths: Truths
    names: set[str] = field(default_factory=lambda: {BASE_RATES})

    def base_rule(self, shares: Floats, remark: str = "") -> list[str]:
        """Nothing, if two values are equally common."""
        masses = base_masses(shares)
        claims = [f"{text} @ {drafting.figure(mass)}" for text, mass in self._claims(masses)]
        if not claims:
            return []
        counts = np.bincount(self.truths, minlength=len(masses))
        told = [f"{_were(counts[i])} {self._value(i)}" for i in _ranked(list(shares))]
        because = _because(f"Of all {len(self.truths):,} cases, {', '.join(told)}.{remark}")
        return [drafting.flowed(f"evidence {BASE_RATES}: ", claims) + f"\n  {because}"]

    def rules(self, conditions: Sequence[Condition], weights: Floats) -> list[str]:
        """Those on one input. `weights` are hypotheses by its conditions."""
        if ramps := [condition for condition in conditions if isinstance(condition, Ramp)]:
            return list(self._on_number(ramps, weights))
        found: dict[object, tuple[Among, list[float]]] = {}
        for condition, own in zip(conditions, weights.T, strict=True):
            assert isinstance(condition, Among)
            masses = masses_for(np.exp(own - own.min()))
            # Values that say the same share a rule.
            key = tuple(masses) if condition.by_value else condition
            if key in found:
                condition = one_of(condition.variable, condition.mask | found[key][0].mask)
            if any(masses):
                found[key] = condition, masses
        return [self._on_values(*each) for each in found.values()]

    def _on_values(self, condition: Among, masses: list[float]) -> str:
        because = self._reason(condition.degrees(self.cases) > 0, "such cases", _ranked(masses))
        name = self._name(f"{condition.variable.name} {condition.words}")
        return drafting.rule(name, condition.text, self._claims(masses), because)

    def _on_number(self, ramps: list[Ramp], weights: Floats) -> Iterator[str]:
        """A rule for each hypothesis and direction. Its mass is 1 - exp(-weight of evidence)."""
        for rising in (True, False):
            for hypothesis, own in enumerate(weights.round(2).tolist()):
                pairs = zip(ramps, own, strict=True)
                terms = {r: weight for r, weight in pairs if weight and (r.zero < r.one) == rising}
                if terms:
                    yield self._ramped(terms, hypothesis, rising)

    def _ramped(self, terms: dict[Ramp, float], hypothesis: int, rising: bool) -> str:
        number, sign = next(iter(terms)).variable, 1 if rising else -1
        ramps = sorted(terms, key=lambda ramp: (sign * ramp.zero, sign * ramp.one))
        scale = min(1.0, MOST_EXPONENT / sum(terms.values()))
        exponent = [f"{write_number(round(terms[r] * scale, 2))} * {r.text}" for r in ramps]
        opening = f"  then {self._is(hypothesis)} @ 1 - exp(-"
        mass = opening + " - ".join(exponent) + ")"
        if len(mass) > drafting.WIDTH:
            mass = opening + ("\n" + " " * (len(opening) - 2) + "- ").join(exponent) + ")"

        # The counts are of the cases in which it has at least half its full weight.
        height = np.sum([terms[ramp] * ramp.degrees(self.cases) for ramp in ramps], axis=0)
        strong = height >= height.max() / 2
        figures = sign * self.cases.number(number.name)
        least = figures[strong].min()
        edge = sign * _roundest(figures[figures < least].max(initial=least - abs(least) - 1), least)
        where = f"cases at {write_number(edge + 0.0)} or {'more' if rising else 'less'}"
        name = self._name(f"{'high' if rising else 'low'} {number.name} {self._value(hypothesis)}")
        premise = f"{quote(number.name)} {'>' if rising else '<'} {write_number(ramps[0].zero)}"
        reason = self._reason(strong, where, [hypothesis])
        return f"rule {quote(name)}: if {premise}\n{mass}\n  {reason}"

    def _reason(self, rows: Flags, where: str, claimed: list[int]) -> str:
        size = len(self.frame.values)
        seen = np.bincount(self.truths[rows], minlength=size)
        shares = np.bincount(self.truths, minlength=size) / len(self.truths)
        told = [
            f"{_were(seen[i])} {self._value(i)} (base rate {_percent(shares[i])})" for i in claimed
        ]
        text = f"Of {seen.sum():,} {where}, {', '.join(told)}."
        if all(seen[i] <= shares[i] * seen.sum() for i in claimed):
            text += " It only offsets other rules."
        return _because(text)

    def _claims(self, masses: list[float]) -> list[tuple[str, float]]:
        return [(self._is(i), masses[i]) for i in _ranked(masses)]

    def _value(self, hypothesis: int) -> str:
        return self.frame.values[hypothesis]

    def _is(self, hypothesis: int) -> str:
        return drafting.among(self.frame.name, [self._value(hypothesis)])

    def _name(self, words: str) -> str:
        stem = "_".join(re.findall(r"\w+", re.sub(r"(?<= )-(?=\d)", "minus ", words))) or "sign"
        name = next(n for i in count(1) if (n := stem + f"_{i}" * (i > 1)) not in self.names)
        self.names.add(name)
        return name


def _ranked(masses: list[float]) -> list[int]:
    return sorted(np.flatnonzero(masses).tolist(), key=lambda i: -masses[i])


def _roundest(low: float, high: float) -> float:
    """A number above `low` and at most `high`, with few digits."""
    rounded = (
        float(f"{x:.{digits}g}") for digits in range(1, 17) for x in (high, low / 2 + high / 2)
    )
    return next((cut for cut in rounded if low < cut <= high), high)


def _were(count: int) -> str:
    return "1 was" if count == 1 else f"{count:,} were"


def _percent(share: float) -> str:
    return (
        f"{100 * share:.2g}%" if share < 0.1 else f"{share:.0%}" if share < 0.99 else f"{share:.1%}"
    )


def _because(text: str) -> str:
    """Long text runs over lines, which the language reads as spaces."""
    pieces = quote_text(text if len(text) < 2500 else f"{text[:2500]}...").split(", ")
    return drafting.flowed("because ", pieces, indent=" " * 4, width=drafting.WIDTH - 4)
