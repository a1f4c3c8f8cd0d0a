"""Rasters and polygons as answers, and onto one grid."""

from pathlib import Path

import numpy as np
import pytest
import rasterio
import shapely
from pyproj import Transformer
from rasterio import Affine

import evshell
from evshell.maps import rasters
from evshell.maps.mapper import Mapper

NAN = np.nan
TWO = evshell.loads("""
    frame f number x number y
    if x > 0.3 then f @ 0.5
    if y >= 0 then not f @ 0.5
    query f is yes
""")
COVER = """
    frame f input cover = {11: "water", 42: "forest", 71: "grass"}
    if cover is 42 then f @ 0.8
    if cover is 11 then f @ 0.1
    query f is yes
"""


def maps_of(gis, kb, layers, **options):
    maps = evshell.Layers(kb, layers).write("out", preview=False, **options)
    return {name: gis.read(path) for name, path in maps.files.items()}, maps.counts


def test_nodata_nan_and_ground_outside_are_unanswered(gis):
    gis.raster("x.tif", [[1, 1, NAN, NAN, 1]])
    gis.raster("y.tif", [[5, 65535, 5, 65535]], dtype="uint16", nodata=65535)
    maps, counts = maps_of(gis, TWO, {"x": "x.tif", "y": Path("y.tif")})
    np.testing.assert_allclose(maps["f_yes_bel"], [[1 / 3, 0.5, 0, NAN, 0.5]])
    np.testing.assert_allclose(maps["f_yes_width"], [[1 / 3, 0.5, 0.5, NAN, 0.5]])
    np.testing.assert_allclose(maps["conflict"], [[0.25, 0, 0, NAN, 0]])
    assert (counts.nodata, counts.unanswered) == (1, {"x": 1, "y": 2})


def test_masks_and_a_rounded_nodata_value(gis):
    gis.raster("huge.tif", [[1, np.finfo("float32").min]], nodata=-3.40282e38)
    with rasterio.open(gis.raster("masked.tif", [[1, 2]]), "r+") as dataset:
        dataset.write_mask(np.array([[True, False]]))
    for name in "huge.tif", "masked.tif":
        np.testing.assert_equal(gis.layer(name), [[1, NAN]])


@pytest.mark.parametrize(
    ("stored", "dtype", "tags"),
    [
        ([0.3, 0.31], "float32", {}),
        ([0.3, 0.300000001], "float64", {}),
        ([3, 4], "uint8", {"scales": 0.1}),
        ([3, 4], "int16", {"scales": float(np.float32(0.1))}),
        ([103, 104], "int32", {"scales": 0.1, "offsets": -10}),
    ],
)
def test_a_stored_three_tenths_is_not_above_three_tenths(gis, stored, dtype, tags):
    gis.raster("x.tif", [stored], dtype=dtype, tags=tags)
    assert maps_of(gis, TWO, {"x": "x.tif"})[0]["f_yes_bel"].tolist() == [[0, 0.5]]
    layers = evshell.Layers(TWO, {"x": "x.tif"})
    assert layers.infer(500_005, 4_499_995).interval("f") == (0, 1)


def test_class_codes_feed_an_input_and_undeclared_ones_are_bad(gis):
    gis.raster("cover.tif", [[42, 11, 71, 255, 99, 0]], dtype="uint8", nodata=255)
    maps, counts = maps_of(gis, evshell.loads(COVER), {"cover": "cover.tif"})
    np.testing.assert_allclose(maps["f_yes_bel"], [[0.8, 0.1, 0, NAN, NAN, NAN]])
    assert (counts.nodata, counts.bad) == (1, 2)


def test_ones_and_zeros_answer_yes_and_no(gis):
    kb = evshell.loads("frame f input wet if wet then f @ 0.5 if not wet then f @ 0.25")
    maps, _ = maps_of(gis, kb, {"wet": gis.raster("wet.tif", [[1, 0]])})
    assert maps["f_yes_bel"].tolist() == [[0.5, 0.25]]


def test_each_cell_takes_the_figure_under_its_centre_in_another_crs(gis, monkeypatch):
    monkeypatch.setattr(rasters, "_MOST_READ", 300)
    codes = np.random.default_rng(0).integers(0, 360, (60, 50)).astype("int16")
    gis.raster("degrees.tif", codes, Affine(1e-4, 0, -122.999, 0, -1e-4, 40.6503), "EPSG:4326")
    gis.raster("grid.tif", np.zeros((70, 45)))
    to_degrees = Transformer.from_crs(32610, 4326, always_xy=True).transform
    lon, lat = to_degrees(*gis.centres((70, 45)))
    row, column = np.floor([(40.6503 - lat) / 1e-4, (lon + 122.999) / 1e-4]).astype(int)
    inside = (row >= 0) & (row < 60) & (column >= 0) & (column < 50)
    assert 0.3 < inside.mean() < 0.9
    expected = np.where(inside, codes[row % 60, column % 50], NAN)
    np.testing.assert_equal(gis.layer("degrees.tif", like="grid.tif"), expected)


def test_longitudes_from_0_to_360_meet_those_from_minus_180(gis):
    gis.raster("east.tif", [[1, 2, 3, 4]], Affine(90, 0, 0, 0, -90, 45), "EPSG:4326")
    gis.raster("west.tif", [[0, 0, 0, 0]], Affine(90, 0, -180, 0, -90, 45), "EPSG:4326")
    gis.vector("zone.gpkg", [shapely.box(-100, -10, -10, 10)], "EPSG:4326", code=[7])
    assert gis.layer("east.tif", like="west.tif").tolist() == [[3, 4, 1, 2]]
    np.testing.assert_equal(gis.layer("zone.gpkg#code", like="east.tif"), [[NAN, NAN, NAN, 7]])


def test_polygons_attributes_as_text_and_as_numbers(gis):
    boxes = [shapely.box(500_000 + x, 4_499_990, 500_010 + x, 4_500_000) for x in (0, 10, 20, 30)]
    kinds = ["Forest", "water", None, "rock"]
    gis.vector("soil.shp", boxes, kind=kinds, depth=[1.5, NAN, 3, 4], text=["1", "2", "", "NA"])
    gis.raster("grid.tif", np.zeros((2, 5)))
    layers = evshell.Layers(evshell.loads(COVER), {"cover": "soil.shp#KIND"}, like="grid.tif")
    maps = layers.write("out", preview=False)
    np.testing.assert_allclose(gis.read(maps["f_yes_bel"]), [[0.8, 0.1, NAN, NAN, NAN], [NAN] * 5])
    assert maps.counts.bad == 1
    depth = gis.layer("soil.shp#depth", like="grid.tif")
    np.testing.assert_equal(depth[0], [1.5, NAN, 3, 4, NAN])
    layers = evshell.Layers(TWO, {"y": "grid.tif", "x": "soil.shp#text"})
    assert [layers.answers(500_000 + x, 4_499_995).get("x") for x in (15, 25)] == [2, None]


def test_a_ring_that_crosses_itself_covers_both_its_halves(gis, monkeypatch):
    monkeypatch.setattr(Mapper, "block_shape", lambda _: (16, 16))
    corners = np.array([(0, 0), (1001, -1000), (1001, 0), (0, -1000)]) + np.array([5e5, 4.5e6])
    gis.vector("bow.gpkg", [shapely.Polygon(corners)], v=[1])
    gis.raster("grid.tif", np.zeros((100, 100)))
    x, y = gis.centres((100, 100))
    inside = np.abs(x - 500_500.5) / 500.5 > np.abs(y - 4_499_500) / 500
    np.testing.assert_equal(gis.layer("bow.gpkg#v", like="grid.tif") == 1, inside)


def test_results_do_not_depend_on_the_blocks(gis, monkeypatch):
    random = np.random.default_rng(0)
    heights = random.uniform(2300, 2500, (50, 70)).astype("float32")
    heights[random.random(heights.shape) < 0.05] = NAN
    gis.raster("dem.tif", heights)
    gis.raster("far.tif", heights, Affine(1e-4, 0, -123.001, 0, -1e-4, 40.651), "EPSG:4326")
    through_centres = [(500_005, 4_499_995), (500_455, 4_499_545), (500_905, 4_499_995)]
    gis.vector("zone.gpkg", [shapely.Polygon(through_centres)], food=[0.4])
    layers = {"altitude": "dem.tif", "aspect": "aspect:dem.tif", "food": "zone.gpkg#food"}
    layers |= {"trail_distance": "distance:zone.gpkg", "water_distance": "slope:far.tif"}
    whole, counts = maps_of(gis, "habitat", layers, save_layers=True)
    for shape in (16, 16), (1, 70), (7, 70), (32, 48):
        monkeypatch.setattr(Mapper, "block_shape", lambda _, shape=shape: shape)
        parts, again = maps_of(gis, "habitat", layers, save_layers=True, threads=3)
        np.testing.assert_equal(parts, whole)
        assert again == counts


@pytest.mark.filterwarnings("ignore:.*crs.* was not provided")
@pytest.mark.parametrize(
    ("layer", "message"),
    [
        ("away.tif", "away.tif does not overlap dem.tif"),
        ("away.gpkg#v", "away.gpkg does not overlap dem.tif"),
        ("bare.tif", "bare.tif has no coordinate reference system"),
        ("slope:bare.tif", "bare.tif has no coordinate reference system"),
        ("distance:bare.shp", "bare.shp has no coordinate reference system"),
        ("distance:metres.geojson", "metres.geojson .* not degrees"),
        ("distance:dem.tif", "cannot read dem.tif as a vector"),
        ("distance:two.gpkg", "two.gpkg has the layers `a`, `b`"),
        ("distance:two.gpkg#c", "two.gpkg has no layer `c`"),
        ("slope:away.gpkg", "cannot read away.gpkg as a raster"),
        ("away.gpkg", "away.gpkg#ATTRIBUTE .* `v`"),
        ("bare.shp", "write distance:bare.shp"),
        ("rgb.tif", "rgb.tif has 3 bands"),
        ("rgb.tif#4", "no band '4'"),
        ("notes.txt", "cannot read notes.txt as a raster"),
        ("gone.tif", "there is no file gone.tif"),
        ("slop:dem.tif", "did you mean `slope`"),
        ("1,5", "decimals take a point"),
    ],
)
def test_a_layer_that_cannot_serve_is_named(gis, layer, message):
    gis.raster("dem.tif", np.ones((3, 3)))
    gis.raster("away.tif", np.ones((3, 3)), crs="EPSG:32611")
    gis.raster("bare.tif", np.ones((4, 4)), crs=None)
    gis.raster("rgb.tif", np.ones((3, 3, 3)))
    gis.vector("away.gpkg", [shapely.box(0, 0, 9, 9)], v=[1])
    gis.vector("bare.shp", [shapely.Point(1, 1)], crs=None)
    gis.vector("metres.geojson", [shapely.Point(500_000, 4_500_000)], crs="EPSG:4326")
    for name in "ab":
        gis.vector("two.gpkg", [shapely.Point(1, 1)], layer=name)
    Path("notes.txt").write_text("no map")
    with pytest.raises(evshell.Error, match=message):
        evshell.Layers(TWO, {"x": "dem.tif", "y": layer})


def test_a_missing_crs_that_does_not_matter_or_is_supplied(gis):
    gis.raster("dem.tif", np.ones((2, 2)))
    gis.raster("same.tif", [[1, 2], [3, 4]], crs=None)
    gis.raster("other.tif", [[5]], gis.corner @ Affine.scale(2), crs=None)
    assert gis.layer("same.tif", like="dem.tif").tolist() == [[1, 2], [3, 4]]
    assert (gis.layer("other.tif", like="same.tif") == 5).all()
    assert (gis.layer("other.tif", like="dem.tif", crs="EPSG:32610") == 5).all()


def test_features_far_from_the_grid_count_with_a_warning(gis):
    gis.vector("far.gpkg", [shapely.Point(560_005, 4_499_995)])
    layers = evshell.Layers(TWO, {"x": gis.raster("x.tif", [[1]]), "y": "distance:far.gpkg"})
    assert layers.answers(500_005, 4_499_995)["y"] == 60_000
    assert "far.gpkg does not overlap x.tif" in layers.warnings[0]
