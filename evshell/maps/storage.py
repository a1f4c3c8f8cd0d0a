"""What the way that a raster is stored means for reading it."""

import os
from math import ceil
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from evshell.language.tokens import as_number

_ESRI_GRIDS, _ESRI_NODATA = ("AAIGrid", "EHdr"), -9999.0  # their default, if the header has none
_HUGE = 3.4e38  # writers round the largest float32, their usual nodata value, in many ways


class Nodata:
    """The stored figures of a band that mean "no value".

    GDAL reports one, and applies netCDF's `valid_range`. The CF conventions (section 2.5.1) also
    allow several `missing_value`s beside `_FillValue`, and a `valid_min` or `valid_max` alone.
    """

    def __init__(self, dataset: Any, band: int) -> None:
        nodata = dataset.nodatavals[band - 1]
        if nodata is None and dataset.driver in _ESRI_GRIDS:
            nodata = _ESRI_NODATA
        tags = dataset.tags(band) if dataset.driver == "netCDF" else {}
        self._tests: list[tuple[np.ufunc, Any]] = [(np.equal, nodata)]
        for name, test in (
            ("missing_value", np.equal),
            ("valid_min", np.less),
            ("valid_max", np.greater),
        ):
            texts = tags.get(name, "").strip("{}").split(",")
            self._tests += [(test, as_number(text)) for text in texts]

    def blank_out(self, stored: NDArray[Any], values: NDArray[Any]) -> None:
        """Put NaN in `values` wherever `stored` has no value."""
        for test, figure in self._tests:
            if figure is None or np.isnan(figure):
                continue
            if test is np.equal and abs(figure) >= _HUGE:
                values[np.abs(stored) >= _HUGE] = np.nan
            elif stored.dtype.kind == "f":
                values[test(stored, figure)] = np.nan
            elif figure % 1 == 0:  # a fraction is in unpacked units, against the conventions
                values[test(stored, int(figure))] = np.nan


def has_plain_rows(dataset: Any) -> bool:
    """Whether GDAL may read it straight from the file, past its cache.

    That saves a third of the time, but would not notice that a file is cut short.
    """
    plain = dataset.driver == "GTiff" and dataset.count == 1 and not dataset.compression
    in_rows = dataset.block_shapes[0][1] == dataset.width
    return plain and in_rows and os.path.isfile(dataset.name) and is_whole(dataset)


def is_whole(dataset: Any) -> bool:
    """Whether a GeoTIFF's file holds every one of its blocks."""
    rows, columns = dataset.block_shapes[0]
    down, across = range(ceil(dataset.height / rows)), range(ceil(dataset.width / columns))
    blocks = [f"{j}_{i}" for i in down for j in across]
    offsets = [int(dataset.get_tag_item(f"BLOCK_OFFSET_{b}", "TIFF", 1) or 0) for b in blocks]
    last = blocks[offsets.index(max(offsets))]
    size = int(dataset.get_tag_item(f"BLOCK_SIZE_{last}", "TIFF", 1) or 0)
    return all(offsets) and max(offsets) + size <= os.path.getsize(dataset.name)


def mosaic_with_nodata(dataset: Any, band: int) -> str | None:
    """The XML of a VRT whose gaps GDAL would read as 0, changed so that they are NaN."""
    if dataset.driver != "VRT" or dataset.nodatavals[band - 1] is not None:
        return None
    root = ElementTree.fromstring(dataset.tags(ns="xml:VRT").get("xml:VRT", "<VRTDataset/>"))
    element = root.find(f"VRTRasterBand[{band}]")
    if element is None or element.get("subClass"):  # warped or computed, and so no mosaic
        return None
    if element.get("dataType") != "Float32":
        element.set("dataType", "Float64")
    ElementTree.SubElement(element, "NoDataValue").text = "nan"
    return ElementTree.tostring(root, "unicode")
