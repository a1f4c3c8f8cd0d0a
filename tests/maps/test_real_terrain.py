"""Real layers, when they stand beside the checkout."""

import numpy as np
import pyogrio
import rasterio
import shapely
from pyproj import Transformer
from scipy import ndimage, stats

import evshell


def shapes_in(path):
    return shapely.from_wkb(pyogrio.raw.read(path)[2])


def test_marbles_equals_the_papers_formulas(gis, terrain):
    folder = terrain / "marbles"
    files = {"trail": "trails", "water": "streams", "nest": "samples"}
    layers = {"altitude": folder / "elev.tif", "aspect": f"aspect:{folder}/elev.tif", "food": 0.5}
    layers |= {f"{k}_distance": f"distance:{folder}/{file}.shp" for k, file in files.items()}
    maps = evshell.Layers("habitat", layers).write("out", preview=False)

    with rasterio.open(folder / "elev.tif") as dataset:
        heights = dataset.read(1).astype(float)
        cells = shapely.points(*gis.centres(dataset.shape, dataset.transform))
    east, south = ndimage.sobel(heights, 1), ndimage.sobel(heights, 0)
    aspect = np.degrees(np.arctan2(-east, south)) % 360
    facing = np.where((aspect > 112) & (aspect < 248), 0.75, 0.25)
    b = 1 - (1 - np.where((east == 0) & (south == 0), 0.5, facing)) * 0.5
    quiet = np.where(heights > 2400, 0.05, 1)
    for file, reach in ("trails", 300), ("streams", 200), ("samples", 500):
        features = shapely.GeometryCollection(list(shapes_in(folder / f"{file}.shp")))
        quiet *= np.minimum(shapely.distance(cells, features) / reach, 1)
    n = 1 - quiet
    expected = {"bel": b * (1 - n) / (1 - b * n), "pl": 1 - n * (1 - b) / (1 - b * n)}
    for kind, figures in expected.items():
        found = gis.read(maps[f"site_bird_{kind}"])
        np.testing.assert_allclose(found[1:-1, 1:-1], figures[1:-1, 1:-1], atol=1e-5)


def test_zions_two_grids_combine(gis, terrain):
    kb = evshell.loads("""
        frame f number altitude input cover = {11..95}
        if altitude > 2000 then f @ 0.5
        if cover is 42 then f @ 0.8
    """)
    srtm, nlcd = terrain / "zion/srtm.tif", terrain / "zion/nlcd2011.tif"
    maps = evshell.Layers(kb, {"altitude": srtm, "cover": nlcd}).write("out", preview=False)
    with rasterio.open(srtm) as heights, rasterio.open(nlcd) as cover:
        move = Transformer.from_crs(heights.crs, cover.crs, always_xy=True).transform
        x, y = move(*gis.centres(heights.shape, heights.transform))
        column, row = np.floor(np.add(~cover.transform @ (x, y), 1e-6)).astype(int) + 1
        forest = np.pad(cover.read(1) == 42, 1)
        forest = forest[row.clip(0, cover.height + 1), column.clip(0, cover.width + 1)]
        expected = 1 - (1 - 0.5 * (heights.read(1) > 2000)) * (1 - 0.8 * forest)
    assert forest.mean() > 0.2
    np.testing.assert_allclose(gis.read(maps["f_yes_bel"]), expected, atol=1e-6)


def test_the_landslide_model_is_scored_on_san_pedro(gis, terrain):
    folder = terrain / "sanpedro"
    layers = {kind: f"{kind}:{folder}/dem.tif" for kind in ("slope", "aspect")}
    layers |= {f"{kind}_distance": f"distance:{folder}/{kind}s.shp" for kind in ("stream", "trail")}
    slides = folder / "slideCentroids.shp"
    maps = evshell.Layers("landslide", layers).write("out", preview=False, sites=slides)
    with rasterio.open(maps["ground_unstable_bel"]) as belief:
        at_slides = np.ravel(list(belief.sample(shapely.get_coordinates(shapes_in(slides)))))
        cells = belief.read(1).ravel()
    wins = stats.mannwhitneyu(at_slides.astype(float), cells.astype(float)).statistic
    score = next(score for score in maps.scores if score.kind == "bel")
    assert score.sites == 600 and score.auc > 0.7
    assert abs(score.auc - wins / 600 / len(cells)) < 1e-9


def test_rules_from_ecuadors_landslides_match_a_random_forest(gis, terrain):
    folder, names = terrain / "ecuador", ("slope", "cplan", "cprof", "elev", "log10_carea")
    layers, mask = {name: f"{folder}/ta.tif#{name}" for name in names}, folder / "study_mask.gpkg"
    draft = evshell.learn_sites(folder / "train.csv", layers, mask=mask)
    on_grid = evshell.Layers(draft.kb, layers, mask=mask)
    score = on_grid.write("out", sites=folder / "test.csv", preview=False).scores[0]
    assert score.sites == 63 and score.auc >= 0.845
