"""What a program that embeds evshell relies on: types, threads, and a process left alone."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import evshell

PROGRAM = """\
import evshell
kb = evshell.load("flu")
result = kb.infer({"fever": "yes"}, exact=True)
print(result.why().query.text, result.why(mode="bayes").data, result.report(mode="all").modes)
print(kb.consult("fever=yes", "cf").questions["cough"].values, kb.lint()[0].message)
evshell.laod("flu")  # type: ignore[attr-defined]
kb.infer(exatc=True)  # type: ignore[call-arg]
result.report(mode="bays")  # type: ignore[arg-type]
kb.consult(mode="bays")  # type: ignore[arg-type]
result.why().sourcez  # type: ignore[attr-defined]
result.explain("whyy")  # type: ignore[arg-type]
kb.variables.pop("fever")  # type: ignore[attr-defined]
kb.title = "mine"  # type: ignore[misc]
"""


def test_mypy_catches_misspellings(tmp_path):
    """In strict mode, an `ignore` that hides no error of its kind is itself an error."""
    pytest.importorskip("mypy")
    program = tmp_path / "program.py"
    program.write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", str(program)]
    root = Path(evshell.__file__).parent.parent
    done = subprocess.run(command, capture_output=True, text=True, cwd=root)
    assert done.returncode == 0, done.stdout


def test_a_knowledge_base_cannot_be_changed():
    kb = evshell.load("flu")
    for mapping in (kb.variables, kb.questions, kb.priors, kb.texts, kb.consult("fever=no").given):
        with pytest.raises((AttributeError, TypeError)):
            mapping.pop(next(iter(mapping)))
    for name in ("title", "anything"):
        with pytest.raises(AttributeError):
            setattr(kb, name, "mine")
    copy = pickle.loads(pickle.dumps(kb))
    assert copy.infer({"fever": "yes"}).to_dict() == kb.infer({"fever": "yes"}).to_dict()


def test_one_knowledge_base_serves_many_threads():
    def serve(kb, heat):
        now = kb.consult({"Fever": "YES @ 0.9", "temperature": heat}, "all")
        return now.result.to_json("disease is flu"), str(now.explain()), now.next_question.name

    heats = [36 + step / 8 for step in range(32)]
    shared, interval = evshell.load("flu"), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(lambda heat: serve(shared, heat), heats))
    finally:
        sys.setswitchinterval(interval)
    alone = evshell.load("flu")
    assert together == [serve(alone, heat) for heat in heats]


def test_the_process_is_left_as_it_was():
    script = """
import csv, decimal, gc, logging, os, random, signal, sys, warnings
import lark, numpy as np

def settings():
    return [
        dict(os.environ), os.getcwd(), gc.get_threshold(), gc.isenabled(), sys.getrecursionlimit(),
        csv.field_size_limit(), logging.root.manager.disable, logging.root.handlers[:],
        warnings.filters[:], signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM),
        np.geterr(), random.getstate(), np.random.get_state()[1].tolist(),
        decimal.getcontext().prec,
    ]

before = settings()
gc.disable = gc.enable = gc.freeze = None  # not even for a moment
import evshell
kb = evshell.load("flu")
now = kb.consult("fever=yes", "all")
str(now.result), str(now.explain()), now.settled, kb.lint(), kb.test()
kb.batch({"fever": ["yes", "no"] * 5000})
changed = [(old, new) for old, new in zip(before, settings()) if old != new]
assert not changed, changed
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
