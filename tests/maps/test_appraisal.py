"""Masks, filters, several files of sites, zones, support maps and styles."""

import json
import math
import os
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import rasterio
import shapely

import evshell
from evshell.maps.mapper import Mapper

NAN = np.nan
PLAIN = "frame f number x evidence f @ x query f is yes"


def plain(gis, figures, *grid, **options):
    """Its belief is the figure."""
    layer = gis.raster("x.tif", figures, *grid)
    return evshell.Layers(evshell.loads(PLAIN), {"x": layer}, **options)


def points(*columns):
    return [shapely.Point(500_005 + 10 * column, 4_499_995) for column in columns]


def columns_box(first, last):
    return shapely.box(500_000 + 10 * first, 4_499_990, 500_010 + 10 * last, 4_500_000)


@pytest.mark.parametrize("mask", ["area.gpkg", "area.tif", "two.gpkg#part=B"])
def test_a_mask_leaves_cells_out_of_maps_faults_and_scores(gis, mask):
    gis.vector("area.gpkg", [columns_box(1, 3)])
    gis.vector("two.gpkg", [columns_box(0, 0), columns_box(1, 3)], part=["a", "b"])
    gis.raster("area.tif", [[0, 1, 7, 1, NAN]])
    gis.vector("sites.gpkg", points(0, 3))
    layers = plain(gis, [[0.9, 0.1, NAN, 0.5, 99]], mask=mask)
    maps = layers.write("out", sites="sites.gpkg", preview=False)
    np.testing.assert_allclose(gis.read(maps["f_yes_bel"]), [[NAN, 0.1, NAN, 0.5, NAN]])
    assert (maps.counts.masked, maps.counts.nodata, maps.counts.bad) == (2, 1, 0)
    assert (maps.scores[0].sites, maps.scores[0].auc) == (1, 0.75)  # it beats one and ties one
    with pytest.raises(evshell.Error, match="outside the study area"):
        layers.infer(500_005, 4_499_995)


def test_each_file_of_sites_has_its_curve(cli, gis):
    Path("plain.ev").write_text(PLAIN)
    gis.raster("x.tif", [[0.8, 0.6, 0.4, 0.2]])
    gis.vector("s.gpkg", points(0, 0, 2), year=[1990, 2000, 2010])
    files = "--sites", "s.gpkg#year<2000", "--sites", "s.gpkg#year>=2000"
    done = cli("map", "plain.ev", "x=x.tif", *files, "--zones", "2", "-o", "out", "--json")
    data = json.loads(done.stdout)
    assert [curve["auc"]["bel"] for curve in data["curves"]] == [3.5 / 4, (3.5 + 1.5) / 8]
    assert [zone["sites"] for zone in data["zones"]] == [[0, 1], [1, 1]]
    assert "bel,0.25,1.0,s.gpkg#year<2000" in Path("out/success_rate.csv").read_text()
    assert "not held out from it: 1." in done.stderr


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ("kind=Slide", 2),
        ("kind = slide|fall", 3),
        ("kind!=slide", 1),
        ("size>9#kind=slide", 1),
        ("size=10.0", 1),
        ("day<=2019-12-31", 2),
        ("kind=flow", "nothing in s.csv has kind=flow; it has `slide`"),
        ("kind<3", "cannot compare"),
        ("sort=a", "no attribute `sort`"),
    ],
)
def test_filters(gis, filters, expected):
    rows = "slide,2,2019-01-05", "SLIDE,10,2019-12-31", "fall,30,2020-01-01", ",,"
    Path("s.csv").write_text("x,y,Kind,size,day\n" + "".join(f"500005,4499995,{r}\n" for r in rows))
    layers = plain(gis, [[0.5, 0.1]])
    if isinstance(expected, str):
        with pytest.raises(evshell.Error, match=expected):
            layers.write("out", sites=f"s.csv#{filters}")
    else:
        assert (
            layers.write("o", sites=f"s.csv#{filters}", preview=False).scores[0].sites == expected
        )


@pytest.mark.parametrize(
    "values", ["0, 1", "no, yes", "false, true", "absent, present", "no_slide, slide"]
)
def test_sites_stand_for_the_side_that_is_not_a_no(gis, values):
    side = values.split()[1]
    kb = evshell.loads(f"frame f = {{{values}}} number x evidence f is {side} @ x")
    layers = evshell.Layers(kb, {"x": gis.raster("x.tif", [[0.9, 0.1]])})
    score = layers.write("out", sites=gis.vector("s.gpkg", points(0)), preview=False).scores[0]
    assert (score.query, score.auc) == (f"f is {side}", 0.75)


def test_rules_from_a_table_of_zeros_and_ones_score_the_ones(cli, gis):
    rows = [f"{slope},{int(slope > 30)}\n" for slope in range(0, 50, 5)] * 10
    Path("slides.csv").write_text("slope,slide\n" + "".join(rows))
    gis.raster("slope.tif", [range(0, 50, 5)])
    gis.vector("steep.gpkg", points(7, 8, 9))
    cli("learn", "slides.csv", "--truth", "slide", "-o", "kb.ev")
    done = cli("map", "kb.ev", "slope=slope.tif", "--sites", "steep.gpkg", "-o", "out", "--json")
    data = json.loads(done.stdout)
    assert data["subject"] == "slide is 1"
    assert data["sites"]["auc"]["middle"] == pytest.approx(0.85)  # 7 beaten, and 3 tied, of 10


def test_zones_are_exact_quantiles_whatever_the_blocks(gis, monkeypatch):
    monkeypatch.setattr(Mapper, "block_shape", lambda _: (16, 16))
    ranks = np.random.default_rng(0).permutation(1600).reshape(40, 40)
    maps = plain(gis, (0.5 + ranks * 1e-6).astype("float32")).write("o", zones=5, preview=False)
    np.testing.assert_equal(gis.read(maps["f_yes_zones"]), ranks // 320 + 1)
    assert [zone.km2 for zone in maps.zones] == pytest.approx([0.032] * 5)


@pytest.mark.parametrize(
    ("figures", "zones", "expected"),
    [
        ([0, 0, 0, 0, 0, 0.5], 3, [1, 1, 1, 1, 1, 2]),
        ([0.1, 0.5, 0.5, 0.5, 0.5, 0.5], 2, [1, 2, 2, 2, 2, 2]),
        ([0.3, 0.3], 4, [1, 1]),
        ([NAN, NAN], 2, [NAN, NAN]),
        ([0.1, 0.2, NAN, 0.9], [0.2, 0.5, 0.7], [1, 2, NAN, 4]),
    ],
)
def test_zones_with_ties_gaps_and_given_cuts(gis, figures, zones, expected):
    maps = plain(gis, [figures]).write("out", zones=zones, zone_by="bel", preview=False)
    np.testing.assert_equal(gis.read(maps["f_yes_zones"]), [expected])
    assert "Zones of f is yes" in str(maps)


def test_zones_in_degrees_have_true_areas(gis):
    """The northern half of the WGS 84 ellipsoid is 255,032,811 km², and half lies below 30.1°."""
    figures = np.linspace(1, 0, 900, dtype="float32")[:, None].repeat(360, axis=1)
    layers = plain(gis, figures, rasterio.Affine(1, 0, -180, 0, -0.1, 90), "EPSG:4326")
    low, high = layers.write("out", zones=2, preview=False).zones
    assert low.km2 + high.km2 == pytest.approx(255_032_811, rel=1e-4)
    assert low.cells == 301 * 360


def test_inside_on_a_grid_from_a_cell_size(gis):
    corners = [(500_000, 4_499_900), (500_100, 4_499_900), (500_000, 4_500_001)]
    gis.vector("park.gpkg", [shapely.Polygon(corners)])
    kb = evshell.loads("frame f input park if park then f @ 0.5 if not park then f @ 0.25")
    maps = evshell.Layers(kb, {"park": "inside:park.gpkg"}, cell_size=50).write("o", preview=False)
    np.testing.assert_equal(gis.read(maps["f_yes_bel"]), [[0.25, 0.25], [0.5, 0.25], [0.5, 0.5]])
    for size in 0, -1, math.nan, 1e-9:
        with pytest.raises(evshell.Error, match=r"cell size|limit"):
            evshell.Layers(kb, {"park": "inside:park.gpkg"}, cell_size=size)


def test_support_of_each_rule_and_of_each_side(gis):
    kb = evshell.loads("""
        frame f frame wet number x
        evidence a: f @ x
        evidence b: f @ 0.5, not f @ 0.25
        evidence rain: wet @ 0.5
        rule c: if wet and x > 0.5 then not f @ 0.8
        query f""")
    layers = evshell.Layers(kb, {"x": gis.raster("x.tif", [[0.2, 0.6]])})
    maps = layers.write("out", support=True, preview=False)
    expected = {
        "rule_a": [0.2, 0.6],
        "rule_b_f_no": [0.25, 0.25],
        "rule_c": [0, 0.5 * 0.8],
        "f_yes_for": [1 - 0.8 * 0.5, 1 - 0.4 * 0.5],
        "f_yes_against": [0.25, 1 - 0.75 * 0.6],
    }
    for name, figures in expected.items():
        np.testing.assert_allclose(gis.read(maps[name]), [figures], atol=1e-6)


def test_styles_fit_small_beliefs_and_edits_survive(gis):
    layers = plain(gis, [[0.001, 0.002, 0.003]])
    layers.write("out", zones=3)
    stops = [float(i.get("value")) for i in ElementTree.parse("out/f_yes_bel.qml").iter("item")]
    assert (stops[0], stops[-1]) == pytest.approx((0.001, 0.003), rel=0.02)
    entries = ElementTree.parse("out/f_yes_zones.qml").iter("paletteEntry")
    assert [entry.get("label") for entry in entries] == ["low", "moderate", "high"]
    Path("out/f_yes_bel.qml").write_text("my own")
    Path("out/f_yes_bel.tif.aux.xml").write_text(
        '<PAMDataset><PAMRasterBand band="1"><ColorTable><Entry c1="9"/></ColorTable><Metadata>'
        '<MDI key="STATISTICS_MEAN">1</MDI></Metadata></PAMRasterBand></PAMDataset>'
    )
    assert "left as they were: f_yes_bel.qml" in str(layers.write("out", replace=True))
    layers.write("out", preview=False)
    assert Path("out/f_yes_bel.qml").read_text() == "my own"
    sidecar = Path("out/f_yes_bel.tif.aux.xml").read_text()
    assert "ColorTable" in sidecar and "STATISTICS" not in sidecar
    assert not {"f_yes_pl.qml", "zones.csv"} & set(os.listdir("out"))


def test_cells_outside_what_open_questions_know_are_counted(gis):
    kb = evshell.loads("""
        frame f number x in 0..1 open input c = {1, 2} open
        evidence f @ x if c is 1 then f @ 0.5""")
    given = {"x": gis.raster("x.tif", [[0.5, 7, 0.5]]), "c": gis.raster("c.tif", [[1, 1, 9]])}
    maps = evshell.Layers(kb, given).write("out", preview=False)
    np.testing.assert_equal(gis.read(maps["f_yes_bel"]), [[0.75, 0.5, 0.5]])
    assert (maps.counts.unfamiliar, maps.counts.bad) == ({"x": 1, "c": 1}, 0)
