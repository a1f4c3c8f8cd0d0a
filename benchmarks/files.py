"""The rows that run from file to file. Each times a whole process, and reports its memory."""

import csv
import shutil
import tempfile
from itertools import islice
from pathlib import Path

from benchmarks import inputs, maps, tables
from benchmarks.measuring import Measurement, per_case

ROWS = 1_000_000


def table(size: int, seed: int) -> Measurement:
    work, _ = inputs.one_case("clinic", size, seed)
    names = [f"fault_{h}_{bound}" for h in work.frames["fault"] for bound in ("bel", "pl")]
    with tempfile.TemporaryDirectory() as folder:
        kb, given, results = (Path(folder, name) for name in ("kb.ev", "cases.csv", "results.csv"))
        kb.write_text(str(work))
        tables.write_cases(work, ROWS, seed, given)
        seconds, _, megabytes = maps.measure("-m", "evshell", "batch", kb, given, "-o", results)
        with results.open(encoding="utf-8") as file:
            rows = islice(csv.DictReader(file), inputs.COMPARED)
            answer = [float(row[name]) for row in rows for name in names]
    return per_case(Measurement(seconds, answer, megabytes=megabytes), ROWS)


def habitat(by: str, side: int) -> Measurement:
    """By `evshell` or by `numpy`. The answer is three rows of each map."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        maps.measure(maps.__file__, side, "--step", "layers", "--folder", folder)
        layers = [f"{name}={folder / name}.tif" for name in maps.RANGES]
        command = {
            "evshell": [
                "-m",
                "evshell",
                "map",
                "habitat",
                *layers,
                "--no-preview",
                "-o",
                folder / by,
            ],
            "numpy": [maps.__file__, "--step", "peer", "--folder", folder],
        }[by]
        runs, answer = [], []
        for _ in range(4):
            shutil.rmtree(folder / by, ignore_errors=True)
            runs.append(maps.measure(*command))
        for name in maps.MAPS:
            with maps.rasterio.open(folder / by / f"{name}.tif") as dataset:
                for row in (0, side // 2, side - 1):
                    answer += dataset.read(1, window=((row, row + 1), (0, side)))[0].tolist()
    seconds, _, megabytes = min(runs)
    return Measurement(seconds, answer, megabytes=megabytes)
