"""Slope, aspect and distance against geometry, pyproj's geodesics, GEOS and GDAL's tools."""

import shutil
import subprocess

import numpy as np
import pytest
import shapely
from pyproj import Geod, Transformer
from rasterio import Affine

import evshell
from evshell.maps import nearest

GEOD = Geod(ellps="WGS84")
FOOT = 1200 / 3937
GRIDS = {  # each with its metres to a unit, if it is measured in its own plane
    "oblong": ("EPSG:32610", Affine(10, 0, 500_000, 0, -35, 4_500_000), 1),
    "south up": ("EPSG:32610", Affine(10, 0, 500_000, 0, 10, 4_500_000), 1),
    "rotated": ("EPSG:32610", Affine(8, 6, 500_000, 6, -8, 4_500_000), 1),
    "feet": ("EPSG:2227", Affine(30, 0, 6_000_000, 0, -30, 2_000_000), FOOT),
    "degrees": ("EPSG:4326", Affine(0.0003, 0, 10, 0, -0.0002, 60), None),
    "date line": ("EPSG:4326", Affine(0.0003, 0, 179.995, 0, -0.0002, -40), None),
    "mercator": ("EPSG:3857", Affine(20, 0, 1_000_000, 0, -20, 8_400_000), None),
}
needs_gdal = pytest.mark.skipif(not shutil.which("gdaldem"), reason="GDAL's tools are absent")


def in_metres(gis, name, shape):
    """Each cell's offsets east and north of one in the middle."""
    crs, transform, unit = GRIDS[name]
    x, y = gis.centres(shape, transform)
    if unit:
        return (x - x[9, 9]) * unit, (y - y[9, 9]) * unit
    lon, lat = Transformer.from_crs(crs, 4326, always_xy=True).transform(x, y)
    bearing, _, length = GEOD.inv(np.full(shape, lon[9, 9]), np.full(shape, lat[9, 9]), lon, lat)
    return length * np.sin(np.radians(bearing)), length * np.cos(np.radians(bearing))


@pytest.mark.parametrize("name", GRIDS)
def test_a_plane_has_its_slope_and_aspect_to_the_edges_and_around_holes(gis, name):
    crs, transform, _ = GRIDS[name]
    east, north = in_metres(gis, name, (20, 24))
    heights = 0.3 * east + 0.4 * north
    heights[5, 5:7] = -9999
    gis.raster("dem.tif", heights, transform, crs, nodata=-9999)
    for kind, right in ("slope", np.arctan(0.5)), ("aspect", np.pi + np.arctan(0.75)):
        expected = np.where(heights == -9999, np.nan, np.degrees(right))
        found = gis.layer(f"{kind}:dem.tif", height_unit="m" if name == "feet" else None)
        np.testing.assert_allclose(found, expected, atol=0.02)


def test_flat_ground_is_minus_one_and_north_is_zero(gis):
    assert (gis.layer("aspect:" + gis.raster("flat.tif", np.full((3, 3), 7.3))) == -1).all()
    assert (gis.layer("aspect:" + gis.raster("n.tif", [[1, 1], [2, 2], [3, 3]])) == 0).all()


def test_heights_in_feet(gis):
    crs, transform, _ = GRIDS["feet"]
    heights = np.tile([0.0, 30, 60], (3, 1))
    gis.raster("said.tif", heights, transform, crs, tags={"units": "US survey foot"})
    gis.raster("vertical.tif", heights, transform, "EPSG:2227+6360")
    gis.raster("unsaid.tif", heights, transform, crs)
    assert gis.layer("slope:said.tif") == pytest.approx(45, abs=1e-3)
    assert gis.layer("slope:vertical.tif") == pytest.approx(45, abs=1e-3)
    assert gis.layer("slope:unsaid.tif", height_unit="ft") == pytest.approx(45, abs=1e-3)
    with pytest.raises(evshell.Error, match=r"unsaid\.tif .* add height_unit="):
        evshell.Layers("landslide", {"slope": "slope:unsaid.tif"})


@pytest.mark.parametrize("name", GRIDS)
def test_distance_is_in_metres_to_a_point_off_the_grid_in_another_crs(gis, name):
    crs, transform, unit = GRIDS[name]
    gis.raster("grid.tif", np.zeros((20, 40)), transform, crs)
    x, y = gis.centres((20, 40), transform)
    outside = x[0, 0] - 3.3 * transform.a, y[0, 0] - 2.1 * transform.e
    to_degrees = Transformer.from_crs(crs, 4326, always_xy=True).transform
    lon, lat = to_degrees(*outside)
    gis.vector("point.gpkg", [shapely.Point(lon, lat)], "EPSG:4326")
    if unit:
        expected = np.hypot(x - outside[0], y - outside[1]) * unit
    else:
        expected = GEOD.inv(np.full(x.shape, lon), np.full(x.shape, lat), *to_degrees(x, y))[2]
    found = gis.layer("distance:point.gpkg", like="grid.tif")
    np.testing.assert_allclose(found, expected, atol=0.02)


def test_distance_over_the_whole_globe_to_a_long_parallel(gis):
    world = Affine(10, 0, 0, 0, -10, 90)
    gis.raster("world.tif", np.zeros((18, 36)), world, "EPSG:4326")
    gis.vector("equator.gpkg", [shapely.LineString([(-180, 0), (180, 0)])], "EPSG:4326")
    lon, lat = gis.centres((18, 36), world)
    found = gis.layer("distance:equator.gpkg", like="world.tif")
    np.testing.assert_allclose(found, GEOD.inv(lon, lat, lon, 0 * lat)[2], rtol=0.003)


@pytest.mark.parametrize("seed", range(6))
def test_distances_are_those_of_geos_to_the_features_themselves(gis, seed, monkeypatch):
    monkeypatch.setattr(nearest, "_MOST_PAIRS", 200)
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 90, 2))
    spots = random.uniform((499_700, 4_498_800), (501_200, 4_500_300), (3 + 4**seed, 2))
    walk = spots[0] + np.cumsum(random.normal(0, 25, (150, 2)), axis=0)
    ring = shapely.Point(spots[1]).buffer(250) - shapely.Point(spots[1]).buffer(120)
    on_a_centre = shapely.Point(500_005, 4_499_995)
    shapes = [shapely.LineString(walk), shapely.GeometryCollection([ring, on_a_centre]), None]
    shapes.append(shapely.MultiPoint(spots[2:]))
    gis.raster("grid.tif", np.zeros(shape))
    found = gis.layer("distance:" + gis.vector("all.gpkg", shapes), like="grid.tif")
    cells = shapely.points(*gis.centres(shape))
    expected = np.min([shapely.distance(cells, each) for each in shapes if each], axis=0)
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-6)


def gdal(*words):
    subprocess.run(list(map(str, words)), check=True, capture_output=True)


@needs_gdal
@pytest.mark.parametrize("kind", ["slope", "aspect"])
def test_slope_and_aspect_agree_with_gdaldem(gis, kind):
    heights = np.random.default_rng(0).integers(0, 12, (30, 40)).astype("int16")
    heights[10:16, 10:16] = 5
    gis.raster("dem.tif", heights)
    gdal("gdaldem", kind, "-compute_edges", "dem.tif", "gdal.tif")
    expected, found = gis.read("gdal.tif"), gis.layer(f"{kind}:dem.tif")
    expected[expected == -9999] = -1
    for corner in np.ndindex(2, 2):  # where GDAL halves the rise
        expected[-corner[0], -corner[1]] = found[-corner[0], -corner[1]]
    np.testing.assert_allclose(found, expected, atol=1e-3)


@needs_gdal
def test_distance_agrees_with_gdal_proximity_to_within_its_rasterising(gis):
    line = shapely.LineString([(500_012, 4_499_970), (500_200, 4_499_800), (500_390, 4_499_910)])
    gis.raster("burnt.tif", np.zeros((30, 40), "uint8"))
    gdal("gdal_rasterize", "-burn", 1, gis.vector("line.shp", [line]), "burnt.tif")
    gdal("gdal_proximity.py", "burnt.tif", "gdal.tif", "-distunits", "GEO", "-ot", "Float32")
    found = gis.layer("distance:line.shp", like="burnt.tif")
    np.testing.assert_allclose(found, gis.read("gdal.tif"), atol=np.hypot(10, 10))
    assert abs((found - gis.read("gdal.tif")).mean()) < 4
