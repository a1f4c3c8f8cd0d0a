"""Three classifiers on four classes, fused over 100,000 rows by each rule of combination."""

import numpy as np

from benchmarks.measuring import Measurement, best_of, per_case
from benchmarks.peers import _on_best_threads
from benchmarks.rows import SEED, Row

CLASSES, RELIABILITIES = ("a", "b", "c", "d"), (0.9, 0.8, 0.7)
CASES, COMPARED = 100_000, 200
RULES = (
    *("dempster", "conjunctive", "disjunctive", "yager", "dubois_prade"),
    *("pcr5", "pcr6", "murphy", "deng", "er", "cautious"),
)
# Its dubois_prade and pcr5 take two sources at a time, which is another result for three.
TORCHBELIEF_RULES = (
    "dempster",
    "conjunctive",
    "disjunctive",
    "yager",
    "pcr6",
    "murphy",
    "cautious",
)


def _chances(seed: int) -> np.ndarray:
    """Sources by cases by classes."""
    return np.random.default_rng(seed).dirichlet(np.ones(len(CLASSES)), (len(RELIABILITIES), CASES))


def table(rule: str, seed: int) -> Measurement:
    import evshell

    lines = [f'evidence c from "s{i}_*" reliability {r}' for i, r in enumerate(RELIABILITIES)]
    kb = evshell.loads("\n".join([f"frame c = {{{', '.join(CLASSES)}}}", *lines]))
    columns = {
        f"s{i}_{name}": np.ascontiguousarray(column)
        for i, source in enumerate(_chances(seed))
        for name, column in zip(CLASSES, source.T, strict=True)
    }

    def solve(_: None) -> list[float]:
        found = kb.batch(columns, rule=rule)
        bounds = [found[f"c_{name}_{end}"][:COMPARED] for name in CLASSES for end in ("bel", "pl")]
        return np.transpose(bounds).ravel().tolist()

    return per_case(best_of(solve), CASES)


def loop(rule: str, seed: int) -> Measurement:
    """One `Mass` for each source and row, on the first rows."""
    from evshell import Frame, Mass, combine

    frame, rows = Frame(CLASSES), _chances(seed)[:, :COMPARED].swapaxes(0, 1).tolist()

    def fused(row: list[list[float]]) -> Mass:
        masses = [Mass(frame, dict(zip(CLASSES, source, strict=True))) for source in row]
        return combine(map(Mass.discount, masses, RELIABILITIES), rule)

    def solve(_: None) -> list[float]:
        return [end for row in rows for bounds in fused(row).intervals().values() for end in bounds]

    return per_case(best_of(solve), COMPARED)


def torchbelief(rule: str, seed: int) -> Measurement:
    import torch
    from torchbelief import Frame
    from torchbelief.combine import combine

    frame, singles = Frame(len(CLASSES)), 1 << torch.arange(len(CLASSES))
    holds = (torch.arange(16)[:, None] & singles != 0).double()
    kept = torch.tensor(RELIABILITIES, dtype=torch.float64)[:, None]
    chances = torch.from_numpy(_chances(seed))[:, : 2048 if rule == "pcr6" else CASES]

    def block(rows: torch.Tensor) -> torch.Tensor:
        masses = rows.new_zeros(*rows.shape[:2], 16)
        masses[..., singles], masses[..., -1] = rows * kept[..., None], 1 - kept
        pooled, _ = combine(list(masses), frame, "conjunctive" if rule == "yager" else rule)
        if rule == "yager":  # once, for all the sources
            pooled[:, -1] += pooled[:, 0]
        return torch.stack([pooled[:, singles], pooled @ holds], dim=2)

    def solve(_: None) -> list[float]:
        blocks = chances.split(256 if rule == "pcr6" else 8192, dim=1)
        return torch.cat([block(rows) for rows in blocks])[:COMPARED].flatten().tolist()

    return per_case(_on_best_threads(lambda: best_of(solve)), chances.shape[1])


def _row(rule: str, peer: str, job: str, target: float, *needs: str) -> Row:
    ours, theirs = ("fusion.table", rule, SEED), (f"fusion.{job}", rule, SEED)
    return Row(f"fusion by {rule}", ours, peer, theirs, target, needs=needs)


ROWS = [
    *(_row(rule, "a loop over Mass", "loop", 50) for rule in RULES),
    *(_row(rule, "torchbelief", "torchbelief", 2, "torchbelief") for rule in TORCHBELIEF_RULES),
]
