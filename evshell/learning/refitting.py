"""An expert's rules with their constant masses fitted to labelled cases, and nothing else changed.

The fit raises the truth's share of the plausibility. Its slopes come from the engine's own plan,
so chains and doubtful answers count as they do in a consultation.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.optimize import Bounds, minimize

from evshell.engine import modes
from evshell.engine.arithmetic.arrays import Array, Floats, scatter
from evshell.engine.arithmetic.tape import Tape
from evshell.engine.arithmetic.wide import ratios
from evshell.engine.cases import Cases
from evshell.engine.evaluation import weights_of, without_underflow
from evshell.engine.grounding import ground
from evshell.engine.options import Options
from evshell.engine.pieces import even_odds
from evshell.engine.routes.planner import MOST_WORK, choose
from evshell.engine.routes.route import Job
from evshell.engine.solver import coarsened, parts_of
from evshell.engine.targets import asks_of, target
from evshell.importers.drafting import figure
from evshell.language.expressions import Constant
from evshell.language.model import TOLERANCE, Claim, RuleBase, Source
from evshell.language.propositions import Is
from evshell.language.syntax import Syntax, parts
from evshell.language.variables import Variable
from evshell.learning.conditions import Truths
from evshell.learning.weights import LEAST_DOUBT

TRUST = 2.0  # the expert's masses count as much as this many cases
MOST_STEPS = 60
_HELD_AT_ONCE = 1 << 22  # numbers on the tape
_LEAST = 1e-12  # the share of a truth that certain rules exclude, which no fit can mend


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
        grounding = ground(kb, cases)
        # Even odds make each Pl a share of their sum, and the plan far cheaper.
        pieces = [*grounding.pieces, *(modes.priors(kb) if priors else ()), even_odds(frame)]
        values = [Is(frame, 1 << i) for i in range(len(frame.values))]
        asked = next(p for p in parts_of(pieces, asks_of([*map(target, values)])) if p.asks)
        part, where = coarsened(asked)
        self.plan = choose(part, Job(cases.count, Options(exact=True), MOST_WORK / 1e3, True)).plan
        weights = weights_of(part.pieces, cases.count)
        answers = np.array([1 + where[value][1] for value in values])[truths]
        valid = np.ones(cases.count, bool)
        for invalid in grounding.invalid.values():
            valid &= np.logical_not(invalid)
        self.weights, self.answers = weights[:, valid], answers[valid]
        places = zip(part.pieces, part.starts, strict=False)
        self.index({each.name: (start, len(each.outcomes)) for each, start in places}, free)

    def index(self, places: dict[str, tuple[int, int]], free: list[Source]) -> None:
        """A claim's weight goes with its mass in every case, and ignorance takes up the change."""
        self.slots: dict[str, slice] = {}
        stated: list[float] = []
        owners, claims, rows, rests = (list[int]() for _ in range(4))
        for source in free:
            masses, (start, outcomes) = _stated(source), places.get(source.name, (0, 0))
            if not outcomes or not self.weights[start].any():
                continue
            self.slots[source.name] = slice(len(stated), len(stated) + len(masses))
            claims += range(len(stated), len(stated) + len(masses))
            rows += range(start, start + len(masses))
            # A full table's changes cancel out, so any of its rows may take them up.
            rests += [start + outcomes - 1] * len(masses)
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
        total, slopes = -TRUST * float(self.stated @ np.log(shares)), -TRUST * self.stated / shares
        step = max(16, _HELD_AT_ONCE // max(self.plan.work, self.plan.width))
        for first in range(0, len(self.answers), step):
            weights = self.weights[:, first : first + step].copy()
            before = weights[self.rows]
            weights[self.rows] = before * growth
            weights -= scatter(before * (growth - 1), self.rests, len(weights))
            of_block = partial(self.surprise, self.answers[first : first + step])
            surprise, by_weight = without_underflow(of_block, np.maximum(weights, 0))
            total += surprise
            moved = (by_weight[self.rows] - by_weight[self.rests]) * before
            slopes[self.claims] += moved.sum(1) / self.stated[self.claims]
        return total, shares * (slopes - np.bincount(self.owners, shares * slopes)[self.owners])

    def surprise(self, answers: Truths, weights: Array) -> tuple[float, Floats]:
        """Minus the log of the truth's share in a block of cases, and its slope in each weight."""
        tape = Tape()
        traced = tape.record(weights)
        result = self.plan.evaluate(traced)
        cases, surviving = np.arange(len(answers)), result.value[0]
        share = ratios(result.value, surviving)[answers, cases]
        possible = share > 0  # and not NaN, as in total conflict
        share = np.where(possible, share, 0) + _LEAST
        seed = np.zeros(result.shape)
        seed[0], seed[answers, cases] = possible * (1 - _LEAST / share), possible / -share
        (slopes,) = tape.slopes(result, seed, [traced])
        return -float(np.log(share).sum()), np.nan_to_num(ratios(slopes, surviving))
