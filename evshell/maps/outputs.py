"""The GeoTIFFs of a run: writing them, and reading them back."""

import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.errors import RasterioError

from evshell.engine import Progress
from evshell.errors import Error, option
from evshell.io.fingerprints import is_remembered
from evshell.maps.folder import Folder
from evshell.maps.grid import Grid, Values, Window
from evshell.maps.mapper import Mapper
from evshell.maps.products import ERROR, Product
from evshell.maps.rasters import gdal_cause, open_raster
from evshell.maps.stack import CellCounts
from evshell.maps.storage import is_whole
from evshell.run.blocks import run_blocks

_MOST_THREADS = 3  # each holds some 30 MB, and the whole should stay under 400
# Or GDAL would write out the rest of an interrupted map before letting it be deleted.
_NO_FILLING = {"sparse_ok": True, "write_empty_tiles_synchronously": True}


@dataclass(frozen=True)
class MapFiles:
    folder: Folder
    grid: Grid
    products: Sequence[Product]
    counts: CellCounts
    profile: dict[str, Any]  # how each file is stored

    def path(self, product: Product) -> Path:
        return self.folder.current(product.file)

    def blocks(self, *products: Product) -> Iterator[tuple[Window, Values]]:
        """A map, or the mean of two, a block at a time."""
        with ExitStack() as files:
            first, *others = (files.enter_context(open_raster(self.path(p))) for p in products)
            for window in self.grid.window.split(*first.block_shapes[0]):
                figures = first.read(1, window=window.ranges)
                for other in others:
                    figures = (figures + other.read(1, window=window.ranges)) / 2
                yield window, figures

    @property
    def earlier(self) -> list[Path]:
        """Maps of other queries or modes in the folder. They are kept, since they may be wanted."""
        own = set(map(self.path, self.products))
        return sorted(filter(is_remembered, set(self.folder.path.glob("*.tif")) - own))


def write_maps(
    mapper: Mapper,
    folder: Folder,
    *,
    compress: bool = False,
    scheduler: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> MapFiles:
    grid, shape, counts = mapper.stack.grid, mapper.block_shape(), CellCounts()
    threads = threads or min(os.cpu_count() or 1, _MOST_THREADS)
    cells = grid.height * grid.width
    if not compress:
        _check_room(folder.path, 4 * cells * len(mapper.products))
    profile = _profile(grid, shape, compress)
    with _writing(folder) as files:
        datasets = {p: files.enter_context(_create(folder, p, profile)) for p in mapper.products}
        blocks = run_blocks(mapper, grid.window.split(*shape), scheduler, threads, progress)
        for block in files.enter_context(closing(blocks)):
            maps = dict(zip(mapper.products, block.maps, strict=True))
            if block.errors is not None:
                maps[ERROR] = block.errors
                if ERROR not in datasets:
                    datasets[ERROR] = files.enter_context(_create(folder, ERROR, profile))
            for product, values in maps.items():
                band = values.reshape(1, *block.window.shape)  # or rasterio would copy it
                datasets[product].write(band, window=block.window.ranges)
            counts.add(block.counts)
            if progress:
                progress("Mapping", counts.cells / cells)
        _finish(datasets, ERROR in datasets)
    if ERROR not in datasets:
        folder.outdate(ERROR.file)
        folder.outdate(ERROR.style)
    return MapFiles(folder, grid, list(datasets), counts, profile)


def add_map(
    written: MapFiles, product: Product, blocks: Iterable[tuple[Window, Values]]
) -> MapFiles:
    """One more, which is worked out from the finished maps."""
    with _writing(written.folder) as files:
        dataset = files.enter_context(_create(written.folder, product, written.profile))
        for window, values in blocks:
            dataset.write(values, 1, window=window.ranges)
        _finish({product: dataset}, ERROR in written.products)
    return replace(written, products=[*written.products, product])


@contextmanager
def _writing(folder: Folder) -> Iterator[ExitStack]:
    try:
        with ExitStack() as files:
            yield files
    except RasterioError as error:
        raise Error(
            f"cannot write the maps in {folder.path}; the disk may be full ({gdal_cause(error)})"
        ) from None


def _check_room(folder: Path, needed: int) -> None:
    disk = shutil.disk_usage(folder)
    if disk.total and needed > disk.free:  # some network drives report no size at all
        raise Error(
            f"cannot write the maps in {folder}: they need {needed / 1e6:,.1f} MB, and the disk "
            f"has {disk.free / 1e6:,.1f} MB free. Try {option('--compress', 'compress=True')}, "
            "or fewer queries"
        )


def _profile(grid: Grid, block: tuple[int, int], compress: bool) -> dict[str, Any]:
    """The files' blocks are the windows, so that GDAL need not hold any back."""
    profile = {
        "driver": "GTiff",
        "bigtiff": "if_safer",
        "count": 1,
        "dtype": "float32",
        "width": grid.width,
        "height": grid.height,
        "crs": grid.crs,
        "transform": grid.transform,
        "blockysize": block[0],
    }
    if block[1] != grid.width:
        profile.update(tiled=True, blockxsize=block[1])
    if compress:
        profile.update(compress="deflate", predictor=3)
    return profile


def _create(folder: Folder, product: Product, profile: dict[str, Any]) -> Any:
    path = folder.draft(product.file)
    # With no nodata value, blocks of `error` that are never written are filled with 0.
    own = {} if product == ERROR else {"nodata": np.nan, **_NO_FILLING}
    mode = path.stat().st_mode
    path.unlink()  # ext4 waits for the disk on closing a file that was opened over another
    dataset = open_raster(path, "w", **profile, **own)
    with suppress(OSError):  # a drive may have no permissions
        path.chmod(mode)
    return dataset


def _finish(datasets: dict[Product, Any], approximate: bool) -> None:
    for product, dataset in datasets.items():
        dataset.set_band_description(1, product.name)
        tags = {f"CLASS_{code}": name for code, name in product.legend.items()}
        if approximate and product.kind not in ("layer", "error"):
            tags["APPROXIMATE"] = "where error.tif, the 95% bound, is above 0"
        dataset.update_tags(TIFFTAG_SOFTWARE="evshell", **tags)
        dataset.close()
        # GDAL only logs a failure to write the last of a file, as on a full disk.
        with open_raster(dataset.name) as again:
            if not is_whole(again):
                raise RasterioError(f"{product.file} is cut short")
