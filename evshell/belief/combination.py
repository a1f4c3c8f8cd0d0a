"""Pooling evidence: by a rule of combination, or by the generalised Bayesian theorem."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from evshell.belief.checks import by_hypothesis, checked_frame, fraction, number
from evshell.belief.focal import (
    MOST_DENSE,
    MOST_PRODUCTS,
    Focal,
    WorkLimit,
    either,
    mixture,
    normalised,
)
from evshell.belief.frame import Frame, Subset
from evshell.belief.mass import Mass, same_frame, unchecked
from evshell.belief.pool import Pool
from evshell.belief.rules import RULES, WEIGHING, Rule, conjunctive
from evshell.errors import Error, LimitError

__all__ = ["RULES", "Rule", "combine", "generalised_bayes"]


def combine(
    masses: Iterable[Mass],
    rule: Rule = "dempster",
    *,
    weights: Iterable[float] | None = None,
    open_world: bool = False,
    limit: float = MOST_PRODUCTS,
) -> Mass:
    """Pool mass functions on one frame, all at once: their order never matters.

    `weights` give each source's importance to `murphy` or `er`; only their proportions count.
    With `open_world`, the rules that normalise leave the conflict on the empty set instead.
    Work of more than `limit` products of masses raises LimitError.
    """
    check_rule(rule)
    sources = list(masses) if isinstance(masses, Iterable) else []
    if not sources or not all(isinstance(source, Mass) for source in sources):
        raise Error("combine takes a list of one or more Mass objects")
    if not isinstance(limit, int | float) or not limit > 0:
        raise Error(f"the limit is a number of products above 0, not {limit!r}")
    frame = same_frame(*sources)
    given = None if weights is None else _checked_weights(weights, rule, len(sources))
    focals = [source._focal for source in sources]
    pool = Pool(focals, len(frame), WorkLimit(limit), open_world, given)
    return unchecked(frame, RULES[rule](pool))


def check_rule(rule: object) -> None:
    if not isinstance(rule, str) or rule not in RULES:
        raise Error(f"no rule of combination is called {rule!r}; choose from {', '.join(RULES)}")


def _checked_weights(weights: Iterable[float], rule: str, count: int) -> list[float]:
    if rule not in WEIGHING:
        raise Error(f"`{rule}` takes no weights, as {' and '.join(WEIGHING)} do; use `discount`")
    given = [number(each, "a weight") for each in weights] if isinstance(weights, Iterable) else []
    if len(given) != count:
        raise Error(f"give one weight for each of the {count} sources, not {len(given)}")
    if min(given) < 0 or not any(given):
        raise Error("no weight can be negative, and one must be above 0")
    return given


def generalised_bayes(
    frame: Frame,
    likelihoods: Mapping[Hashable, Any],
    observed: Subset | Mass = None,
    *,
    open_world: bool = False,
) -> Mass:
    """Smets's belief in causes, from how plausible each makes what was observed.

    Give each hypothesis that plausibility, or else a Mass over observations; then `observed` is a
    set of observations, or a Mass over them.
    """
    given, budget = by_hypothesis(checked_frame(frame), likelihoods, "likelihood"), WorkLimit()

    def posterior(plausibilities: Iterable[float]) -> Focal:
        whole = frame.everything
        against = [either(whole, pl, whole & ~(1 << i)) for i, pl in enumerate(plausibilities)]
        if (doubted := sum(len(each) > 1 for each in against)) > MOST_DENSE:
            raise LimitError(
                f"{doubted:,} likelihoods between 0 and 1 make 2^{doubted} focal sets; "
                f"the most is 2^{MOST_DENSE}"
            )
        return conjunctive(Pool(against, len(frame), budget))

    if all(isinstance(each, Mass) for each in given):
        signs = same_frame(*given)
        if observed is None and None not in signs:
            raise Error("with a Mass for each hypothesis, say what was `observed`")
        seen = observed if isinstance(observed, Mass) else Mass(signs).condition(observed)
        same_frame(given[0], seen)
        focal = mixture(
            (share, posterior(each.pl(list(signs.named(mask))) for each in given))
            for mask, share in seen._focal.items()
        )
    elif observed is not None:
        raise Error("`observed` needs a Mass over observations for each hypothesis")
    else:
        pairs = zip(frame, given, strict=True)
        focal = posterior(fraction(pl, f"the likelihood of {name!r}") for name, pl in pairs)
    return unchecked(frame, focal if open_world else normalised(focal))
