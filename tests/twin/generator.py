"""Seeded knowledge bases of several shapes, small enough for brute force."""

import itertools

from twin.author import Author, digits, letters
from twin.syntax import YES_NO, Count, In, Join, Not


def anything(a):
    """Every construct. Half are layered, since a cycle leaves no certainty factor to compare."""
    kinds = [YES_NO, YES_NO, ("no", "yes"), letters(3), letters(4), digits(2), digits(3), digits(3)]
    frames = [a.frame(a.pick(kinds)) for _ in range(a.rng.randint(2, 4))]
    a.data(a.rng.randint(1, 3), a.rng.randint(0, 2))
    data, layered = [*a.model.inputs, *a.model.numbers], a.chance(0.5)
    certain = a.pick([0.15, 0.15, 0.7])
    for _ in range(a.rng.randint(3, 7)):
        cut = a.rng.randrange(len(frames))
        before, after = (frames[:cut], frames[cut:]) if layered else (frames, frames)
        premise = a.proposition(before * 2 + data, a.pick([0, 1, 2])) if a.chance(0.7) else None
        about = a.some(after, 1, a.pick([1, 1, 3]))
        claims = range(a.pick([1, 1, 1, 2, 3]))
        a.source(premise, [a.proposition(about, a.pick([0, 0, 1])) for _ in claims], certain)
    for frame in a.some(frames, 0, 2):
        a.prior(frame)


def one_frame(a):
    frame = a.frame(letters(a.rng.randint(2, 7)))
    a.data(a.rng.randint(1, 4), a.rng.randint(0, 1))
    for _ in range(a.rng.randint(2, 9)):
        a.source(a.data_premise(), [a.condition(frame) for _ in range(a.pick([1, 1, 1, 2, 3]))])
    if a.chance(0.4):
        a.prior(frame)


def hierarchy(a):
    values = letters(a.rng.randint(4, 9))
    frame = a.frame(values, asked=0.15)
    a.data(2, a.rng.randint(0, 1))
    classes, unsplit = [], [a.some(values, 9, 9)]
    while unsplit:
        parent, ways = unsplit.pop(), a.pick([2, 3, 9])
        children = [parent[i::ways] for i in range(min(ways, len(parent)))]
        classes += children
        unsplit += [child for child in children if len(child) > 1]
    claims = [In(frame, c, against) for c in classes for against in (False, True)]
    crossing = [In(frame, a.some(values, 2, len(values) - 1)) for _ in range(a.pick([0, 0, 1, 2]))]
    for claim in (*a.some(claims, 6, 16), *crossing):
        a.source(a.data_premise(0.25), [claim], certain=0.04)
    if a.chance(0.3):
        a.prior(frame)


def chain(a):
    a.data(a.rng.randint(2, 3), a.rng.randint(0, 1))

    def premise(earlier):
        parts = [In(state) for state in a.some(earlier, 1, 2)]
        if not parts or a.chance(0.3):
            parts.append(a.data_premise(1))
        return Join(a.pick(["and", "and", "or"]), tuple(parts)) if parts[1:] else parts[0]

    states = []
    for _ in range(a.rng.randint(2, 4)):
        state = a.frame(YES_NO, asked=0.2)
        a.source(premise(states) if states and a.chance(0.7) else a.data_premise(0.5), [In(state)])
        if a.chance(0.4):
            claims = a.pick([[In(state)], [In(state)], [Not(In(state))]])
            a.source(premise(states), [In(state), Not(In(state))] if a.chance(0.15) else claims)
        states.append(state)
    tops = [a.frame(letters(a.rng.randint(3, 4)), asked=0.1) for _ in range(a.pick([1, 1, 2]))]
    for top in (*tops, *(a.pick(tops) for _ in range(a.rng.randint(1, 2)))):
        a.source(premise(states), [a.condition(top) for _ in range(a.pick([1, 1, 1, 2]))])
    for frame in a.some([*states, *tops], 0, a.pick([0, 1])):
        a.prior(frame)


def network(a):
    frames, budget = a.model.frames, 600  # on the number of focal sets
    for _ in range(a.rng.randint(3, 5)):
        values = a.pick([YES_NO, YES_NO, YES_NO, letters(3)])
        parents = list(a.some(frames, a.pick([0, 1, 1, 2]), 2))
        while parents and len(values) ** len(rows(frames, parents)) > budget:
            parents.pop()
        budget //= len(values) ** len(rows(frames, parents))
        frame = a.frame(values, asked=0.6)
        if not parents and a.chance(0.5):
            a.prior(frame)
            continue
        for row in rows(frames, parents):
            premise = Join("and", row) if row[1:] else row[0] if row else None
            a.add(premise, [In(frame, (v,)) for v in values], a.shares(len(values), whole=True))


def counts(a):
    """`at least`, `at most` and `exactly`, over answers and frames, in every place."""
    causes = [a.frame(a.pick([YES_NO, YES_NO, letters(3)])) for _ in range(3)]
    effects = [a.frame(YES_NO), a.frame(letters(3))]
    a.data(4, 1)
    data = [*a.model.inputs, *a.model.numbers]

    def count(variables):
        parts = tuple(map(a.condition, a.some(variables, 3, 5)))
        bound = a.pick(["at least", "at least", "at most", "exactly"])
        if bound == "exactly" and {v in a.model.frames for v in variables} == {True, False}:
            bound = "at most"  # written out, answers alone can silence it sooner
        counted = Count(bound, a.rng.randint(1, len(parts) - 1), parts)
        return a.name_sometimes(Not(counted) if a.chance(0.15) else counted)

    for cause in causes:
        a.source(count(data) if a.chance(0.5) else None, [a.condition(cause)])
    for effect in effects:
        a.source(count(a.pick([causes, causes + data, data])), [a.condition(effect)])
    if a.chance(0.3):
        a.source(a.data_premise(), [count(causes)])
    a.model.query(count(causes + effects))


def rows(frames, parents):
    return list(itertools.product(*([In(p, (v,)) for v in frames[p]] for p in parents)))


def relations(a):
    frames = [a.frame(digits(a.pick([2, 2, 3, 4]))) for _ in range(a.rng.randint(3, 4))]
    a.data(1, 0)
    for _ in range(a.rng.randint(2, 3)):
        premise = a.condition(a.pick(frames)) if a.chance(0.15) else a.data_premise(0.15)
        a.source(premise, [a.relation(frames)], certain=0.4)
    for frame in a.some(frames, 1, 3):
        premise = a.relation(frames) if a.chance(0.15) else None
        a.source(premise, [a.condition(frame) for _ in range(a.pick([1, 2]))])
    for frame in a.some(frames, 0, 1):
        a.prior(frame)


SHAPES = {"any": anything} | {
    shape.__name__: shape for shape in (one_frame, hierarchy, chain, network, relations, counts)
}


def generate(seed, shape="any"):
    """A Model with its queries and cases; the first case answers nothing."""
    author = Author(f"{shape} {seed}")
    SHAPES[shape](author)
    return author.finish()
