"""Summing a product of tables over their variables, one variable at a time.

    Σₓ Π f = Π {f without x} · Σₓ Π {f with x}

Dechter (1999), Bucket elimination: a unifying framework for reasoning.
"""

from collections.abc import Mapping, Sequence

from evshell.engine import limits
from evshell.engine.arithmetic.arrays import Array
from evshell.engine.arithmetic.tape import Traced
from evshell.engine.options import Progress
from evshell.engine.routes.ordering import smallest_first
from evshell.engine.routes.route import Unsuited


class Elimination:
    """A schedule for tables with an axis for each variable of their scope, then one for cases.

    `scopes` gives each table's axes in the order that the schedule needs: then a table lines up
    with its bucket by reshaping alone, and the variable to sum over is always the first.
    """

    def __init__(
        self,
        scopes: Sequence[Sequence[int]],
        sizes: Mapping[int, int],
        kept: Sequence[int],
        progress: Progress | None,
    ) -> None:
        planned = smallest_first([*scopes, kept], sizes, kept, limits.LARGEST_TABLE)
        if planned is None:
            raise Unsuited(f"a table would have more than {limits.LARGEST_TABLE:,} entries")
        order, tables = planned
        self.work, self.largest = sum(tables), max(tables)
        self._progress = progress if self.work > limits.REPORTED_WORK else None
        place = {variable: i for i, variable in enumerate(order)}
        self.scopes = [sorted(scope, key=place.__getitem__) for scope in scopes]
        last = len(order) - len(kept)
        buckets: list[list[tuple[int, list[int]]]] = [[] for _ in range(last + 1)]

        def file(table: int, scope: list[int]) -> None:
            buckets[min(place[scope[0]], last) if scope else last].append((table, scope))

        for table, scope in enumerate(self.scopes):
            file(table, scope)
        self._steps = []
        for step, bucket in enumerate(buckets):
            together = {variable for _, scope in bucket for variable in scope}
            axes = sorted(together, key=place.__getitem__) if step < last else list(kept)
            if len(bucket) > 2:
                bucket.sort(key=lambda entry: len(entry[1]))
            self._steps.append(
                [(t, (*(sizes[v] if v in scope else 1 for v in axes), -1)) for t, scope in bucket]
            )
            if step < last:
                file(len(scopes) + step, axes[1:])

    def __call__(self, tables: list[Array]) -> Array:
        """The table over the kept variables. Empties `tables` as it goes, to free them."""
        for step, bucket in enumerate(self._steps, 1):
            product = None
            for table, shape in bucket:
                factor, tables[table] = tables[table].reshape(shape), None
                if product is None:
                    product = factor
                else:  # only a traced array knows how to multiply by one that is not
                    product = factor * product if isinstance(factor, Traced) else product * factor
            assert product is not None
            if self._progress:
                self._progress("summing tables", step / len(self._steps))
            tables.append(product.sum(0) if step < len(self._steps) else product)
        return tables.pop()
