"""A small invented valley to try maps on: `python -m evshell.maps.sample [FOLDER]`."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import rasterio
import shapely

CRS = "EPSG:32610"
WEST, SOUTH, CELL, ROWS, COLUMNS = 500_000, 4_500_000, 20, 150, 200


def _river(east: Any) -> Any:
    """Metres north of the southern edge."""
    return 1300 + 350 * np.sin(east / 600)


def _height(east: Any, north: Any) -> Any:
    away = np.abs(north - _river(east))
    spurs = np.sin(east / 230 + north / 700) + 0.4 * np.sin(east / 110 - north / 260)
    return 1900 + 0.03 * east + 520 * np.sin(away / 1300) ** 2 + 55 * spurs * np.tanh(away / 600)


def _write_shapes(path: Path, shapes: list[Any]) -> None:
    placed = shapely.transform(shapes, lambda points: np.add(points, (WEST, SOUTH)))
    pyogrio.raw.write(path, shapely.to_wkb(placed), [], [], crs=CRS, geometry_type="Unknown")


def write_sample(name: str) -> None:
    """Elevation with a lake, food with a gap, a river, a trail, a survey area and known sites."""
    folder = Path(name)
    folder.mkdir(parents=True)
    east, north = np.meshgrid(np.arange(COLUMNS) + 0.5, ROWS - np.arange(ROWS) - 0.5)
    east, north = east * CELL, north * CELL
    heights = np.maximum(_height(east, north), 1925).astype(np.float32)
    transform = rasterio.Affine(CELL, 0, WEST, 0, -CELL, SOUTH + ROWS * CELL)
    food = np.clip((2500 - heights) / 700, 0, 1)
    food[np.hypot(east - 3200, north - 2100) < 400] = -1
    for name, values in ("elevation", heights), ("food", food):
        with rasterio.open(
            folder / f"{name}.tif", "w", "GTiff", COLUMNS, ROWS, 1, CRS, transform, "float32", -1
        ) as dataset:
            dataset.write(values, 1)
    along = np.arange(-200.0, 4300, 50)
    _write_shapes(folder / "streams.gpkg", [shapely.linestrings(along, _river(along))])
    trail = [(900, -100), (1100, 700), (1700, 1200), (1900, 2100), (2400, 3100)]
    _write_shapes(folder / "trails.gpkg", [shapely.LineString(trail)])
    _write_shapes(folder / "nests.gpkg", list(shapely.points([(600, 2300), (3100, 400)])))
    sightings = np.random.default_rng(1).uniform((0, 150), (COLUMNS * CELL, 1100), (40, 2))
    sightings[:, 1] += _river(sightings[:, 0])  # on the side of the valley that faces south
    _write_shapes(folder / "sightings.gpkg", list(shapely.points(sightings)))
    area = shapely.Polygon([(100, 300), (3900, 100), (3800, 2800), (1800, 2950), (200, 2600)])
    _write_shapes(folder / "survey.gpkg", [area])
    slope = np.degrees(np.arctan(np.hypot(*np.gradient(heights.astype(float), CELL))))
    to_trail = shapely.distance(shapely.points(east, north), shapely.LineString(trail))
    odds = shapely.contains_xy(area, east, north) * np.exp(slope / 6 - to_trail / 600)
    _write_slides(folder / "slides.csv", east, north, odds.ravel())


def _write_slides(path: Path, east: Any, north: Any, odds: Any) -> None:
    random = np.random.default_rng(2)
    cells = random.choice(odds.size, 180, replace=False, p=odds / odds.sum())
    rows = [
        f"{WEST + east.flat[cell]:.0f},{SOUTH + north.flat[cell]:.0f},{2010 + i % 15}\n"
        for i, cell in enumerate(cells)
    ]
    path.write_text("x,y,year\n" + "".join(rows))


if __name__ == "__main__":
    target = sys.argv[1] if len(sys.argv) > 1 else "valley"
    if Path(target).exists():
        sys.exit(f"{target} exists already; name a new folder")
    write_sample(target)
