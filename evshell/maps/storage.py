"""What the way that a raster is stored means for reading it."""

import os
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from evshell.maps.grid import Values, Window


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
    down, across = range(-(-dataset.height // rows)), range(-(-dataset.width // columns))
    blocks = [f"{j}_{i}" for i in down for j in across]
    offsets = [int(dataset.get_tag_item(f"BLOCK_OFFSET_{b}", "TIFF", 1) or 0) for b in blocks]
    last = blocks[offsets.index(max(offsets))]
    size = int(dataset.get_tag_item(f"BLOCK_SIZE_{last}", "TIFF", 1) or 0)
    return all(offsets) and max(offsets) + size <= os.path.getsize(dataset.name)


def mosaic_tiles(dataset: Any, band: int) -> Values | None:
    """The top, left, height and width of each tile of a VRT, whose gaps GDAL would read as 0."""
    if dataset.driver != "VRT" or dataset.nodatavals[band - 1] is not None:
        return None
    text = dataset.tags(ns="xml:VRT").get("xml:VRT", "<VRTDataset/>")
    parts = ElementTree.fromstring(text).findall(f"VRTRasterBand[{band}]/*")
    places: list[Any] = [part.find("DstRect") for part in parts if part.tag.endswith("Source")]
    if not places or None in places:
        return None
    keys = "yOff", "xOff", "ySize", "xSize"
    return np.array([[float(place.get(key)) for key in keys] for place in places])


def between_tiles(tiles: Values, window: Window) -> NDArray[np.bool_]:
    starts = tiles[:, :2] - (window.top, window.left)
    # A tile holds the cells whose centres it covers.
    low, high = (
        np.ceil(edge - 0.5).clip(0, window.shape).astype(int)
        for edge in (starts, starts + tiles[:, 2:])
    )
    gaps = np.ones(window.shape, bool)
    for top, left, bottom, right in np.hstack([low, high])[(high > low).all(axis=1)]:
        gaps[top:bottom, left:right] = False
    return gaps
