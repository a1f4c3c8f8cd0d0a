"""An expert's rules with their constant masses fitted to labelled cases, and nothing else changed.

The fit raises the truth's share of the plausibility. Its gradient comes from the engine's own plan,
so chains and doubtful answers count as they do in a consultation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import Bounds, minimize

from evshell.engine import Cases, Floats, gradient, ground
from evshell.importers.drafting import figure
from evshell.language.expressions import Constant
from evshell.language.model import TOLERANCE, Claim, RuleBase, Source
from evshell.language.syntax import Syntax, parts
from evshell.language.variables import Variable
from evshell.learning.conditions import Truths
from evshell.learning.weights import LEAST_DOUBT

TRUST = 2.0  # the expert's masses count as much as this many cases
MOST_STEPS = 60


@dataclass(frozen=True, slots=True)
class Refit:
    text: str
    changed: list[str]  # the names of the sources
    kept: list[str]  # those that the cases say nothing about, or whose masses are not ours to set


def refit(
    kb: RuleBase,
    frame: Variable,
    cases: Cases,
    truths: Truths,
    priors: bool,
    progress: Callable[[float], None],
) -> Refit:
    main, text = next(iter(kb.texts.items()))
    free = [s for s in kb.sources if s.span and s.span.file == main and _stated(s)]
    opened = {source: _opened(source) for source in free}
    working = replace(kb, sources=tuple(opened.get(source, source) for source in kb.sources))
    fitted = _Fit(working, [*opened.values()], frame, cases, truths, priors).run(progress)
    assert kb.program is not None
    statements = (s for s in kb.program.statements if s.type == "source")
    edits = []
    for source, statement in zip(kb.sources, statements, strict=True):
        if source.name in fitted:
            edits += _edits(source, statement, fitted[source.name])
    pieces, done = [], 0
    for start, end, new, _ in edits:
        pieces += [text[done:start], new]
        done = end
    changed = list(dict.fromkeys(name for *_, name in edits))
    kept = [source.name for source in kb.sources if source.name not in fitted]
    return Refit("".join(pieces) + text[done:], changed, kept)


def _stated(source: Source) -> list[float]:
    """Its masses other than 0, if all are constant."""
    masses = [claim.mass.value for claim in source.claims if isinstance(claim.mass, Constant)]
    return [mass for mass in masses if mass] if len(masses) == len(source.claims) else []


def _is_table(masses: Sequence[float]) -> bool:
    """A row of a probability table stays one: it leaves nothing to ignorance."""
    return len(masses) > 1 and sum(masses) > 1 - TOLERANCE


def _opened(source: Source) -> Source:
    """With room for its masses to move: none is 0, and a certain claim has some doubt."""
    masses = _stated(source)
    scale = 1 if _is_table(masses) else min(1, (1 - LEAST_DOUBT) / sum(masses))
    claims = (claim for claim in source.claims if claim.mass != Constant(0))
    return replace(
        source,
        claims=tuple(
            Claim(claim.conclusion, Constant(mass * scale))
            for claim, mass in zip(claims, masses, strict=True)
        ),
    )


def _edits(source: Source, statement: Syntax, masses: Floats) -> list[tuple[int, int, str, str]]:
    """Each is a stretch of the text, what replaces it, and the source's name."""
    written = zip(source.claims, parts(parts(statement)[1])[::2], strict=True)
    claims = [syntax for claim, syntax in written if claim.mass != Constant(0)]
    old, edits = _stated(source), []
    for syntax, before, after in zip(claims, old, _rounded(masses, _is_table(old)), strict=True):
        last = parts(syntax)[-1].whole()
        if abs(after - before) > TOLERANCE and len(parts(syntax)) > 1:
            edits.append((last.start, last.end, figure(after), source.name))
        elif abs(after - before) > TOLERANCE:
            edits.append((last.end, last.end, f" @ {figure(after)}", source.name))
    return edits


def _rounded(masses: Floats, full: bool) -> list[float]:
    """To two decimals, or more where a mass would vanish. The largest absorbs the difference."""
    shares = masses if full else np.append(masses, max(1 - masses.sum(), LEAST_DOUBT / 10))
    rounded = np.array([round(s, 2) if s >= 0.01 else float(f"{s:.1g}") for s in shares.tolist()])
    rounded = np.maximum(rounded, 1e-6)
    rounded[rounded.argmax()] += 1 - rounded.sum()
    return list((rounded if rounded.min() > 0 else shares / shares.sum())[: len(masses)].tolist())


class _Fit:
    """Each source's shares, its ignorance last, are the softmax of free numbers."""

    def __init__(
        self,
        kb: RuleBase,
        free: list[Source],
        frame: Variable,
        cases: Cases,
        truths: Truths,
        priors: bool,
    ) -> None:
        evidence = ground(kb, cases)
        self.surprise = gradient(evidence, frame, "bayes" if priors else "ds")
        self.weights = self.surprise.weights[:, ~evidence.invalid]
        self.truths = truths[~evidence.invalid]
        self.index(free)

    def index(self, free: list[Source]) -> None:
        """A claim's weight goes with its mass in every case, and ignorance takes up the change."""
        self.slots: dict[str, slice] = {}
        stated: list[float] = []
        owners, claims, rows, rests = (list[int]() for _ in range(4))
        for source in free:
            masses, own = _stated(source), self.surprise.rows.get(source.name)
            if not own or not self.weights[own[0]].any():
                continue
            self.slots[source.name] = slice(len(stated), len(stated) + len(masses))
            claims += range(len(stated), len(stated) + len(masses))
            rows += own[: len(masses)]
            # A full table's changes cancel out, so any of its rows may take them up.
            rests += [own[-1]] * len(masses)
            shares = masses if _is_table(masses) else [*masses, 1 - sum(masses)]
            stated += shares
            owners += [len(self.slots) - 1] * len(shares)
        self.stated = np.array(stated)
        self.owners, self.claims, self.rows, self.rests = (
            np.array(each, np.intp) for each in (owners, claims, rows, rests)
        )

    def run(self, progress: Callable[[float], None]) -> dict[str, Floats]:
        if not self.slots:
            return {}
        steps = iter(range(1, MOST_STEPS + 2))
        start = np.log(self.stated)
        found = minimize(
            self.loss,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(np.minimum(start, np.log(LEAST_DOUBT)), 0),
            options={"maxiter": MOST_STEPS, "ftol": 1e-5},
            callback=lambda _: progress(next(steps) / MOST_STEPS),
        )
        shares = self.shares(found.x)
        return {name: shares[slot] for name, slot in self.slots.items()}

    def shares(self, point: Floats) -> Floats:
        shares: Floats = np.exp(point) / np.bincount(self.owners, np.exp(point))[self.owners]
        return shares

    def loss(self, point: Floats) -> tuple[float, Floats]:
        shares = self.shares(point)
        growth = (shares / self.stated)[self.claims, None]
        total = -TRUST * float(self.stated @ np.log(shares))
        by_share = -TRUST * self.stated / shares
        step = self.surprise.cases_at_once
        for first in range(0, len(self.truths), step):
            block = slice(first, first + step)
            weights = self.weights[:, block].copy()
            before = weights[self.rows]
            weights[self.rows] = before * growth
            change = before * (growth - 1)
            firsts = np.flatnonzero(np.diff(self.rests, prepend=-1))  # of each source's claims
            weights[self.rests[firsts]] -= np.add.reduceat(change, firsts)
            surprise, by_weight = self.surprise(np.maximum(weights, 0), self.truths[block])
            total += surprise
            moved = (by_weight[self.rows] - by_weight[self.rests]) * before
            by_share[self.claims] += moved.sum(1) / self.stated[self.claims]
        mean = np.bincount(self.owners, shares * by_share)[self.owners]
        return total, shares * (by_share - mean)
