"""An expert's rules with their constants fitted to labelled cases, and the base rates added.

The fit raises the truth's share of the plausibility. Its gradient comes from the engine's own plan,
so chains and doubtful answers count as they do in a consultation.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from evshell.engine import Cases, Floats, gradient, ground
from evshell.importers.drafting import document
from evshell.language.expressions import Constant
from evshell.language.model import Claim, RuleBase, Source
from evshell.language.propositions import TRUE, Is
from evshell.language.syntax import parts
from evshell.language.variables import Variable
from evshell.learning.constants import Constants, Edit, constants_of, reads_columns
from evshell.learning.descent import minimise
from evshell.learning.rules import BASE_RATES, RuleWriter
from evshell.learning.weights import Truths, base_rates

TRUST = 2.0  # the expert's masses count as much as this many cases
MOST_STEPS = 100
EVEN = 1.1  # base rates within this ratio are not worth a rule


@dataclass(frozen=True, slots=True)
class Refit:
    text: str
    changed: list[str]  # the names of the sources
    kept: list[str]  # those that the cases say nothing about, or whose masses are not ours to set
    has_new_base: bool


def refit(
    kb: RuleBase,
    frame: Variable,
    cases: Cases,
    truths: Truths,
    priors: bool,
    progress: Callable[[float], None],
) -> Refit:
    """`kb` is one file, with no includes."""
    assert kb.program is not None
    (text,), own = kb.texts.values(), kb.program.statements
    statements = {s.whole().span: s for s in own if s.type == "source"}
    working, free = {source: source for source in kb.sources}, list[Constants]()
    for source in kb.stated:
        if source.span in statements and source.ratio is None:
            working[source], found = constants_of(source, statements[source.span], cases)
            free += found
    sources = list(working.values())

    # Priors, and a classifier's probabilities, hold the base rates already.
    has_base = any(source.name == BASE_RATES for source in sources)
    has_base |= bool(kb.priors) or any(map(reads_columns, statements.values()))
    if not has_base:
        source, base = _base_source(frame, truths)
        sources.append(source)
        free.append(base)
    fit = _Fit(replace(kb, sources=tuple(sources)), free, frame, cases, truths, priors)
    fitted = fit.run(progress)

    added: list[str] = []
    if not has_base:
        shares = fitted.pop(base)
        plausibility = shares[:-1] + shares[-1]
        if plausibility.max() > EVEN * plausibility.min():
            remark = " The masses are for a case in which no other rule fires."
            writer = RuleWriter(frame, cases, truths)
            added = writer.base_rule(plausibility / plausibility.sum(), remark)
    by_source = [(each.source, each.edits(shares)) for each, shares in fitted.items()]
    edits = [edit for _, found in by_source for edit in found]
    if fitted and not kb.priors and not frame.calibrated:
        ends = (
            s.whole().end for s in own if s.type == "variable" and parts(s)[1].span == frame.span
        )
        edits += [Edit(end, end, " calibrated") for end in ends]
    text = _edited(text, edits)
    names = {each.source for each in fitted}
    return Refit(
        document([text.rstrip()], added) if added else text,
        changed=list(dict.fromkeys(name for name, found in by_source if found)),
        kept=[source.name for source in kb.stated if source.name not in names],
        has_new_base=bool(added),
    )


def _base_source(frame: Variable, truths: Truths) -> tuple[Source, Constants]:
    """A mass on each value, to start with in proportion to its cases."""
    shares = base_rates(truths, len(frame.values))
    ignorance = float(shares.min()) / 2
    masses = (shares * (1 - ignorance)).tolist()
    claims = tuple(Claim(Is(frame, 1 << i), Constant(mass)) for i, mass in enumerate(masses))
    constants = Constants(BASE_RATES, [*masses, ignorance], [[i] for i in range(len(masses))], 1e-6)
    return Source(BASE_RATES, TRUE, claims, Constant(1.0)), constants


def _edited(text: str, edits: list[Edit]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(edits):
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


class _Fit:
    """Each set of constants, with what it leaves of 1, is the softmax of free numbers."""

    def __init__(
        self,
        kb: RuleBase,
        free: list[Constants],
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

    def index(self, free: list[Constants]) -> None:
        """A claim's weight goes with its constant in every case; ignorance takes up the change."""
        self.slots: dict[Constants, slice] = {}
        stated, least = list[float](), list[float]()
        owners, scaled_by, rows, rests = (list[int]() for _ in range(4))
        for constants in free:
            own = self.surprise.rows.get(constants.source, range(0))
            pairs = [(i, claim) for i, claims in enumerate(constants.claims) for claim in claims]
            if len(own) <= pairs[-1][1] or not self.weights[[own[c] for _, c in pairs]].any():
                continue
            self.slots[constants] = slice(len(stated), len(stated) + len(constants.shares))
            scaled_by += [len(stated) + i for i, _ in pairs]
            rows += [own[claim] for _, claim in pairs]
            # A full table's changes cancel out, so any of its rows may take them up.
            rests += [own[-1]] * len(pairs)
            stated += constants.shares
            least += [constants.least] * len(constants.shares)
            owners += [len(self.slots) - 1] * len(constants.shares)
        self.stated, self.least = np.array(stated), np.array(least)
        self.owners, self.scaled_by, self.rows, self.rests = (
            np.array(each, np.intp) for each in (owners, scaled_by, rows, rests)
        )

    def run(self, progress: Callable[[float], None]) -> dict[Constants, Floats]:
        if not self.slots:
            return {}
        calls = count(1)

        def loss(point: Floats) -> tuple[float, Floats]:
            progress(min(next(calls) / MOST_STEPS, 1))
            return self.loss(point)

        start = np.log(self.stated)
        lowest = np.minimum(start, np.log(self.least))
        shares = self.shares(minimise(loss, start, lowest, 0.0, MOST_STEPS, 1e-5))
        return {constants: shares[slot] for constants, slot in self.slots.items()}

    def shares(self, point: Floats) -> Floats:
        shares: Floats = np.exp(point) / np.bincount(self.owners, np.exp(point))[self.owners]
        return shares

    def loss(self, point: Floats) -> tuple[float, Floats]:
        shares = self.shares(point)
        growth = (shares / self.stated)[self.scaled_by, None]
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
            moved = ((by_weight[self.rows] - by_weight[self.rests]) * before).sum(axis=1)
            by_share += np.bincount(self.scaled_by, moved, len(shares)) / self.stated
        mean = np.bincount(self.owners, shares * by_share)[self.owners]
        return total, shares * (by_share - mean)
