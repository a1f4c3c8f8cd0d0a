import subprocess
import sys

import pytest

import evshell
from evshell.extras import needs_extra

RULES = """
frame x = {a, b, c}
input sign
input other
rule first: if sign then x is a @ 0.8
rule second: if other then x in {b, c} @ 0.5
"""


@pytest.fixture(scope="module")
def result():
    return evshell.loads(RULES).infer({"sign": "yes", "other": True})


def test_every_reading_by_hand(result):
    # Unnormalised: {a} 0.4, {b, c} 0.1, everything 0.1, conflict 0.4.
    assert result.interval("x is a") == pytest.approx((4 / 6, 5 / 6))
    assert list(result.intervals("X")) == ["a", "b", "c"]
    assert result.intervals("x")["c"] == pytest.approx((0, 2 / 6))
    assert result.conflict == pytest.approx(0.4)
    assert result.masses("x")[{"b", "c"}] == pytest.approx(1 / 6)
    assert result.probability("x is a") == pytest.approx(5 / 9)
    assert result.certainty("x is b") == pytest.approx(0.5)
    assert result.verdict("x").best == result.verdict("x", "cf").best == ("a",)
    assert (result.exact, result.error) == (True, 0)
    assert "0.667   0.833" in str(result)
    assert "\x1b" not in str(result)


def test_infer_raises_total_conflict_and_bad_masses_at_once():
    with pytest.raises(evshell.TotalConflict):
        evshell.loads("frame x  evidence x  evidence not x").infer()
    with pytest.raises(evshell.Error, match="big"):
        evshell.loads("frame x  number n  evidence big: x @ n").infer({"n": 2})


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda _: evshell.load("captian"), "did you mean `captain`"),
        (lambda _: evshell.load("."), "folder"),
        (lambda _: evshell.load(RULES), "loads"),
        (lambda _: evshell.load(None), "path or name"),
        (lambda _: evshell.loads(b"frame x"), "takes text"),
        (lambda _: evshell.loads(RULES).infer([1]), "name: answer"),
        (lambda _: evshell.loads(RULES).infer(sign="yes"), "no option `sign`"),
        (lambda _: evshell.loads(RULES).infer(threshold=float("nan")), "threshold"),
        (lambda _: evshell.loads(RULES).infer(seed=-1), "seed"),
        (lambda _: evshell.loads(RULES).infer(route=["lattice"]), "route"),
        (lambda _: evshell.loads(RULES).infer(progress=True), "progress"),
        (lambda _: evshell.load("flu", encoding=8), "encoding"),
        (lambda result: result.verdict("x", ["ds"]), "no mode"),
        (lambda result: result.intervals("sign"), "not a frame"),
        (lambda result: result.interval("x is d"), "d"),
        (lambda result: result.interval(3), "text"),
        (lambda result: result.verdict("x", "fuzzy"), "fuzzy"),
    ],
)
def test_mistakes_are_errors(result, mistake, message):
    with pytest.raises(evshell.Error, match=message):
        mistake(result)


def test_own_file_wins_over_a_bundled_name_but_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "zadeh").write_text(RULES)
    (tmp_path / "captain").mkdir()
    assert "x" in evshell.load("zadeh").variables
    assert "arrival" in evshell.load("captain").variables


def test_a_missing_extra_gives_its_install_command():
    with pytest.raises(evshell.Error, match=r'install "\.\[maps\]"'), needs_extra("maps", "A map"):
        raise ModuleNotFoundError(name="rasterio")


def test_a_small_query_imports_nothing_heavy():
    script = """
import sys, evshell
assert not {"numpy", "lark"} & set(sys.modules)
evshell.load("zadeh").infer().conflict
assert not {"click", "evshell.render.document"} & set(sys.modules)
from evshell.cli.main import main
main(["query", "zadeh"], standalone_mode=False)
heavy = {"rich", "networkx", "polars", "scipy", "prompt_toolkit"} & set(sys.modules)
assert not heavy, heavy
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
