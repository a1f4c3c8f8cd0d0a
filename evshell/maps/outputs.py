"""The GeoTIFFs of a run: writing them, and reading them back."""

import math
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.errors import RasterioError

from evshell.engine.options import Progress
from evshell.errors import Error
from evshell.maps.folder import Folder
from evshell.maps.grid import Grid, Values
from evshell.maps.mapper import ERROR, NO_VERDICT, TIED, Block, Mapper, Product, Tally
from evshell.maps.rasters import gdal_cause, open_raster
from evshell.maps.storage import is_whole
from evshell.run.blocks import run_blocks

_MOST_THREADS = 3  # each holds some 30 MB, and the whole should stay under 400
_SIDECARS = (".aux.xml", ".ovr")  # a GIS's statistics and overviews, of the map being replaced
# Or GDAL would write out the rest of an interrupted map before letting it be deleted.
_NO_FILLING = {"sparse_ok": True, "write_empty_tiles_synchronously": True}


@dataclass(frozen=True)
class Written:
    folder: Folder
    grid: Grid
    products: Sequence[Product]
    tally: Tally

    def path(self, product: Product) -> Path:
        return self.folder.current(product.file)

    def thumbnail(self, product: Product, side: int) -> Values:
        sizes = self.grid.height, self.grid.width
        counts = [math.ceil(size * min(1, side / max(sizes))) for size in sizes]
        rows, columns = (
            ((np.arange(count) + 0.5) * size / count).astype(np.intp)
            for size, count in zip(sizes, counts, strict=True)
        )
        figures = self.figures_at(product, rows.repeat(len(columns)), np.tile(columns, len(rows)))
        return figures.reshape(counts)

    def figures_at(self, product: Product, rows: Any, columns: Any) -> Values:
        """In many cells, reading each block that holds any just once."""
        figures = np.empty(len(rows), np.float32)
        with open_raster(self.path(product)) as dataset:
            height, width = dataset.block_shapes[0]
            blocks = rows // height * self.grid.width + columns // width
            order = np.argsort(blocks, kind="stable")
            for cells in np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1):
                i, j = rows[cells], columns[cells]
                window = (i.min(), i.max() + 1), (j.min(), j.max() + 1)
                figures[cells] = dataset.read(1, window=window)[i - i.min(), j - j.min()]
        return figures

    def blocks(self, *products: Product) -> Iterator[list[Values]]:
        """Maps side by side, a block at a time."""
        with ExitStack() as files:
            datasets = [files.enter_context(open_raster(self.path(each))) for each in products]
            for window in self.grid.windows(*datasets[0].block_shapes[0]):
                yield [dataset.read(1, window=window.ranges) for dataset in datasets]


def write_maps(
    mapper: Mapper,
    folder: Folder,
    *,
    compress: bool = False,
    scheduler: str | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Written:
    grid, shape, tally = mapper.stack.grid, mapper.block_shape(), Tally()
    threads = threads or min(os.cpu_count() or 1, _MOST_THREADS)
    if not compress:
        _check_room(folder.path, 4 * grid.height * grid.width * len(mapper.products))
    try:
        with ExitStack() as datasets:
            files = _Files(folder, grid, shape, datasets)
            files.profile |= {"compress": "deflate", "predictor": 3} if compress else {}
            for product in mapper.products:
                files.create(product)
            blocks = run_blocks(mapper, grid.windows(*shape), scheduler, threads, progress)
            with closing(blocks):
                for block in blocks:
                    files.write(mapper.products, block)
                    tally.add(block.tally)
                    if progress:
                        progress("Mapping", tally.cells / (grid.height * grid.width))
            files.finish()
    except RasterioError as error:
        raise Error(
            f"cannot write the maps in {folder.path}; the disk may be full ({gdal_cause(error)})"
        ) from None
    if ERROR not in files.datasets and _is_ours(folder.path / ERROR.file):
        folder.outdate(ERROR.file)
    return Written(folder, grid, list(files.datasets), tally)


def _check_room(folder: Path, needed: int) -> None:
    disk = shutil.disk_usage(folder)
    if disk.total and needed > disk.free:  # some network drives report no size at all
        raise Error(
            f"cannot write the maps in {folder}: they need {needed / 1e6:,.1f} MB, and the disk "
            f"has {disk.free / 1e6:,.1f} MB free. Try --compress, or fewer maps with --for"
        )


def earlier_maps(written: Written) -> list[Path]:
    """Those of other queries or modes. They are kept, since they may be wanted."""
    own = {product.file for product in written.products}
    others = (path for path in written.folder.path.glob("*.tif") if path.name not in own)
    return sorted(filter(_is_ours, others))


def _is_ours(path: Path) -> bool:
    with suppress(RasterioError, OSError), open_raster(path) as dataset:
        return bool(dataset.tags().get("TIFFTAG_SOFTWARE") == "evshell")
    return False


class _Files:
    def __init__(
        self, folder: Folder, grid: Grid, shape: tuple[int, int], closings: ExitStack
    ) -> None:
        self._folder, self._closings = folder, closings
        self.datasets: dict[Product, Any] = {}
        self.profile = {"width": grid.width, "height": grid.height, "count": 1, "dtype": "float32"}
        self.profile |= {"crs": grid.crs, "transform": grid.transform, "bigtiff": "if_safer"}
        # The files' blocks are the windows, so that GDAL need not hold any back.
        self.profile |= {"driver": "GTiff", "blockysize": shape[0]}
        if shape[1] != grid.width:
            self.profile |= {"tiled": True, "blockxsize": shape[1]}

    def create(self, product: Product) -> Any:
        path = self._folder.draft(product.file)
        for end in _SIDECARS:
            self._folder.outdate(product.file + end)
        # With no nodata value, blocks of `error` that are never written are filled with 0.
        own = {} if product == ERROR else {"nodata": np.nan, **_NO_FILLING}
        mode = path.stat().st_mode
        path.unlink()  # ext4 waits for the disk on closing a file that was opened over another
        dataset = self._closings.enter_context(open_raster(path, "w", **self.profile, **own))
        with suppress(OSError):  # a drive may have no permissions
            path.chmod(mode)
        dataset.set_band_description(1, product.name)
        tags = {f"CLASS_{code}": name for code, name in legend(product).items()}
        dataset.update_tags(TIFFTAG_SOFTWARE="evshell", **tags)
        self.datasets[product] = dataset
        return dataset

    def write(self, products: Sequence[Product], block: Block) -> None:
        maps = list(zip(products, block.maps, strict=True))
        if block.errors is not None:
            maps.append((ERROR, block.errors))
        for product, values in maps:
            dataset = self.datasets.get(product) or self.create(product)
            # With a band axis, rasterio makes no copy.
            dataset.write(values.reshape(1, *block.window.shape), window=block.window.ranges)

    def finish(self) -> None:
        for product, dataset in self.datasets.items():
            if ERROR in self.datasets and product.kind not in ("layer", "error"):
                dataset.update_tags(APPROXIMATE="where error.tif, the 95% bound, is above 0")
            dataset.close()
            # GDAL only logs a failure to write the last of a file, as on a full disk.
            with open_raster(dataset.name) as again:
                if not is_whole(again):
                    raise RasterioError(f"{product.file} is cut short")


def legend(product: Product) -> dict[int, str]:
    others = {NO_VERDICT: "no verdict", TIED: "tied"} if product.kind == "best" else {}
    return dict(enumerate(product.classes, 1)) | others
