"""Seeded relatives of the shapes in workloads.py, so that speed is not a matter of six shapes.

    python -m benchmarks.relatives SHAPE [SIZE] [--seed N]

prints the knowledge base, and its case as a comment. From Python, `make(shape, size, seed)`.
"""

import argparse
import itertools
import math
import random
from dataclasses import dataclass, field

from benchmarks.workloads import clinic, mass, named, plant


@dataclass(frozen=True)
class Problem:
    """A knowledge base and one case for it."""

    text: str
    answers: dict[str, str] = field(default_factory=dict)


def braces(values: list[str]) -> str:
    return f"{{{', '.join(values)}}}"


def shares(count: int, total: int, rng: random.Random) -> list[float]:
    """`count` masses above 0 that sum to `total` hundredths."""
    cuts = [0, *sorted(rng.sample(range(1, total), count - 1)), total]
    return [(high - low) / 100 for low, high in itertools.pairwise(cuts)]


def yes_or_no(inputs: list[str], rate: float, rng: random.Random) -> dict[str, str]:
    return {name: "yes" if rng.random() < rate else "no" for name in inputs}


def negatives(size: int, rng: random.Random) -> Problem:
    """Evidence against each of `size` hypotheses, mixed with evidence for and against subsets."""
    faults = named("h", size)
    lines = [f"evidence fault is not {h} @ {mass(rng)}" for h in faults]
    for operator in ["in"] * (size // 2) + ["not in"] * (size // 5):
        subset = braces(rng.sample(faults, rng.randint(2, min(6, size - 1))))
        lines.append(f"evidence fault {operator} {subset} @ {mass(rng)}")
    rng.shuffle(lines)
    return Problem("\n".join([f"frame fault = {braces(faults)}", *lines, "query fault"]))


def claims(size: int, rng: random.Random) -> Problem:
    """A clinic of `size` diseases in which each rule shares its mass among two to four subsets."""
    faults, signs = named("h", size), named("s", 3 * size)
    lines = [f"frame fault = {braces(faults)}", *(f"input {sign}" for sign in signs)]
    for sign in signs:
        made = [
            f"fault in {braces(rng.sample(faults, rng.randint(1, max(2, size * 3 // 10))))} @ {m}"
            for m in shares(rng.randint(2, 4), rng.randint(30, 90), rng)
        ]
        lines.append(f"if {sign} then {', '.join(made)}")
    return Problem("\n".join([*lines, "query fault"]), yes_or_no(signs, 0.3, rng))


def doubted(answers: dict[str, str], rng: random.Random) -> dict[str, str]:
    return {name: f"{answer} @ {rng.randint(50, 95) / 100}" for name, answer in answers.items()}


def doubtful_clinic(size: int, rng: random.Random) -> Problem:
    """`clinic`, with every answer in doubt."""
    work = clinic(size, rng)
    return Problem(str(work), doubted(work.cases(1, rng)[0], rng))


def doubtful_plant(size: int, rng: random.Random) -> Problem:
    """`plant`, with every answer in doubt: several rules share each doubt."""
    work = plant(size, rng)
    return Problem(str(work), doubted(work.cases(1, rng)[0], rng))


def queries(size: int, rng: random.Random) -> Problem:
    """`plant`, asked about every frame at once."""
    work = plant(size, rng)
    text = str(work).replace("query fault", f"query {', '.join(work.frames)}")
    return Problem(text, work.cases(1, rng)[0])


def faults(size: int, rng: random.Random) -> Problem:
    """`size` independent yes/no faults, each with signs for and against it, all queried."""
    names, signs = named("f", size), named("s", 2 * size)
    lines = [*(f"frame {name}" for name in names), *(f"input {sign}" for sign in signs)]
    for name, value in itertools.product(names, ["yes", "yes", "yes", "no", "no"]):
        premise = " and ".join(rng.sample(signs, rng.randint(1, 2)))
        lines.append(f"if {premise} then {name} is {value} @ {mass(rng)}")
    return Problem("\n".join([*lines, f"query {', '.join(names)}"]), yes_or_no(signs, 0.5, rng))


def network(size: int, rng: random.Random) -> Problem:
    """Full probability tables on `size` frames with up to three parents; a fifth are observed."""
    names = named("x", size)
    values = {name: named("v", rng.randint(2, 4)) for name in names}
    lines = [f'frame {name} = {braces(values[name])} ask "{name}?"' for name in names]
    for place, name in enumerate(names):
        earlier = names[max(0, place - 8) : place]
        parents = rng.sample(earlier, min(len(earlier), rng.choice([0, 1, 1, 2, 2, 3])))
        for given in itertools.product(*(values[parent] for parent in parents)):
            row = zip(values[name], shares(len(values[name]), 100, rng), strict=True)
            table = ", ".join(f"{name} is {value} @ {m}" for value, m in row)
            premise = " and ".join(f"{p} is {v}" for p, v in zip(parents, given, strict=True))
            lines.append(f"if {premise} then {table}" if parents else f"evidence {table}")
    seen = {name: rng.choice(values[name]) for name in rng.sample(names, size // 5)}
    hidden = [name for name in names if name not in seen]
    return Problem("\n".join([*lines, f"query {', '.join(hidden)}"]), seen)


def reliability(size: int, links: list[tuple[int, int]], rng: random.Random) -> Problem:
    """Each link that works makes its ends equal, so Bel(n is yes) is n's chance of reaching n0."""
    lines = [f"frame n{node}" for node in range(size)]
    ties = [
        f"evidence (n{a} and n{b}) or (not n{a} and not n{b}) @ {rng.randint(50, 95) / 100}"
        for a, b in links
    ]
    rng.shuffle(ties)
    return Problem("\n".join([*lines, "evidence n0", *ties, f"query n{size - 1}"]))


def grid(size: int, rng: random.Random) -> Problem:
    """A reliability network of `size` nodes on a square grid, from corner to corner."""
    width = math.isqrt(size)
    across = [(node - 1, node) for node in range(size) if node % width]
    down = [(node - width, node) for node in range(width, size)]
    return reliability(size, across + down, rng)


def mesh(size: int, rng: random.Random) -> Problem:
    """A reliability network of `size` nodes on a connected random graph of mean degree 3."""
    links = {(rng.randrange(node), node) for node in range(1, size)}
    while len(links) < min(size * 3 // 2, math.comb(size, 2)):
        a, b = sorted(rng.sample(range(size), 2))
        links.add((a, b))
    return reliability(size, sorted(links), rng)


# Each shape, with the size at which it is measured.
SIZES = {
    negatives: 50,
    claims: 20,
    doubtful_clinic: 40,
    doubtful_plant: 300,
    queries: 300,
    faults: 100,
    network: 40,
    grid: 50,
    mesh: 50,
}
RELATIVES = {shape.__name__: shape for shape in SIZES}


def make(shape: str, size: int | None = None, seed: int = 1) -> Problem:
    generate = RELATIVES[shape]
    return generate(size or SIZES[generate], random.Random(seed))


def main() -> None:
    parser = argparse.ArgumentParser(description="Print a seeded knowledge base and its case.")
    parser.add_argument("shape", choices=RELATIVES)
    parser.add_argument("size", type=int, nargs="?")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    problem = make(args.shape, args.size, args.seed)
    print(problem.text)
    if problem.answers:
        print("#", *(f"{k}={v.replace(' ', '')}" for k, v in problem.answers.items()))


if __name__ == "__main__":
    main()
