"""A layer gives the same figures however it is stored, and whatever its size."""

import os
from pathlib import Path

import numpy as np
import pytest
import shapely

import evshell
from evshell.maps import vectors


@pytest.mark.parametrize(
    "how",
    [{}, {"endianness": "big"}, {"nbits": 12}, {"blockysize": 7}, {"sparse_ok": True}],
)
def test_plain_rows(gis, how):
    values = np.arange(3000, dtype="uint16").reshape(300, 10)
    values[:200] = 0
    gis.raster("a.tif", values, **{"blockysize": 1} | how)
    np.testing.assert_equal(gis.layer("a.tif"), values)


@pytest.mark.parametrize("rows", [1, 7, 100])
def test_a_file_that_lacks_one_byte_is_refused(gis, rows):
    gis.raster("cut.tif", np.ones((100, 100)), blockysize=rows)
    os.truncate("cut.tif", os.path.getsize("cut.tif") - 1)
    with pytest.raises(evshell.Error, match=r"cannot read cut\.tif"):
        gis.layer("cut.tif")


def test_a_gap_between_tiles_is_not_zero(gis):
    gis.raster("tile.tif", [[0, 7]])
    source = (
        '<SimpleSource><SourceFilename relativeToVRT="1">tile.tif</SourceFilename>'
        '<SrcRect xOff="0" yOff="0" xSize="2" ySize="1"/>'
        '<DstRect xOff="{}" yOff="{}" xSize="2" ySize="1"/></SimpleSource>'
    ).format
    Path("all.vrt").write_text(
        '<VRTDataset rasterXSize="3" rasterYSize="2"><GeoTransform>0,10,0,0,0,-10</GeoTransform>'
        f'<VRTRasterBand dataType="Float32" band="1">{source(0, 0)}{source(1, 1)}</VRTRasterBand>'
        "</VRTDataset>"
    )
    np.testing.assert_equal(gis.layer("all.vrt"), [[0, 7, np.nan], [np.nan, 0, 7]])
    with pytest.raises(evshell.Error, match="gdalbuildvrt"):
        gis.layer("tile*.tif")


def test_features_in_many_batches(gis, monkeypatch):
    monkeypatch.setattr(vectors, "_BATCH", 3)
    like = gis.raster("like.tif", np.ones((1, 6)))
    boxes = [shapely.box(500_000 + x, 4_499_990, 500_010 + x, 4_500_000) for x in (0, 900, 40)]
    gis.vector("a.gpkg", [*boxes, shapely.Point(0, 0)], depth=[1, 2, 3, 4])
    depths = [[1, np.nan, np.nan, np.nan, 3, np.nan]]
    np.testing.assert_equal(gis.layer("a.gpkg#depth", like=like), depths)
    np.testing.assert_equal(gis.layer("distance:a.gpkg", like=like), [[0, 5, 15, 5, 0, 5]])


def test_a_shapefile_without_its_companions(gis):
    like = gis.raster("like.tif", [[1]])
    gis.vector("a.shp", [shapely.Point(500_008, 4_499_999)])
    os.remove("a.prj")
    assert gis.layer("distance:a.shp", like=like, crs="32610") == 5
    os.remove("a.shx")
    with pytest.raises(evshell.Error, match=r"its \.shx file is missing"):
        gis.layer("distance:a.shp", like=like)
