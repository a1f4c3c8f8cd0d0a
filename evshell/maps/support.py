"""What each rule gives on its own, and all the support for and against one query."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from evshell.engine import BlockSolver, Cases, Options, as_set
from evshell.errors import Error, option
from evshell.language.model import Query, RuleBase, Source
from evshell.language.propositions import Proposition, mentioned, negate
from evshell.language.queries import column_name
from evshell.language.writing import write_proposition
from evshell.maps.grid import Values
from evshell.maps.products import Product


@dataclass(frozen=True)
class Support:
    """Belief in some propositions from a part of the rules, with a map for each."""

    products: list[Product]
    solver: BlockSolver

    def __call__(self, cases: Cases) -> Values:
        """Maps by cases. An answer to a concluded frame is left out, since it is not a rule."""
        concluded = {frame.name for p in self.solver.propositions for frame in mentioned(p)}
        choices = {name: own for name, own in cases.choices.items() if name not in concluded}
        figures = self.solver(Cases(cases.count, choices, cases.numbers))
        return np.where(figures.total_conflict | figures.invalid, np.nan, figures.belief)


def supports(kb: RuleBase, query: Query, options: Options) -> Iterator[Support]:
    """For a side: the belief in it, without the conclusions that deny it.

    For a rule: the belief in its conclusions, without the other rules on the same frames. The
    rules that lead to its premise stay.
    """
    exact = replace(options, exact=True)  # error.tif would not cover an estimate here

    def support(products: list[Product], sources: Iterable[Source], *about: Proposition) -> Support:
        fewer = replace(kb, sources=tuple(sources), priors={})
        return Support(products, BlockSolver(fewer, list(about), ["ds"], exact))

    if not as_set(query.proposition):
        raise Error(
            f"{option('--support', 'support=')} needs a query about one frame, not {query.text}"
        )
    for side, p in ("for", query.proposition), ("against", negate(query.proposition)):
        product = Product(f"{query.column}_{side}", side, query.text)
        agreeing = (_without_denials(source, p) for source in kb.sources)
        yield support([product], (source for source in agreeing if source.claims), p)
    frames = {s: {v for claim in s.claims for v in mentioned(claim.conclusion)} for s in kb.sources}
    for source in kb.sources:
        is_chained = any(variable.kind == "frame" for variable in mentioned(source.premise))
        others = [s for s in kb.sources if is_chained and frames[s].isdisjoint(frames[source])]
        conclusions = list(dict.fromkeys(claim.conclusion for claim in source.claims))
        products = [_of_rule(source, p, len(conclusions) > 1) for p in conclusions]
        yield support(products, [source, *others], *conclusions)


def _without_denials(source: Source, p: Proposition) -> Source:
    def denies(conclusion: Proposition) -> bool:
        own, wanted = as_set(conclusion), as_set(p)
        return bool(
            own and wanted and own.variable is wanted.variable and not own.holds & wanted.holds
        )

    return replace(source, claims=tuple(c for c in source.claims if not denies(c.conclusion)))


def _of_rule(source: Source, conclusion: Proposition, one_of_several: bool) -> Product:
    text, values = write_proposition(conclusion), as_set(conclusion)
    if values and values.holds.bit_count() == 1:  # `not f` reads better as `f is no`
        text = f"{values.variable.name} is {values.variable.named(values.holds)[0]}"
    name = f"rule {source.name} {text.replace(' is ', ' ') * one_of_several}"
    return Product(column_name(name.strip()), "rule", f"{text}, by {source.name}")
