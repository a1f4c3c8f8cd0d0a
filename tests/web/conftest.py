"""Servers on loopback, and Debian's Chromium. Browser tests skip where their tools are missing."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

ROOT = Path(__file__).parent.parent.parent
AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
PHONE, DESKTOP = {"width": 360, "height": 700}, {"width": 1280, "height": 800}


def need(found, what):
    if not found:
        # CI installs them all, so there a missing one is a failure.
        (pytest.fail if os.environ.get("EVSHELL_BROWSER_TESTS") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def serving():
    """`with serving("car") as (address, process):` runs `evshell serve`."""

    @contextmanager
    def run(*words, command="serve", **environment):
        line = [sys.executable, "-m", "evshell", command, *map(str, words), "--port", "0"]
        environment = os.environ | environment
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as server:
            try:
                yield server.stdout.readline().split()[-1], server
            finally:
                server.terminate()

    return run


@contextmanager
def _static_host(folder):
    """Gives its address, and a list of all that it was asked."""
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.requestline)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()


@pytest.fixture(scope="session")
def static_host():
    need(shutil.which("npm"), "npm")
    return _static_host


@pytest.fixture(scope="module")
def browser():
    need(shutil.which("chromium"), "chromium")
    need(AXE.exists(), "`npm install --no-package-lock`")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visitor(browser):
    """Opens an address in a fresh browser profile. A script's error fails the test."""
    opened = []

    def open_(address, desktop=False, **options):
        context = browser.new_context(viewport=DESKTOP if desktop else PHONE, **options)
        opened.append(Visitor(context.new_page(), address))
        return opened[-1]

    yield open_
    for each in opened:
        each.page.context.close()
    assert [problem for each in opened for problem in each.problems] == []


class Visitor:
    def __init__(self, page, address):
        self.page, self.problems, self.requests = page, [], []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("console", lambda line: "Content Security" in line.text and self._note(line.text))
        page.context.on("request", lambda request: self.requests.append(request))
        page.goto(address)

    def _note(self, problem):
        self.problems.append(problem)

    @property
    def heading(self):
        return self.page.inner_text("h1")

    def press(self, *names):
        for name in names:
            button = self.page.get_by_role("button", name=name, exact=isinstance(name, str)).first
            self.turning(button.click)

    def turning(self, act):
        """Does something that leads to another page, and waits for it."""
        self.page.evaluate("document.getElementById('page').dataset.old = ''")
        act()
        self.page.wait_for_selector("#page:not([data-old], [inert], [aria-busy])")

    def back(self):
        self.turning(self.page.go_back)

    def reload(self):
        self.turning(self.page.reload)

    def mark(self, question, answer):
        self.page.get_by_role("radiogroup", name=question).get_by_label(answer, exact=True).check()

    def figures(self):
        """The rows of the page's tables, by their first cells."""
        rows = (row.split("\t") for row in self.page.locator("tbody tr").all_inner_texts())
        return {name.strip(): [cell for cell in cells if cell.strip()] for name, *cells in rows}

    def check_accessible(self):
        self.page.evaluate(AXE.read_text(encoding="utf-8"))
        found = self.page.evaluate("axe.run()")["violations"]
        assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.fixture
def queried(cli):
    """The figures of `evshell query`, as `Visitor.figures` gives them."""

    def run(*words):
        rows = {}
        for line in cli("query", *words).stdout.splitlines():
            name, *cells = [cell.strip() for cell in line.strip().split("  ") if cell.strip()] or [
                ""
            ]
            if figures := [cell for cell in cells if cell[:2] in ("0.", "1.")]:
                rows[name] = figures
        assert rows
        return rows

    return run
