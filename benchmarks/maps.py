"""`evshell map habitat` against the paper's formulas in whole-array NumPy, file to file.

    python benchmarks/maps.py [SIDE] [--width N] [--tiled] [--derived] [--alone] [--folder PATH]

Both run as whole processes on the same six float32 layers and write the same four maps, which are
then compared. `--derived` has evshell work out aspect and three distances as well, with no peer.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import rasterio

RANGES = {
    "aspect": (0, 360),
    "food": (0, 0.99),
    "trail_distance": (1, 900),
    "water_distance": (1, 600),
    "nest_distance": (1, 1500),
    "altitude": (1500, 2800),
}
MAPS = ("site_bird_bel", "site_bird_pl", "site_bird_width", "conflict")
CRS, CELL, WEST, NORTH = "EPSG:32610", 10, 400_000, 4_600_000


def formulas(aspect, food, trail_distance, water_distance, nest_distance, altitude):
    """Lorup's map-calculator steps: pool the support for, pool that against, and combine."""
    facing = np.where(aspect == -1, 0.5, np.where((aspect > 112) & (aspect < 248), 0.75, 0.25))
    b = 1 - (1 - facing) * (1 - food)
    n = 1 - (
        np.clip(trail_distance / 300, 0, 1)
        * np.clip(water_distance / 200, 0, 1)
        * np.clip(nest_distance / 500, 0, 1)
        * np.where(altitude > 2400, 0.05, 1)
    )
    belief = b * (1 - n) / (1 - b * n)
    plausibility = 1 - n * (1 - b) / (1 - b * n)
    return belief, plausibility, plausibility - belief, b * n


def run_peer(folder):
    layers = {}
    for name in RANGES:
        with rasterio.open(folder / f"{name}.tif") as dataset:
            layers[name], profile = dataset.read(1), dataset.profile
    (folder / "numpy").mkdir(exist_ok=True)
    for name, values in zip(MAPS, formulas(**layers), strict=True):
        with rasterio.open(folder / "numpy" / f"{name}.tif", "w", **profile) as dataset:
            dataset.write(values.astype(np.float32), 1)


def write_layers(folder, height, width, tiled):
    profile = {"driver": "GTiff", "height": height, "width": width, "count": 1, "tiled": tiled}
    profile |= {"dtype": "float32", "nodata": -9999, "crs": CRS, "bigtiff": "if_safer"}
    profile["transform"] = rasterio.Affine(CELL, 0, WEST, 0, -CELL, NORTH)
    random = np.random.default_rng(1)
    for name, (low, high) in RANGES.items():
        with rasterio.open(folder / f"{name}.tif", "w", **profile) as dataset:
            for top in range(0, height, 256):
                rows = min(256, height - top)
                values = low + (high - low) * random.random((1, rows, width), np.float32)
                dataset.write(values, window=((top, top + rows), (0, width)))


def write_features(folder, height, width):
    """Wandering lines of 100 segments of 30 m, and points: a few to every square kilometre."""
    import pyogrio
    import shapely

    random, count = np.random.default_rng(2), max(height * width // 50_000, 1)
    for name in "trail", "water", "nest":
        starts = (WEST, NORTH) + random.random((count, 1, 2)) * (width * CELL, -height * CELL)
        heading = np.cumsum(random.normal(0, 0.3, (count, 101)), 1) + random.random((count, 1)) * 7
        lines = starts + 30 * np.cumsum(np.stack([np.cos(heading), np.sin(heading)], 2), 1)
        shapes = shapely.points(starts[:, 0]) if name == "nest" else shapely.linestrings(lines)
        path, stored = folder / f"{name}.gpkg", shapely.to_wkb(shapes)
        pyogrio.raw.write(path, stored, [], [], crs=CRS, geometry_type="Unknown")


def measure(*command):
    """Seconds on the clock, seconds of CPU and peak megabytes."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def largest_difference(folder):
    worst = []
    for name in MAPS:
        ours, theirs = (rasterio.open(folder / by / f"{name}.tif") for by in ("evshell", "numpy"))
        with ours, theirs:
            for _, window in ours.block_windows():
                worst.append(np.abs(ours.read(window=window) - theirs.read(window=window)).max())
    return np.max(worst)


def compare(folder, options):
    layers = {name: folder / f"{name}.tif" for name in RANGES}
    if options.derived:
        layers["aspect"] = f"aspect:{layers['altitude']}"
        for name in "trail", "water", "nest":
            layers[f"{name}_distance"] = f"distance:{folder / name}.gpkg"
    words = [f"{name}={layer}" for name, layer in layers.items()]
    commands = {"evshell": ["-m", "evshell", "map", "habitat", *words, "--no-preview", "-o"]}
    commands["evshell"].append(folder / "evshell")
    if options.threads:
        commands["evshell"] += ["--threads", options.threads]
    if not (options.alone or options.derived):
        commands["numpy"] = [__file__, "--step", "peer", "--folder", folder]
    runs = {name: [] for name in commands}
    for _ in range(options.repeats):
        for name, command in commands.items():
            shutil.rmtree(folder / name, ignore_errors=True)
            runs[name].append(measure(*command))
    for name, (seconds, cpu, megabytes) in ((name, min(each)) for name, each in runs.items()):
        print(f"{name:8} {seconds:6.2f} s  {cpu:6.2f} s of CPU  {megabytes:6.0f} MB")
    if "numpy" in runs:
        difference = largest_difference(folder)
        ratio = min(runs["numpy"])[0] / min(runs["evshell"])[0]
        print(f"{ratio:.2f} times as fast; the maps differ by at most {difference:.1e}")
        if not difference <= 1e-5:
            sys.exit("the maps disagree")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("side", type=int, nargs="?", default=6000)
    parser.add_argument("--width", type=int, help="columns, if not as many as the rows")
    parser.add_argument("--tiled", action="store_true", help="store the layers in tiles")
    parser.add_argument("--derived", action="store_true")
    parser.add_argument("--alone", action="store_true", help="skip the peer, for large sizes")
    parser.add_argument("--threads", type=int, help="evshell's, if not its default")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keep the layers here, and reuse them")
    parser.add_argument("--step", choices=["layers", "peer"], help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step == "peer":
        return run_peer(options.folder)
    if options.step == "layers":
        size = options.side, options.width or options.side
        write_layers(options.folder, *size, options.tiled)
        return write_features(options.folder, *size)
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(exist_ok=True)
        if not (folder / "nest.gpkg").exists():
            # In a process of its own: a child's peak memory starts from its parent's.
            measure(__file__, *sys.argv[1:], "--step", "layers", "--folder", folder)
        return compare(folder, options)


if __name__ == "__main__":
    main()
