"""A small case of each of the engine's routes, with a figure found without it.

`test_published.py` runs this file on Pyodide, where NumPy's integers have 32 bits.
"""

import json
import random
from math import comb, prod
from unittest.mock import patch

import evshell
from evshell.engine import limits

LISTING = {"PLANNED_INTERSECTIONS": 0, "FEW_INTERSECTIONS": 0}
SERIES = LISTING | {"MOST_LISTED_RULES": -1}
DRAWS = SERIES | {"MOST_DOUBLINGS": -1, "FAST_FALL": 1e30, "SERIES_WORK": 0, "LEADERS": (4,)}


def one_frame():
    """More values than a machine word has bits, and Dempster's rule on plain sets."""
    rng, values = random.Random(1), [f"v{i}" for i in range(70)]
    lines, masses = [f"frame f = {{{', '.join(values)}}}"], {frozenset(values): 1.0}
    for place in range(12):
        claim = frozenset([*rng.sample(values, 30), *["v69"] * (place % 4 > 0)])
        lines.append(f"evidence f in {{{', '.join(sorted(claim))}}} @ 0.8")
        earlier, masses = masses, {}
        for focal, mass in earlier.items():
            for met, share in ((focal & claim, 0.8), (focal, 0.2)):
                masses[met] = masses.get(met, 0) + mass * share
    surviving = 1 - masses.get(frozenset(), 0)
    plausible = sum(mass for focal, mass in masses.items() if "v69" in focal)
    expected = masses[frozenset({"v69"})] / surviving, plausible / surviving
    return "\n".join(lines), "f is v69", expected


def diamond():
    text = "frame a frame b frame c frame d evidence a @ 0.3, not a @ 0.7\n"
    chances = {"b": {"a": 0.8, "not a": 0.1}, "c": {"a": 0.4, "not a": 0.5}}
    chances["d"] = {"b and c": 0.9, "b and not c": 0.6, "not b and c": 0.3, "not b and not c": 0.2}
    for name, rows in chances.items():
        for premise, p in rows.items():
            text += f"if {premise} then {name} @ {p}, not {name} @ {1 - p:.1f}\n"

    def given(b, c):
        return 0.9 * b * c + 0.6 * b * (1 - c) + 0.3 * (1 - b) * c + 0.2 * (1 - b) * (1 - c)

    chance = 0.3 * given(0.8, 0.4) + 0.7 * given(0.1, 0.5)
    return text, "d", (chance, chance)


def vote():
    names = [f"e{i}" for i in range(40)]
    text = "".join(f"frame {name} evidence {name} @ 0.1, not {name} @ 0.75\n" for name in names)
    gate = f"at least 6 of ({', '.join(names)})"
    text += f"frame top if {gate} then top if not ({gate}) then not top"

    def six_or_more(p):
        return sum(comb(40, k) * p**k * (1 - p) ** (40 - k) for k in range(6, 41))

    return text, "top", (six_or_more(0.1), six_or_more(0.25))


def ring():
    text = "".join(f"frame n{i} if n{i} then n{(i + 1) % 60} @ 0.99\n" for i in range(60))
    belief = 0.99**20 * (0.4 + 0.6 * 0.5 * 0.99**20)
    return text + "evidence n20 @ 0.5 evidence n40 @ 0.4", "n0", (belief, 1)


def clashes(count):
    text = "frame goal\n"
    for i in range(count):
        text += f"frame c{i} evidence c{i} @ 0.7 evidence not c{i} @ 0.6 if c{i} then goal @ 0.1\n"
    each = 0.7 * 0.4 / (1 - 0.7 * 0.6)
    return text, "goal", (1 - prod([1 - 0.1 * each] * count), 1)


# By name: the case, the route, and the limits that make the route take this method.
CASES = {
    "listing": (one_frame(), "focal", LISTING),
    "series": (one_frame(), "focal", SERIES),
    "draws of survivors": (one_frame(), "focal", DRAWS),
    "junction tree": (diamond(), "network", {}),
    "gates": (vote(), "diagram", {}),
    "cycle": (ring(), "lattice", {}),
    "plain draws": (clashes(1), "sampling", {}),
    "draws from a world": (clashes(8), "sampling", {}),
    "draws in stages": (clashes(25), "sampling", {}),
}


def run():
    """By name: how far the figures are from the right ones, their stated bound, and the plan."""
    found = {}
    for name, ((text, query, expected), route, settings) in CASES.items():
        with patch.multiple(limits, WANTED_DRAWS=20_000, **settings):
            result = evshell.loads(text).infer(route=route)
            miss = max(abs(a - b) for a, b in zip(result.interval(query), expected, strict=True))
            found[name] = miss, result.error, " ".join(result.inference.plans)
    return json.dumps(found)
