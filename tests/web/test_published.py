"""The published site, in Chromium, with the engine on Pyodide."""

import gzip
import os
import shutil
import time
from pathlib import Path

import pytest

import evshell
from evshell.api.bundled import bundled
from evshell.api.publishing import pack

pytestmark = pytest.mark.skipif(
    not shutil.which("npm") and not os.environ.get("EVSHELL_BROWSER_TESTS"), reason="needs npm"
)
CONFORMANCE = sorted((Path(__file__).parent.parent / "conformance").glob("*.ev"))
COIN = 'title "{}" language "es" frame f = {{a, b}} input seen rule r: if seen then f is a @ {}'
# What survives is 0.1 ** 400, below the smallest float, and WebAssembly gives no sign of that.
TINY = "frame f = {a, b}\n" + "evidence f is a @ 0.9\nevidence f is b @ 0.9\n" * 400
TINY += "case even:\n  expect f is a: [0.5, 0.5]"
ROUTE_CASES = (Path(__file__).parent / "route_cases.py").read_text()
# Each file's own cases, then every screen after some answers.
EVERYTHING = """
import json
from urllib.parse import urlencode
from evshell.api.publishing import unpack
from evshell.web.messages import Request
from evshell.web.site import Site

def check(rules):
    kb = unpack(rules)
    outcomes = [outcome.passed for outcome in kb.test()]
    first = {name: each.values[0] for name, each in kb.consult().questions.items() if each.values}
    answers = urlencode(list(first.items())[:2])
    site = Site(kb, {"assets": ""})
    views = "guide checklist result why whynot steps compare figures".split()
    forms = [urlencode({"answers": answers, "go": view}) for view in views]
    pages = [site.respond(Request("POST", "", form)) for form in forms]
    return json.dumps([all(outcomes), len(outcomes), sorted({page.status for page in pages})])

check
"""
IN_PYODIDE = """async ([app, runtime, code, files, routes]) => {
  const { loadPyodide } = await import(`${runtime}/pyodide.js`);
  const createPyodideModule = (await import(`${runtime}/pyodide.asm.js`)).default;
  const python = await loadPyodide({ indexURL: runtime, createPyodideModule });
  for (const archive of [`${runtime}/libraries.zip`, `${app}/evshell.zip`]) {
    python.unpackArchive(await (await fetch(archive)).arrayBuffer(), "zip");
  }
  const check = python.runPython(code);
  const found = files.map((rules) => JSON.parse(check(rules)));
  return [found, JSON.parse(python.runPython(`${routes}\\nrun()`))];
}"""


@pytest.fixture(scope="module")
def hosted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    evshell.publish(evshell.load("car"), folder / "a b" / "car")
    return folder


def wait_until_kept(page):
    page.evaluate("navigator.serviceWorker.ready.then(() => true)")


def test_it_is_small_and_holds_nothing_of_this_machine(hosted):
    files = [path for path in hosted.rglob("*") if path.is_file()]
    assert sum(len(gzip.compress(path.read_bytes(), 1)) for path in files) < 16e6
    (rules,) = hosted.rglob("rules.txt")
    assert str(Path(evshell.__file__).parent) not in rules.read_text()


def test_a_consultation_under_a_sub_path_and_then_offline(hosted, static_host, visitor, queried):
    with static_host(hosted) as (host, asked):
        farmer = visitor(f"{host}/a b/car/")
        assert farmer.heading.startswith("When you turn the key")
        assert not farmer.page.locator("html.ready").count()  # the question came before the engine
        farmer.press("Clicks", "Checklist")
        farmer.mark("headlights", "Dim")
        farmer.press("See the result")
        farmer.check_accessible()
        wait_until_kept(farmer.page)
    assert all(line.startswith("GET /a%20b/car/") and "?" not in line for line in asked)
    assert all(request.url.startswith(host) for request in farmer.requests)

    farmer.page.context.new_cdp_session(farmer.page).send("Network.clearBrowserCache")
    farmer.page.set_viewport_size({"width": 1280, "height": 800})
    farmer.reload()
    assert farmer.heading == "Flat battery"
    farmer.press("All the figures")
    farmer.check_accessible()
    assert farmer.figures() == queried("car", "cranking=clicks", "headlights=dim")


def test_new_rules_reach_a_visitor_who_has_the_old(tmp_path, static_host, visitor):
    evshell.publish(evshell.loads(COIN.format("Una", 0.6)), tmp_path)
    with static_host(tmp_path) as (host, asked):
        farmer = visitor(host)
        farmer.press("Sí")
        assert "60% de la evidencia" in farmer.page.inner_text("main")
        wait_until_kept(farmer.page)
        (old,) = farmer.page.evaluate("caches.keys()")
        deadline = time.monotonic() + 300
        evshell.publish(evshell.loads(COIN.format("Otra", 0.9)), tmp_path)
        os.utime(tmp_path / "index.html", (2e9, 2e9))  # the host tells time in whole seconds
        asked.clear()
        farmer.reload()
        assert "90% de la evidencia" in farmer.page.inner_text("main")
        while farmer.page.evaluate("old => caches.has(old)", old):
            farmer.page.wait_for_timeout(100)
            assert time.monotonic() < deadline
    assert not [line for line in asked if "runtime-" in line]
    assert len(list(tmp_path.glob("app-*"))) == 1
    offline = farmer.page.context.new_page()
    offline.goto(host)
    assert "Otra" in offline.title()


def test_without_script_no_answer_is_sent_to_the_host(hosted, static_host, browser):
    with (
        static_host(hosted) as (host, asked),
        browser.new_context(java_script_enabled=False) as off,
    ):
        page = off.new_page()
        page.goto(f"{host}/a b/car/")
        assert "needs JavaScript" in page.inner_text("body")
        with page.expect_console_message(lambda line: "form-action" in line.text):
            page.get_by_role("button", name="Clicks").click(no_wait_after=True)
    assert all(line.startswith("GET") for line in asked)


def test_the_engine_runs_on_pyodide_with_numpy_and_pure_python_alone(hosted, static_host, visitor):
    paths = [*bundled().values(), *CONFORMANCE]
    files = [*(pack(evshell.load(path)) for path in paths), TINY]
    app, runtime = (next(hosted.rglob(f"{name}-*")).name for name in ("app", "runtime"))
    with static_host(hosted / "a b" / "car") as (host, _):
        page = visitor(f"{host}/{app}/").page
        folders = f"{host}/{app}", f"{host}/{runtime}"
        found, routes = page.evaluate(IN_PYODIDE, [*folders, EVERYTHING, files, ROUTE_CASES])
    troubled = [
        p
        for p, (passed, _, seen) in zip([*paths, "tiny"], found, strict=True)
        if not passed or seen != [200]
    ]
    assert troubled == []
    assert sum(count for _, count, _ in found) > 100
    assert "1 gate that" in routes["gates"][2]
    assert "cycles unrolled: 1" in routes["cycle"][2]
    for name, (miss, bound, _) in routes.items():
        assert (0 < bound < 0.03) if "draws" in name else bound == 0, name
        assert miss <= 1e-9 + 2 * bound, name
