"""The Aralia fault trees, beside SCRAM."""

import csv
import gzip
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import evshell
from benchmarks.field_workloads import fault_tree
from benchmarks.measuring import Measurement, best_of, data_folder, ready
from benchmarks.rows import SEED, Row

BEYOND_SCRAM = "das9701", "nus9601"
NEGATING = "cea9601", "das9601"  # when imprecise, their events can both help and harm


def _files(*left_out: str) -> tuple[str, ...]:
    """All the trees that are at hand; or one to be missed, if none is."""
    names = sorted(path.name for path in (data_folder() / "fault_trees").glob("*.xml.gz"))
    kept = (name for name in names or ["baobab1.xml.gz"] if not name.startswith(left_out))
    return tuple(f"fault_trees/{name}" for name in kept)


def asked(call: str, path: str, imprecise: bool = False) -> Measurement:
    """From a freshly loaded tree to its top event's Bel and Pl, or to an explanation of them."""
    text, exact = fault_tree(Path(path), imprecise), []

    def load() -> evshell.KnowledgeBase:
        kb = evshell.loads(text)
        ready()
        return kb

    def solve(kb: evshell.KnowledgeBase) -> list[float]:
        result = kb.infer()
        (row,) = result.report().rows
        if call != "query":
            getattr(result, call)(text.rpartition("query ")[2])
        exact.append(result.exact)
        return list(row.figures["ds"])

    return replace(best_of(solve, load), exact=all(exact))


def loaded_and_asked(path: str) -> Measurement:
    """Loading counts, since SCRAM's time includes reading its file."""
    found = asked("query", path)
    return replace(found, seconds=found.seconds + (found.loading or 0), loading=None)


def scram(path: str) -> Measurement:
    """The whole program, listing no cut set of more than one event. It prints only six digits, so
    the answer is that of `answers.csv`, where that has one that agrees."""
    tree, report = Path(tempfile.gettempdir(), "tree.xml"), Path(tempfile.gettempdir(), "out.xml")
    tree.write_bytes(gzip.decompress(Path(path).read_bytes()))
    command = ["scram", "--bdd", "--probability", "true", "-l", "1", tree, "-o", report]

    def solve(_: None) -> list[float]:
        ready()
        subprocess.run(command, check=True)
        return []

    found = best_of(solve)
    printed = float(next(ElementTree.parse(report).iter("sum-of-products")).attrib["probability"])
    stated = _known(path)
    if stated and abs(stated[0] / printed - 1) > 1e-5:
        raise ValueError(f"SCRAM gives {printed} for {Path(path).name}")
    return replace(found, answer=stated)


def _known(path: str) -> list[float]:
    rows = csv.DictReader(Path(path).with_name("answers.csv").read_text().splitlines())
    own = [row for row in rows if Path(path).name.startswith(row["tree"] + ".")]
    return [float(row["probability"]) for row in own if row["probability"]] * 2


ROWS = [
    Row(
        "fault trees with their loading, summed",
        ("trees.loaded_and_asked", SEED),
        "SCRAM",
        ("trees.scram", SEED),
        1,
        files=_files(*BEYOND_SCRAM),
        overall="sum",
        needs=("scram",),
        digits=9,
    ),
    Row(
        "imprecise fault trees, summed",
        ("trees.asked", "query", SEED, True),
        "SCRAM, on the precise trees",
        ("trees.scram", SEED),
        1 / 2,
        same_work=False,
        files=_files(*BEYOND_SCRAM, *NEGATING),
        overall="sum",
        needs=("scram",),
    ),
    *(
        Row(
            f"{call} on fault trees",
            ("trees.asked", call, SEED),
            "one query",
            ("trees.asked", "query", SEED),
            1 / 10,
            files=("fault_trees/edf9204.xml.gz", "fault_trees/edfpa14q.xml.gz"),
        )
        for call in ("why", "sensitivity")
    ),
]
