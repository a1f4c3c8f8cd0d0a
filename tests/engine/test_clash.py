"""Total conflict names a clash from which nothing can be dropped."""

from dataclasses import replace

import pytest
from twin import SHAPES, generate

import evshell


def clashes(model, case, names):
    fewer = replace(model, sources=[source for source in model.sources if source.name in names])
    return fewer.solve({n: a for n, a in case.items() if f"answer:{n}" in names}).total_conflict


def test_every_clash_is_total_and_minimal():
    checked = 0
    for model in (generate(seed, shape) for shape in SHAPES for seed in range(40)):
        for case in [case for case in model.cases if model.solve(case).total_conflict]:
            with pytest.raises(evshell.TotalConflict) as caught:
                evshell.loads(model.text).infer(case)
            names = set(caught.value.clash)
            assert clashes(model, case, names)
            assert not any(clashes(model, case, names - {name}) for name in names)
            checked += 1
    assert checked > 10


def test_the_message_gives_each_rule_and_answer():
    kb = evshell.loads(
        "frame f input a input b input c\n"
        "rule yes_way: if a then f\nrule no_way: if b then not f\nrule mild: if c then f @ 0.5"
    )
    with pytest.raises(evshell.TotalConflict, match=r"(?s):2:1: rule yes_way.*b = yes") as caught:
        kb.infer({"a": "yes", "b": "yes", "c": "yes"})
    assert set(caught.value.clash) == {"yes_way", "no_way", "answer:a", "answer:b"}
    explained = str(kb.conflicts({"a": "yes", "b": "yes", "c": "yes"}))
    assert "yes_way" in explained and "no_way" in explained and "mild" not in explained
