"""`evshell map`: what it writes, reports and refuses."""

import json
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import rasterio
import shapely

import evshell
from evshell.maps.mapper import Mapper

NAN = np.nan
THREE = """
    title "$x$ and a_b & 5% $\\\\oops{$"
    frame kind = {"$x$", "a_b & 5%", "../c"}
    number x in 0..1 number y
    evidence kind is "$x$" @ x
    evidence kind is "a_b & 5%" @ y
"""


@pytest.fixture
def three(gis):
    Path("three.ev").write_text(THREE)
    gis.raster("x.tif", [[0.6, 0.2, 0.5, 0, 1, NAN]])
    gis.raster("y.tif", [[0.2, 0.6, 0.5, 0, 1, NAN]])
    return "map", "three.ev", "x=x.tif", "y=y.tif"


def test_a_whole_frame_in_every_mode(cli, gis, three):
    done = cli(*three, "-o", "a/b", "--mode", "all", "--pignistic", "--compress")
    assert done.exit_code == 0 and "Total conflict" in done.stdout
    kinds = ["bel", "pl", "width", "p", "cf", "betp"]
    names = {f"kind_{value}_{kind}.tif" for value in ("x", "a_b_5", ".._c") for kind in kinds}
    best = {"kind_best.tif", "kind_best_bayes.tif", "kind_best_cf.tif"}
    maps = names | best | {"conflict.tif"}
    styles = {name.removesuffix("tif") + "qml" for name in maps}
    assert set(os.listdir("a/b")) == maps | styles | {"overview.png"}
    # In the first cell, the masses are 0.48, 0.08 and 0.32 on the frame, over 0.88.
    first = {"bel": 6 / 11, "pl": 10 / 11, "width": 4 / 11, "p": 10 / 19, "cf": 0.6, "betp": 2 / 3}
    for kind, figure in first.items():
        found = gis.read(f"a/b/kind_x_{kind}.tif")[0]
        assert found[0] == pytest.approx(figure) and np.isnan(found[4:]).all()
    np.testing.assert_allclose(gis.read("a/b/conflict.tif"), [[0.12, 0.12, 0.25, 0, 1, NAN]], 1e-6)
    np.testing.assert_equal(gis.read("a/b/kind_best.tif"), [[1, 2, -1, 0, NAN, NAN]])
    with rasterio.open("a/b/kind_best.tif") as best:
        assert (best.crs, best.transform, best.dtypes) == ("EPSG:32610", gis.corner, ("float32",))
        assert np.isnan(best.nodata) and best.tags()["CLASS_2"] == "a_b & 5%"
    assert Path("a/b/overview.png").read_bytes().startswith(b"\x89PNG")


def test_bad_cells_are_counted_placed_and_give_status_1(cli, gis, three):
    gis.raster("x.tif", [[0.5, 1.5, np.inf, 0.5, 0.5, 0.5]])
    gis.raster("y.tif", [[0, 0, 0, 0, 2, 0]])
    done = cli(*three, "-o", "out", "--no-preview", "--json")
    assert done.exit_code == 1 and json.loads(done.stdout)["bad"] == 3
    assert "x (x.tif): bad values in 2 cells. At 500015,4499995: 1.5 is outside" in done.stderr
    assert "masses: bad values in 1 cell. At 500045,4499995" in done.stderr
    np.testing.assert_equal(gis.read("out/kind_x_bel.tif"), [[0.5, NAN, NAN, 0.5, NAN, 0.5]])
    assert not Path("out/overview.png").exists()


def test_estimates_are_marked(gis, three):
    gis.raster("x.tif", [[0.6, NAN]])
    layers = evshell.Layers("three.ev", {"x": "x.tif", "y": 0.2})
    maps = layers.write("out", preview=False, route="sampling")
    error = gis.read(maps["error"])[0]
    assert maps.counts.approximate == 1 and error[0] > 0 and error[1] == 0
    assert gis.read(maps["kind_x_bel"])[0, 0] == pytest.approx(6 / 11, abs=2 * float(error[0]))
    Path("out/conflict.tif.ovr").write_text("overviews of the estimate")
    layers.write("out", preview=False)
    assert not Path("out/error.tif").exists() and not Path("out/conflict.tif.ovr").exists()


def test_explain_needs_no_folder(cli, three):
    done = cli(*three, "--explain", "500015,4499995")
    assert done.exit_code == 0 and "x=0.2, y=0.6" in done.stdout and "0.545" in done.stdout
    assert cli(*three, "--explain", "500045,4499995").exit_code == 3
    for place, cause in ("1,2", "off the map"), ("500055,4499995", "nodata"), ("5", "two coord"):
        done = cli(*three, "--explain", place, "-o", "out")
        assert done.exit_code == 2 and cause in done.stderr and not Path("out").exists()


def test_sites_give_the_auc_and_the_curve(cli, gis, three):
    gis.raster("x.tif", [[0.9, 0.5, 0.5, 0.2, 0.1, NAN]])
    gis.vector("sites.shp", [shapely.Point(500_000 + x, 4_499_995) for x in (5, 15, 55, 95)])
    done = cli(*three[:3], "-o", "out", "--sites", "sites.shp", "--json")
    # Of 5 cells, one site beats 4 and ties 1; the other beats 2 and ties 2. Pl is 1 everywhere.
    auc = {"middle": pytest.approx(0.75), "bel": pytest.approx(0.75), "pl": 0.5}
    assert json.loads(done.stdout)["sites"] == {"given": 4, "no_place": 0, "scored": 2, "auc": auc}
    curve = [row for row in Path("out/success_rate.csv").read_text().split() if "bel" in row]
    assert curve == ["bel,0.0,0.0", "bel,0.2,0.5", "bel,0.6,1.0", "bel,1.0,1.0"]


@pytest.mark.parametrize(
    "table", ["X;Y\n500005;4499995\n", "name,Lat,Lon\na,40.650811,-122.999941\n"]
)
def test_sites_from_a_table(cli, three, table):
    Path("sites.csv").write_text(table)
    done = cli(*three[:3], "-o", "out", "--sites", "sites.csv", "--no-preview")
    assert "against 1 site" in done.stdout and "0.700" in done.stdout


def test_an_interrupted_run_keeps_the_old_maps_and_leaves_nothing_else(cli, three, monkeypatch):
    cli(*three, "-o", "old", "--no-preview")
    before = {path: path.read_bytes() for path in Path("old").iterdir()}

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Mapper, "__call__", interrupt)
    assert [cli(*three, "-o", folder).exit_code for folder in ("old", "new/er")] == [130, 130]
    assert {path: path.read_bytes() for path in Path("old").iterdir()} == before
    assert not Path("new").exists()


def test_an_interrupted_picture_keeps_the_old_maps(cli, gis, three, monkeypatch):
    cli(*three, "-o", "out", "--no-preview")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    picture = "evshell.render.maps.picture.overview_png"
    monkeypatch.setattr(picture, lambda *_: signal.raise_signal(2))
    assert cli(*three[:3], "-o", "out").exit_code == 130
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_an_interrupt_among_the_renames_waits_for_them(cli, gis, three, monkeypatch):
    rename, signals = Path.replace, [signal.SIGINT]

    def interrupted(*paths):
        if signals:
            time.sleep(0.05)
            signal.pthread_kill(threading.main_thread().ident, signals.pop())
        return rename(*paths)

    monkeypatch.setattr(Path, "replace", interrupted)
    assert cli(*three, "-o", "out", "--no-preview").exit_code == 130
    assert len(list(Path("out").glob("[kc]*.tif"))) == len(os.listdir("out")) == 11


def test_a_rerun_leaves_nothing_stale_unsaid(cli, gis, three):
    gis.vector("sites.shp", [shapely.Point(500_005, 4_499_995)])
    one = *three, "--for", 'kind is "$x$"', "-o", "out"
    cli(*one, "--sites", "sites.shp", "--mode", "bayes")
    extras = Path("out/overview.png"), Path("out/success_rate.csv")
    assert all(path.exists() for path in extras)
    assert "left as it was: kind_x_p.tif." in cli(*one, "--no-preview").stdout
    assert not any(path.exists() for path in extras)
    for path in extras:
        path.write_text("my own")
    cli(*one, "--no-preview")
    assert all(path.read_text() == "my own" for path in extras)


def test_a_private_map_stays_private(cli, three):
    cli(*three, "-o", "out", "--no-preview")
    os.chmod("out/conflict.tif", 0o600)
    cli(*three, "-o", "out", "--no-preview")
    assert os.stat("out/conflict.tif").st_mode & 0o777 == 0o600


def test_a_full_disk_leaves_no_map(gis):
    gis.raster("dem.tif", np.ones((100, 100)))
    done = subprocess.run(
        [sys.executable, "-B", "-m", "evshell", "map", "habitat", "food=dem.tif", "-o", "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (39_000, 39_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and "cannot write" in done.stderr and not Path("out").exists()


def test_maps_that_cannot_fit_are_refused_at_once(cli, gis, monkeypatch):
    gis.raster("dem.tif", np.ones((500, 100)))
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(total=1e9, free=1e5))
    done = cli("map", "habitat", "food=dem.tif", "-o", "out")
    assert "need 0.8 MB, and the disk has 0.1 MB" in done.stderr and not Path("out").exists()


def test_blocks_of_nodata_are_stored_too(cli, gis, three):
    """Some programs cannot read a GeoTIFF that leaves them out."""
    gis.raster("x.tif", np.full((100, 100), NAN))
    assert cli(*three[:3], "-o", "out", "--no-preview").exit_code == 0
    assert os.path.getsize("out/conflict.tif") > 40_000


def test_a_truncated_raster_is_named(cli, gis):
    os.truncate(gis.raster("cut.tif", np.ones((100, 100))), 30_000)
    done = cli("map", "habitat", "food=cut.tif", "-o", "out")
    assert done.exit_code == 2 and "cannot read cut.tif" in done.stderr and not Path("out").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["x=conflict.tif", "-o", "."], "will not overwrite conflict.tif"),
        (["x=x.tif", "-o", "y.tif"], "it is a file"),
        (["x=x.tif"], "name a folder"),
        (["x=0.5", "-o", "out"], "--like"),
        (["x.tif", "-o", "out"], "NAME=LAYER"),
        (["x=x.tif", "X=y.tif", "-o", "out"], "given twice"),
        (["x=x.tif", "--crs", "utm", "-o", "out"], "not a CRS"),
    ],
)
def test_refusals(cli, gis, three, words, message):
    gis.raster("conflict.tif", [[0.5]])
    before = sorted(os.listdir())
    done = cli("map", "three.ev", *words)
    assert done.exit_code == 2 and message in done.stderr and sorted(os.listdir()) == before


def test_a_cluster_gives_the_same_maps(gis, monkeypatch):
    from distributed import LocalCluster

    gis.raster("dem.tif", np.random.default_rng(0).uniform(2300, 2500, (40, 40)))
    gis.raster("degrees.tif", [[0.5]], rasterio.Affine(1, 0, -123.5, 0, -1, 41), "EPSG:4326")
    gis.vector("pond.gpkg", [shapely.Point(500_100, 4_499_900).buffer(40)])
    given = {"aspect": "aspect:dem.tif", "water_distance": "distance:pond.gpkg"}
    layers = evshell.Layers("habitat", given | {"food": "degrees.tif"})
    monkeypatch.setattr(Mapper, "block_shape", lambda _: (16, 16))
    here = layers.write("here", preview=False)
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp"}
    loopback["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **loopback) as cluster:
        there = layers.write("there", preview=False, scheduler=cluster.scheduler_address)
    for name in here.files:
        np.testing.assert_equal(gis.read(there[name]), gis.read(here[name]))
