"""Files as GIS programs and people really write them, and results that must not mislead."""

import json
import os
import pickle
import shutil
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import rasterio
import xlsxwriter
from rasterio.enums import ColorInterp
from scipy.io import netcdf_file

import evshell
from evshell.errors import LimitError
from evshell.maps.mapper import Mapper
from evshell.maps.rasters import Raster

NAN = np.nan
RARE = """
    frame ill input positive
    prior ill = {yes: 0.01, no: 0.99}
    if positive then ill @ 0.9
"""


@pytest.fixture(autouse=True)
def layers(gis):
    shutil.copytree(Path(__file__).parents[1] / "faults/layers", ".", dirs_exist_ok=True)


@pytest.mark.parametrize(
    ("words", "place", "said"),
    [
        (["z=alpha_float32.tif"], "500005,4500005", "is nodata"),
        (["z=alpha_float32.tif"], "500025,4500005", "z=500"),
        (["z=slope:heights_in_cm.tif"], "500005,4500005", "z=5.71"),  # atan(1 m / 10 m)
        (["z=default_nodata.asc"], "500005,4500005", "is nodata"),
        (["z=valid.nc"], "10,41", "is nodata"),
        (["z=valid.nc"], "11,41", "z=500"),
        (["z=both.nc"], "10,41", "is nodata"),
        (["z=both.nc"], "10,40", "is nodata"),
        (["z=netcdf:both.nc:z"], "11,40", "z=500"),
        (["z=distance:two.gpkg", "--like", "plane.rst"], "500005,4500005", "with --crs"),
    ],
)
def test_what_a_layer_says(cli, words, place, said):
    done = cli("map", "low.ev", *words, "--explain", place)
    assert said in done.stdout + done.stderr


def test_a_local_plane_yields_to_the_crs_given(gis):
    expected = gis.layer("distance:two.gpkg", like="good.tif")
    found = gis.layer("distance:two.gpkg", like="plane.rst", crs="EPSG:32610")
    np.testing.assert_equal(found, expected)


def test_alpha_counts_beside_nodata(gis):
    gis.raster("a.tif", [[[1, 2, 3]], [[255, 0, 255]]], dtype="uint8", nodata=3, alpha="yes")
    with rasterio.open("a.tif") as dataset:
        assert dataset.colorinterp[1] == ColorInterp.alpha
    np.testing.assert_equal(gis.layer("a.tif"), [[1, NAN, NAN]])


@pytest.mark.parametrize(
    ("dtype", "attributes", "expected"),
    [
        ("f4", {"valid_max": 50}, [-9, 0, 10, NAN]),
        ("f4", {"valid_range": [0, 50]}, [NAN, 0, 10, NAN]),
        ("i2", {"valid_range": [0, 50]}, [NAN, 0, 10, NAN]),
        ("i2", {"missing_value": [-9, 99]}, [NAN, 0, 10, NAN]),
        ("i2", {"valid_min": 0, "scale_factor": 2, "add_offset": -5}, [NAN, -5, 15, 193]),
    ],
)
def test_netcdf_conventions(gis, dtype, attributes, expected):
    with netcdf_file("cf.nc", "w") as file:
        for name, units, size in ("lat", "degrees_north", 2), ("lon", "degrees_east", 4):
            file.createDimension(name, size)
            axis = file.createVariable(name, "f8", [name])
            axis[:], axis.units = np.arange(size), units
        variable = file.createVariable("z", dtype, ["lat", "lon"])
        variable[:] = [-9, 0, 10, 99]
        for name, value in attributes.items():
            setattr(variable, name, np.array(value, dtype))
    np.testing.assert_equal(gis.layer("cf.nc")[0], expected)


@pytest.mark.parametrize(
    ("unit", "metre"), [("mm", 1000), ("Centimeters", 100), ("km", 0.001), ("m a.s.l.", 1)]
)
def test_units_of_height(gis, unit, metre):
    gis.raster("dem.tif", np.array([[0.0, 10, 20]] * 3) * metre, tags={"units": unit})
    np.testing.assert_allclose(gis.layer("slope:dem.tif"), 45)


def test_an_unknown_unit_of_height_is_not_guessed(gis):
    gis.raster("dem.tif", [[0, 10, 20]] * 3, tags={"units": "fathoms"})
    with pytest.raises(evshell.Error, match="`fathoms`; add height_unit="):
        gis.layer("slope:dem.tif")
    np.testing.assert_allclose(gis.layer("slope:dem.tif", height_unit="m"), 45)


@pytest.mark.parametrize(
    "name", ['NETCDF:"both.nc":z', "NETCDF:both.nc:z", "/vsizip/a.zip/good.tif", "good.tif"]
)
def test_a_relative_name_reads_in_a_worker_s_folder(name, monkeypatch):
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("good.tif")
    here = Raster(name)
    sent = pickle.dumps(here)
    expected = here.read(here.grid.window)
    os.mkdir("elsewhere")
    monkeypatch.chdir("elsewhere")
    np.testing.assert_equal(pickle.loads(sent).read(here.grid.window), expected)


def score(cli, file, *options):
    words = "z=good.tif", "-o", "out", "--no-preview", "--json"
    return cli("map", "low.ev", *words, "--sites", file, *options)


@pytest.mark.parametrize(
    ("file", "counts", "remark"),
    [
        ("sites_bad_rows.csv", (3, 1, 2), "lines: 4."),
        ("sites_cp1252.csv", (1, 0, 1), "Windows-1252"),
        ("sites_two_pairs.csv", (1, 0, 1), "two pairs"),
        ("title.csv", (1, 0, 1), ""),
        ("total.csv", (3, 0, 2), "off the map: 1."),
        ("sites.xlsx", (1, 0, 1), ""),
    ],
)
def test_sites_are_read_as_any_table(cli, file, counts, remark):
    Path("title.csv").write_text("Nests of 2019\n\nname;Easting;Northing\na;500005,5;4500005,5\n")
    Path("total.csv").write_text("n,x,y\n" + "a,500005,4500005\n" * 2 + "Total,1000010,9000010\n")
    with xlsxwriter.Workbook("sites.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["X", "Y"])
        sheet.write_row("B3", [500005, 4500005])
    done = score(cli, file)
    sites = json.loads(done.stdout)["sites"]
    assert (sites["given"], sites["no_place"], sites["scored"]) == counts
    assert remark in done.stderr


def test_sites_that_are_ambiguous_or_have_no_coordinates(cli, gis):
    gis.raster("good.tif", [[1]], rasterio.Affine(10, 0, 1500, 0, -10, 2510))
    Path("a.csv").write_text('x,y\n"1,505","2,505"\n')
    assert "a.csv, line 2" in (done := score(cli, "a.csv")).stderr and "--decimal" in done.stderr
    assert json.loads(score(cli, "a.csv", "--decimal", "point").stdout)["sites"]["scored"] == 1
    Path("b.csv").write_text("name,height\na,3\n")
    assert "needs the columns `x` and `y`" in score(cli, "b.csv").stderr


def test_priors_bring_the_bayesian_maps(gis):
    layers = evshell.Layers(evshell.loads(RARE), {"positive": gis.raster("p.tif", [[1]])})
    maps = layers.write("out", preview=False)
    # Plausibilities of 1 and 0.1 weigh the prior: 0.01 / (0.01 + 0.099).
    assert gis.read(maps["ill_yes_p"]) == pytest.approx(10 / 109)
    assert (gis.read(maps["ill_best"]), gis.read(maps["ill_best_bayes"])) == (1, 2)
    assert maps.json()["disagreeing"] == 1 and "Bayes names another" in str(maps)
    assert "0.092" in str(layers.explain(500_005, 4_499_995))
    assert "ill_yes_p" not in layers.write("ds", mode="ds", preview=False).files


def test_a_mode_out_of_reach_leaves_the_other(gis, monkeypatch):
    solve = Mapper.__call__

    def only_bayes(mapper, window):
        if any(product.kind == "bel" for product in mapper.products):
            raise LimitError("too hard")
        return solve(mapper, window)

    monkeypatch.setattr(Mapper, "__call__", only_bayes)
    layers = evshell.Layers(evshell.loads(RARE), {"positive": gis.raster("p.tif", [[1]])})
    maps = layers.write("out", preview=False)
    assert "ill_yes_p" in maps.files and "No maps in mode ds: too hard." in str(maps)
    assert not Path("out/ill_yes_bel.tif").exists()


@pytest.mark.parametrize("seed", range(3))
def test_an_estimate_of_a_tie_names_no_value(gis, seed):
    kb = evshell.loads("frame f = {a, b} number x evidence f is a @ x evidence f is b @ 0.5")
    layers = evshell.Layers(kb, {"x": gis.raster("x.tif", [[0.5, 0.9]])})
    maps = layers.write("out", preview=False, route="sampling", seed=seed)
    assert gis.read(maps["f_best"]).tolist() == [[0, 1]]


def test_small_figures_keep_their_digits(cli, gis):
    Path("tiny.ev").write_text("frame s number z evidence s @ z query s is yes")
    gis.raster("z.tif", [[1.4e-8, 0.123456]])
    done = cli("map", "tiny.ev", "z=z.tif", "-o", "out", "--explain", "500005,4499995")
    assert "1.4e-8" in done.stdout
    assert gis.read("out/s_yes_bel.tif")[0, 0] == pytest.approx(1.4e-8, rel=1e-6)
    done = cli("map", "tiny.ev", "z=z.tif", "--explain", "500015,4499995", "--digits", "5")
    assert "0.12346" in done.stdout


@pytest.mark.parametrize("name", ["conflict.tif", "overview.png", "success_rate.csv"])
def test_someone_s_own_file_in_the_folder_is_kept(cli, name):
    words = "map", "low.ev", "z=good.tif", "-o", "out", "--sites", "sites_cp1252.csv"
    os.mkdir("out")
    Path("out", name).write_text("mine")
    done = cli(*words)
    assert done.exit_code == 2 and "--replace" in done.stderr
    assert os.listdir("out") == [name] and Path("out", name).read_text() == "mine"
    assert cli(*words, "--replace").exit_code == 0


def test_a_map_that_was_edited_is_kept(gis):
    layers = evshell.Layers("low.ev", {"z": "good.tif"})
    for _ in range(2):
        layers.write("out", preview=False)
    with rasterio.open("out/conflict.tif", "r+") as dataset:
        dataset.write(np.full((1, 4, 4), 0.25, "float32"))
    with pytest.raises(evshell.Error, match="replace=True"):
        layers.write("out", preview=False)
    assert (gis.read("out/conflict.tif") == 0.25).all()


def test_the_process_is_left_as_it_was():
    def settings():
        return rasterio.env.get_gdal_config("GDAL_CACHEMAX"), list(warnings.filters)

    def write(folder):
        evshell.Layers("low.ev", {"z": "good.tif"}).write(folder, preview=False)

    write("first")  # libraries add filters of their own when imported
    before = settings()
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, "abcdefgh"))
    assert settings() == before and before[0] > 64 << 20


@pytest.mark.parametrize(("yes", "no"), [("TRUE", "FALSE"), ("1", "0"), ("present", "absent")])
def test_places_without_a_site_are_not_taken_for_sites(cli, yes, no):
    rows = [f"500005,4500005,2001,{found}" for found in [yes] * 4 + [no] * 6]
    Path("survey.csv").write_text("\n".join(["x,y,year,found", *rows]))

    def run(filters):
        return cli("map", "low.ev", "z=good.tif", "--sites", f"survey.csv{filters}", "-o", "out")

    for unsettled in run(""), run("#year>=2000"):
        assert unsettled.exit_code == 2 and f"#found={yes}" in unsettled.stderr
    assert "against 4 sites" in run(f"#found={yes}").stdout
    assert "against 10 sites" in run(f"#found={yes}|{no}").stdout


def test_a_range_inside_the_known_one_is_told_once():
    kb = evshell.loads("frame site  number z in 0..77 open  if 10 <= z < 20 then site @ 0.5")
    assert "77" not in str(kb.infer({"z": 15}).why())
