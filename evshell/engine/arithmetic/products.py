"""Many products of rows at once, sharing the partial products that they have in common."""

import numpy as np

from evshell.engine.arithmetic.arrays import Array, Index


class Products:
    """Entry j is the product over i of `rows[index[i, j]]`. Row 0 must be all ones.

    Finding the shared partial products pays only when many cases will use them.
    """

    def __init__(self, index: Index, share: bool) -> None:
        self.rounds: list[tuple[Index, Index]] = []
        while len(index) > 1:
            if len(index) % 2:
                index = np.concatenate([index, np.zeros_like(index[:1])])
            left, right = (np.append(0, half) for half in (index[::2], index[1::2]))
            found: Index = np.arange(len(left))
            if share:
                # In a browser, NumPy's default integer has only 32 bits.
                pairs, found = np.unique(left.astype(np.int64) << 32 | right, return_inverse=True)
                left, right = (pairs >> 32).astype(np.intp), (pairs & 0xFFFFFFFF).astype(np.intp)
            self.rounds.append((left, right))
            index = found[1:].reshape(-1, *index.shape[1:])
        self.last = index[0]
        self.work = self.last.size + sum(len(left) for left, _ in self.rounds)

    def __call__(self, rows: Array) -> Array:
        for left, right in self.rounds:
            product = rows[left]
            product *= rows[right]
            rows = product
        return rows[self.last]
