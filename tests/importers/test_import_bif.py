import gzip
import random
import re
from itertools import product
from math import prod
from pathlib import Path

import pytest

import evshell

NETWORKS = Path(__file__).parents[3] / "shared/data/networks"

LAWN = """// Each form of table, and names that are no identifiers.
network "Wet lawn" { property "drawn; by hand" ; }
variable if { type discrete [ 2 ] { <5, 12+ }; property position = (1, 2); }
variable "the sky" { type discrete[3] { clear "Grey/Dark" 0-3_days }; }
variable lawn { type discrete [ 2 ] { yes, no }; } /* over
two lines */
variable shoes { type discrete [ 3 ] { 1, 2, 3 }; }
probability ( if ) { table 0.3, 0.7; }
probability ( "the sky" | if ) { (<5) 0.3333333, 0.3333333, 0.3333333; (12+) 0.0, 2e-1, 0.8; }
probability ( lawn | if, "the sky" ) { table .1 .2 .3 .4 .5 .6 .9 .8 .7 .6 .5 .4; }
probability ( shoes lawn ) { default 1 0 0; (yes) 0.2 0.3 0.5; }
"""
STATES = {
    "if": ["<5", "12+"],
    "the sky": ["clear", "Grey/Dark", "0-3_days"],
    "lawn": ["yes", "no"],
    "shoes": ["1", "2", "3"],
}


def joint(a, sky, lawn, shoes):
    wet = [[0.1, 0.2, 0.3], [0.4, 0.5, 0.6]][a][sky]
    return prod([
        [0.3, 0.7][a],
        [[1 / 3] * 3, [0, 0.2, 0.8]][a][sky],
        [wet, 1 - wet][lawn],
        [[0.2, 0.3, 0.5], [1, 0, 0]][lawn][shoes],
    ])  # fmt: skip


def imported(tmp_path, text):
    (tmp_path / "net.bif").write_text(text, encoding="utf-8")
    return evshell.import_file(tmp_path / "net.bif")


@pytest.mark.parametrize("given", [{}, {"shoes": 0}, {"shoes": 2, "the sky": 1}, {"if": 1}])
def test_posteriors_are_those_of_enumeration(tmp_path, given):
    kb = imported(tmp_path, LAWN).kb
    result = kb.infer({name: STATES[name][i] for name, i in given.items()})
    every = product(*(range(len(states)) for states in STATES.values()))
    worlds = [(dict(zip(STATES, w, strict=True)), joint(*w)) for w in every]
    worlds = [(world, p) for world, p in worlds if given.items() <= world.items()]
    for name, states in STATES.items():
        for i, state in enumerate(states):
            share = sum(p for world, p in worlds if world[name] == i) / sum(p for _, p in worlds)
            assert result.probability(f'"{name}" is "{state}"') == pytest.approx(share, abs=1e-10)
            assert result.intervals(name)[state] == pytest.approx((share, share), abs=1e-10)
    assert kb.title == "Wet lawn"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.3, 0.7", "0.3, 0.6", "8:28: error: this row of `if` sums to 0.9"),
        ("0.3, 0.7", "0.3, nan", "`nan` is not a probability"),
        ("0.3, 0.7", "1", "needs 2 probabilities here, not 1"),
        ("0.3, 0.7;", "0.3, 0.7", "8:37: error: expected"),
        ("(12+)", "(13)", "`13` is not a state of `if`"),
        ("(12+)", "(<5)", "given twice"),
        ("default 1 0 0;", "", "`shoes` has no row for `no`"),
        ("shoes lawn", "shoes lwan", "did you mean `lawn`?"),
        ("[3]", "[4]", "declares `4` states, and lists 3"),
        ("( if ) { table", "( if | shoes ) { default", "cycle"),
        ("probability ( if ) { table 0.3, 0.7; }", "", "`if` has no `probability` block"),
        ("lines */", "lines", "never closed"),
    ],
)
def test_errors_name_their_place(tmp_path, old, new, message):
    with pytest.raises(evshell.Error, match=re.escape(message)) as caught:
        imported(tmp_path, LAWN.replace(old, new))
    assert re.search(r"net\.bif:\d+:\d+", str(caught.value))


def test_a_compressed_file(tmp_path):
    path, packed = tmp_path / "net.BIF.gz", gzip.compress(LAWN.encode())
    path.write_bytes(packed)
    assert evshell.import_file(path).kb.infer().interval('"if" is "<5"') == pytest.approx(
        (0.3, 0.3)
    )
    for damaged in packed[:-20], LAWN.encode(), packed[:30] + packed[40:]:
        path.write_bytes(damaged)
        with pytest.raises(evshell.Error, match="cannot read"):
            evshell.import_file(path)


def test_a_default_row_cannot_blow_up(tmp_path):
    names = [f"v{i}" for i in range(40)]
    text = "".join(f"variable {name} {{ type discrete [2] {{a, b}}; }}" for name in names)
    with pytest.raises(evshell.LimitError):
        imported(tmp_path, text + f"probability ({' '.join(names)}) {{ default .5 .5; }}")


def test_damaged_files_give_a_result_or_an_error(tmp_path):
    rng, words = random.Random(0), re.findall(r"\s+|[\w.]+|.", LAWN)
    refused = 0
    for _ in range(400):
        damaged = list(words)
        for _ in range(rng.randint(1, 2)):
            damaged[rng.randrange(len(words))] = rng.choice([*words, "", '""', "\x1b", "1e999"])
        try:
            imported(tmp_path, "".join(damaged))
        except evshell.Error as error:
            assert "net.bif" in str(error)
            refused += 1
    assert 0 < refused < 400


# Posteriors from pyAgrum 3.3.1, by lazy propagation.
@pytest.mark.parametrize(
    ("name", "given", "query", "expected"),
    [
        ("child", {}, "LVHreport is yes", 0.28666862),
        ("child", {"Grunting": "yes", "XrayReport": "Oligaemic"}, "Disease is Fallot", 0.30759088),
        ("alarm", {}, "BP is LOW", 0.38999309),
        ("alarm", {"BP": "LOW", "HRBP": "HIGH", "CVP": "HIGH"}, "HYPOVOLEMIA is TRUE", 0.83769137),
    ],
)
def test_published_networks(name, given, query, expected):
    if not NETWORKS.is_dir():
        pytest.skip("the networks are not here")
    kb = evshell.import_file(NETWORKS / f"{name}.bif").kb
    assert kb.infer(given).probability(query) == pytest.approx(expected, abs=1e-6)
