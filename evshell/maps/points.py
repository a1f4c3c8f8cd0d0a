"""The rows of a table as features: points by their coordinates, or shapes written as WKT."""

from typing import Any

import numpy as np
import shapely
from rasterio.crs import CRS

from evshell.errors import Error
from evshell.io.layout import loose_name
from evshell.io.numbers import Mark, plain_number
from evshell.io.reading import read_table
from evshell.io.table import DataTable
from evshell.language.tokens import as_number
from evshell.maps.vectors import Features
from evshell.words import in_words, listed

_X, _Y = "x easting point_x x_coord", "y northing point_y y_coord"
_LON, _LAT = "lon long lng longitude decimalLongitude", "lat latitude decimalLatitude"


def read_points(
    file: str, sheet: str | None, crs: Any, encoding: str | None, decimal: Mark | None
) -> Features:
    """`crs` is that of x and y. Without it, longitude and latitude are the surer pair."""
    headings = _X, _Y, _LON, _LAT, "wkt"
    table = read_table(file, encoding, sheet, " ".join(headings).split(), decimal=decimal)
    x, y, lon, lat, wkt = (_column(table, names) for names in headings)
    remarks = list(table.notes)
    if lon and lat and not (x and y and crs):
        if x and y:
            remarks.append(f"{file} has two pairs of coordinates; took longitude and latitude.")
        if not (crs and crs.is_geographic):
            crs = CRS.from_epsg(4326)
        shapes = _points(table, lon[0], lat[0], in_degrees=True)
    elif x and y:
        shapes = _points(table, x[0], y[0], in_degrees=False)
    elif wkt:
        shapes = shapely.from_wkt(table.frame[:, wkt[0]].to_numpy(), on_invalid="ignore")
    else:
        raise Error(
            f"{file} needs the columns `x` and `y`, or `lon` and `lat`; "
            f"it has {listed(table.header)}"
        )
    if lines := table.lines[shapely.is_missing(shapes)].astype(str).tolist():
        remarks.append(f"{file}: no place can be read on these lines: {in_words(lines)}.")
    columns = zip(table.header, table.frame, strict=True)
    return Features(file, crs, shapes, {name: c.to_numpy() for name, c in columns}, remarks)


def _column(table: DataTable, names: str) -> list[int]:
    """The places of the columns that have one of these names."""
    wanted = set(map(loose_name, names.split()))
    return [place for place, name in enumerate(table.header) if loose_name(name) in wanted]


def _points(table: DataTable, x: int, y: int, in_degrees: bool) -> Any:
    """None for a row that lacks either number."""
    mark = table.mark(x) or table.mark(y)  # a pair is written in one way
    coordinates = np.empty((table.frame.height, 2))
    for row, cells in enumerate(table.frame[:, [x, y]].fill_null("").iter_rows()):
        try:
            # Degrees never reach a thousand, so their only mark is the decimal one.
            texts = [c.replace(",", ".") if in_degrees else plain_number(c, mark) for c in cells]
        except Error as error:
            raise Error(f"{table.place(row)}: {error}") from None
        coordinates[row] = [as_number(plain_number(text, "point")) for text in texts]
    points = shapely.points(coordinates)
    points[np.isnan(coordinates).any(axis=1)] = None
    return points
