"""The least value of a smooth function within bounds."""

from collections import deque
from collections.abc import Callable

import numpy as np

from evshell.engine import Floats

MEMORY = 8  # how many past steps shape the next
Loss = Callable[[Floats], tuple[float, Floats]]  # a value and its gradient


def minimise(
    loss: Loss,
    start: Floats,
    low: Floats | float,
    high: Floats | float,
    steps: int,
    tolerance: float,
    scales: Floats | float = 1.0,
) -> Floats:
    """Projected L-BFGS: coordinates that press on a bound rest, and the others take its step.

    `scales` guesses the inverse curvature of each coordinate. It stops once three steps in turn
    each gain less than `tolerance` of the value. Kim, Sra and Dhillon (2010), "Tackling
    box-constrained optimization via a new projected quasi-Newton approach".
    """
    point = np.clip(start, low, high)
    value, slope = loss(point)
    history: deque[tuple[Floats, Floats]] = deque(maxlen=MEMORY)
    scales, idle = np.broadcast_to(scales, point.shape), 0
    for _ in range(steps):
        free = np.flatnonzero(np.where(slope > 0, point > low, point < high))
        direction = np.zeros_like(point)
        pairs = [(move[free], turn[free]) for move, turn in history]
        direction[free] = -_newton_step(slope[free], pairs, scales[free])
        for halvings in range(25):
            trial = np.clip(point + direction / 2**halvings, low, high)
            new_value, new_slope = loss(trial)
            if new_value <= value + 1e-4 * min(slope @ (trial - point), 0):
                break
        else:
            break
        idle = idle + 1 if value - new_value <= tolerance * abs(value) else 0
        history.append((trial - point, new_slope - slope))
        point, value, slope = trial, new_value, new_slope
        if idle == 3:
            break
    return point


def _newton_step(slope: Floats, pairs: list[tuple[Floats, Floats]], scales: Floats) -> Floats:
    """The inverse Hessian times the slope, by Nocedal's two loops over moves and their turns."""
    curved = [(move, turn, bend) for move, turn in pairs if (bend := move @ turn) > 1e-12]
    step, shares = slope.copy(), []
    for move, turn, bend in reversed(curved):
        shares.append(move @ step / bend)
        step -= shares[-1] * turn
    step *= scales
    if not curved:
        return step / max(1.0, float(np.abs(step).max(initial=0)))
    _, turn, bend = curved[-1]
    step *= bend / (turn @ (scales * turn))
    for (move, turn, bend), share in zip(curved, reversed(shares), strict=True):
        step += (share - turn @ step / bend) * move
    return step
