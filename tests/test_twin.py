"""The twin is the yardstick for the engine, so it is held to published figures itself."""

import pytest
from pytest import approx
from twin import SHAPES, Model, generate
from twin.syntax import YES_NO, Call, Comparison, In, Join, Not, Source


def rules(*pairs):
    return [Source(f"r{i}", premise, claims) for i, (premise, *claims) in enumerate(pairs)]


def both(*parts):
    return Join("and", parts)


def test_zadehs_doctors():
    m, c, t = (In("d", (v,)) for v in "mct")
    sources = rules((None, (m, "0.99"), (t, "0.01")), (None, (c, "0.99"), (t, "0.01")))
    model = Model({"d": tuple("mct")}, sources=sources)
    solved = model.solve({})
    assert solved.interval(model.query(t)) == (1, 1)
    assert solved.conflict == 0.9999
    assert solved.masses("d") == {frozenset("t"): 1}
    assert model.solve({}, without="r1").interval(model.query(m)) == (0.99, 0.99)


def test_a_shared_link_counts_once():
    links = ["12 0.6", "13 0.1", "25 0.4", "26 0.3", "34 0.3", "45 0.8", "56 0.2"]
    edges = [(In(f"n{link[0]}"), (In(f"n{link[1]}"), link[3:])) for link in links]
    frames = {f"n{i}": YES_NO for i in range(1, 7)}
    model = Model(frames, sources=rules((None, (In("n1"), "1")), *edges))
    assert model.solve({}).interval(model.query(In("n6"))) == (0.2167296, 1)


def test_the_chest_clinic():
    asia, smoker, tb, cancer, bronchitis, short = map(In, "astcbd")
    either = Join("or", (tb, cancer))
    table = [
        (asia, tb, 5),
        (Not(asia), tb, 1),
        (smoker, cancer, 10),
        (Not(smoker), cancer, 1),
        (smoker, bronchitis, 60),
        (Not(smoker), bronchitis, 30),
        (both(bronchitis, either), short, 90),
        (both(bronchitis, Not(either)), short, 80),
        (both(Not(bronchitis), either), short, 70),
        (both(Not(bronchitis), Not(either)), short, 10),
    ]
    sources = rules(*((p, (c, f"{n}/100"), (Not(c), f"{100 - n}/100")) for p, c, n in table))
    model = Model(dict.fromkeys("astcbd", YES_NO), sources=sources, priors={"a": ["0.01", "0.99"]})
    solved = model.solve({"a": "yes", "d": "yes"})
    found = [solved.probability(model.query(p)) for p in (tb, cancer, bronchitis, either, smoker)]
    assert found == approx([0.08775, 0.09953, 0.81140, 0.18230, 0.62592], abs=1e-5)


def test_norvigs_second_organism():
    pseudomonas, bacteroides = In("o", ("p",)), In("o", ("b",))
    claims = (pseudomonas, "0.4"), (bacteroides, "0.9"), (pseudomonas, "0.6")
    model = Model({"o": ("p", "b")}, {"g": YES_NO}, sources=rules(*((In("g"), c) for c in claims)))
    solved = model.solve({"g": "yes @ 0.8"})
    assert solved.certainty(model.query(bacteroides)) == 0.72
    assert solved.certainty(model.query(pseudomonas)) == approx(0.646, abs=5e-4)


def test_the_flu_example():
    def disease(*values):
        return In("d", values)

    hot = Join("or", (In("fever"), Comparison(("t", "38"), (">=",))))
    height = Call("*", ("0.8", Call("ramp", ("t", "38", "41"))))
    sources = rules(
        (hot, (In("i"), "0.9")),
        (both(In("i"), In("wet")), (disease("p"), "0.5"), (disease("f", "p"), "0.3")),
        (None, (Not(disease("c")), height)),
    )
    model = Model(
        {"d": ("f", "c", "p"), "i": YES_NO},
        {"fever": YES_NO, "wet": YES_NO},
        {"t": (30, 45)},
        sources=[*sources, Source("swab", None, ((disease("f", "c"), "0.7"),), "0.9")],
        priors={"d": ["0.2", "0.7", "0.1"]},
    )
    solved = model.solve({"fever": "yes @ 0.8", "wet": "yes", "t": "37.5"})
    query = model.query(disease("p"))
    found = *solved.interval(query), solved.probability(query), solved.certainty(query)
    assert found == approx((0.1723, 0.4785, 0.0801, 0.576), abs=1e-4)
    assert solved.conflict == approx(0.227, abs=5e-4)


def test_a_vague_answer_meets_conditions_joined_by_or():
    premise = Not(both(In("c", ("r",), True), In("c", ("a",), True)))
    model = Model({"s": YES_NO}, {"c": tuple("rag")}, sources=rules((premise, (In("s"), "0.8"))))
    stop = model.query(In("s"))
    assert model.solve({"c": "r | a"}).interval(stop) == (0.8, 1)
    assert model.solve({"c": "r | g"}).interval(stop) == (0, 1)


@pytest.mark.parametrize("shape", SHAPES)
def test_generated_cases_are_seeded_and_mostly_informative(shape):
    models = [generate(seed, shape) for seed in range(10)]
    assert models[3].text == generate(3, shape).text != models[4].text
    solved = [(m, m.solve(m.cases[1])) for m in models]
    informative = [
        m for m, s in solved if s.surviving and any(0 < s.interval(q)[0] < 1 for q in m.queries)
    ]
    assert len(informative) >= 5
