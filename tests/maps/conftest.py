from pathlib import Path

import numpy as np
import pyogrio
import pytest
import rasterio
import shapely

import evshell

UTM = "EPSG:32610"
CORNER = rasterio.Affine(10, 0, 500_000, 0, -10, 4_500_000)
TERRAIN = Path(__file__).parents[3] / "shared/data/terrain"


class Gis:
    """Writes layers in the test's own folder, and reads maps back."""

    corner = CORNER

    def raster(self, name, values, transform=CORNER, crs=UTM, dtype=None, tags=None, **profile):
        values = np.asarray(values, dtype or getattr(values, "dtype", "float32"))
        bands = values.reshape(-1, *values.shape[-2:])
        count, height, width = bands.shape
        with rasterio.open(
            name, "w", "GTiff", width, height, count, crs, transform, bands.dtype, **profile
        ) as dataset:
            dataset.write(bands)
            for key, value in (tags or {}).items():
                setattr(dataset, key, [value] * count)
        return name

    def vector(self, name, shapes, crs=UTM, layer=None, **fields):
        columns = [np.array(c, object if isinstance(c[0], str) else None) for c in fields.values()]
        kind = shapes[0].geom_type if name.endswith(".shp") else "Unknown"
        stored = shapely.to_wkb(shapes)
        pyogrio.raw.write(
            name, stored, columns, list(fields), layer=layer, crs=crs, geometry_type=kind
        )
        return name

    def read(self, path):
        with rasterio.open(path) as dataset:
            return dataset.read(1)

    def layer(self, source, **options):
        """A layer as the rules see it."""
        kb = evshell.loads("frame f number x")
        layers = evshell.Layers(kb, {"x": source}, **options)
        return self.read(layers.write("seen", preview=False, save_layers=True)["x_layer"])

    def centres(self, shape, transform=CORNER):
        rows, columns = np.indices(shape) + 0.5
        a, b, c, d, e, f = transform[:6]
        return a * columns + b * rows + c, d * columns + e * rows + f


@pytest.fixture
def gis(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Gis()


@pytest.fixture
def terrain():
    if not TERRAIN.is_dir():
        pytest.skip("the real terrain is not beside the checkout")
    return TERRAIN
