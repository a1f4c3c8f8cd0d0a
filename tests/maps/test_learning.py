"""Rules from layers and known sites."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
import shapely

import evshell


def write_sites(gis, shape, cells):
    x, y = (axis.ravel()[cells] for axis in gis.centres(shape))
    return gis.vector("sites.gpkg", list(shapely.points(x, y)))


@pytest.fixture
def three_classes(gis):
    """Of 20, 30 and 50 cells, 6, 3 and 1 hold a site. One holds two."""
    gis.raster("rock.tif", np.repeat([11, 42, 71], [20, 30, 50]).reshape(10, 10), dtype="uint8")
    gis.raster("height.tif", np.arange(100.0).reshape(10, 10))
    write_sites(gis, (10, 10), [0, 0, 1, 2, 3, 4, 5, 20, 21, 22, 50])
    return "learn", "--sites", "sites.gpkg"


@pytest.mark.parametrize("layer", [["v=rock.tif"], ["v=height.tif", "--breaks", "v=20,50"]])
def test_ebf_matches_a_hand_calculation(cli, gis, three_classes, layer):
    """The classes have 14, 27 and 49 of the 90 cells with no site.

    W is 0.6 / (14/90), 0.3 / (27/90) and 0.1 / (49/90): 3.85714, 1 and 0.18367, in all 5.04082.
    W' is 0.4 / (76/90), 0.7 / (63/90) and 0.9 / (41/90): 0.47368, 1 and 1.97561, in all 3.44929.
    """
    belief, disbelief = np.array([[0.76518, 0.19838, 0.03644], [0.13733, 0.28991, 0.57276]])
    done = cli(*three_classes, *layer, "--method", "ebf", "-o", "kb.ev")
    assert "1 in a cell with another" in " ".join(done.stderr.split())
    rows = list(csv.DictReader(Path("kb_classes.csv").read_text().splitlines()))
    table = [[float(row[key]) for row in rows] for key in ("cells", "sites", "bel", "dis", "unc")]
    expected = [20, 30, 50], [6, 3, 1], belief, disbelief, 1 - belief - disbelief
    np.testing.assert_allclose(table, expected, atol=2e-5)
    maps = evshell.Layers("kb.ev", layer[:1]).write("out", preview=False)
    for name, figures in ("site_yes_bel", belief), ("site_yes_pl", 1 - disbelief):
        on_map = gis.read(maps[name]).ravel()
        np.testing.assert_allclose(on_map, figures.repeat([20, 30, 50]), atol=1e-4)


def test_only_the_study_area_is_counted(cli, gis, three_classes):
    gis.raster("mask.tif", (np.arange(100) < 50).reshape(10, 10), dtype="uint8")
    done = cli(*three_classes, "v=rock.tif", "--method", "ebf", "--mask", "mask.tif", "--json")
    data = json.loads(done.stdout)
    assert [(row["cells"], row["sites"]) for row in data["classes"]] == [(20, 6), (30, 3)]
    assert "1 outside the study area" in data["remarks"][0]


def test_the_fit_finds_a_known_density(gis):
    """Over several windows, with a layer of noise and a gap in another."""
    random, shape = np.random.default_rng(0), (400, 400)
    slope, noise = random.uniform(0, 40, (2, *shape))
    rock = random.integers(1, 4, shape).astype(float)
    density = np.exp(slope / 10) * np.where(rock == 2, 3, 1)
    density *= 1500 / density.sum()
    rock[:10] = np.nan
    layers = {"slope": slope, "noise": noise, "rock": rock}
    files = {name: gis.raster(f"{name}.tif", figures) for name, figures in layers.items()}
    cells = np.flatnonzero(random.random(shape) < density)
    draft = evshell.learn_sites(write_sites(gis, shape, cells), files)
    maps = evshell.Layers(draft.kb, files).write("out", preview=False)
    found = gis.read(maps["site_yes_p"])
    assert found.sum() == pytest.approx(len(cells), rel=0.12)
    assert np.abs(np.log(found / density))[10:].mean() < 0.2
    assert sum(row.cells for row in draft.table if row.layer == "rock") == 390 * 400
    assert "not known to lack one" in " ".join(draft.text.replace("#", "").split())


def test_sites_at_random_earn_no_rules(gis):
    random = np.random.default_rng(1)
    files = {name: gis.raster(f"{name}.tif", random.random((50, 50))) for name in "abcd"}
    draft = evshell.learn_sites(write_sites(gis, (50, 50), random.choice(2500, 80)), files)
    assert not draft.kb.sources and "no better than chance" in draft.remarks[-1]


@pytest.mark.parametrize("method", ["density", "ebf"])
def test_every_kind_of_layer_can_be_put_back_to_its_rules(gis, method):
    rows, columns = np.indices((40, 40))
    gis.raster("dem.tif", np.hypot(rows - 20, columns - 20).clip(3) * 5)
    strips = [shapely.box(500_000 + x, 4_499_600, 500_100 + x, 4_500_000) for x in (0, 100, 200)]
    gis.vector("soil.gpkg", strips, kind=['=A1 "wet" | @', "", "if"])
    layers = {
        "is": "dem.tif",
        "facing": "aspect:dem.tif",
        "soil type": "soil.gpkg#kind",
        "mapped": "inside:soil.gpkg",
        "away": "distance:soil.gpkg",
    }
    cells = np.flatnonzero((columns < 6) & (rows % 5 == 0) | (rows == 2) & (columns % 9 == 0))
    draft = evshell.learn_sites(write_sites(gis, (40, 40), cells), layers, method=method)
    maps = evshell.Layers(draft.kb, layers).write("out", sites="sites.gpkg", preview=False)
    assert not maps.counts.bad and not maps.counts.unfamiliar and maps.scores[0].auc > 0.8
    assert [row.cells for row in draft.table if row.layer == "mapped"] == [400, 1200]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name the layers"),
        (["site=rock.tif"], "name of the frame"),
        (["v=rock.tif", "V=rock.tif"], "given twice"),
        (["v=rock.tif", "--categorical", "w"], "no layer `w`"),
        (["v=rock.tif", "--truth", "t"], "--truth is for tables"),
        (["v=rock.tif", "--classes", "4"], "are for --method ebf"),
        (["v=height.tif", "--method", "ebf", "--breaks", "v=500"], "no break lies within"),
        (["v=flat.tif"], "the same all over"),
        (["v=rock.tif", "--mask", "flat.tif"], "is in the study area"),
        (["v=rock.tif", "--method", "ebf"], "kb_classes.csv already exists"),
    ],
)
def test_refusals(cli, gis, three_classes, words, message):
    gis.raster("flat.tif", np.zeros((10, 10)))
    Path("kb_classes.csv").write_text("my own")
    done = cli(*three_classes, *words, "-o", "kb.ev")
    assert done.exit_code == 2 and message in done.stderr and not Path("kb.ev").exists()
