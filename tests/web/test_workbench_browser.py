"""The workbench in Chromium, served and published."""

import gzip
import json

import pytest

import evshell

RULES = """frame disease = {flu, cold}
input fever
evidence season: disease is cold @ 0.5
rule hot: if fever then disease is flu @ 0.6
"""
# Quick to read, but each of its many cases combines a thousand sources.
COSTLY = "frame f = {a, b}\n" + "evidence f is a @ 0.5\nevidence f is b @ 0.5\n" * 500
COSTLY += "".join(f"case c{i}: expect f is a: [0.5, 0.5]\n" for i in range(1000))


class Student:
    def __init__(self, visitor):
        self.visitor, self.page = visitor, visitor.page
        self.wait()

    def wait(self):
        self.page.wait_for_selector("[data-go][aria-current]", state="attached")
        self.page.wait_for_selector("[aria-busy]", state="detached")

    def press(self, *names):
        for name in names:
            self.page.get_by_role("button", name=name, exact=True).first.click()
            self.wait()

    def paste(self, text):
        """In one step. Playwright's `fill` would enter it a line at a time."""
        script = "(area, text) => { area.value = text; area.dispatchEvent(new Event('input')) }"
        self.page.focus("#text")
        self.page.locator("#text").evaluate(script, text)

    def write(self, text):
        self.paste(text)
        self.wait()

    def answer(self, question, value):
        self.page.get_by_label(question, exact=True).select_option(value)
        self.wait()

    def say(self, *lines):
        for line in lines:
            self.page.fill("#line", line)
            self.page.keyboard.press("Enter")
            self.wait()
        return self.page.locator(".turn").last.inner_text()

    def reload(self):
        self.page.reload()
        self.wait()

    def is_told(self, words):
        self.page.locator("#messages", has_text=words).wait_for(state="attached")

    def link(self):
        self.press("Link")
        self.page.wait_for_function("() => document.getElementById('address').value")
        self.page.keyboard.press("Escape")
        return self.page.input_value("#address")

    @property
    def text(self):
        return self.page.input_value("#text")

    @property
    def flu(self):
        return self.visitor.figures()["flu"][:2]


@pytest.fixture(scope="module")
def address(serving):
    with serving(command="workbench") as (address, _):
        yield address


def test_typing_completing_and_dragging(address, visitor):
    student = Student(visitor(address, desktop=True))
    page, keys = student.page, student.page.keyboard
    student.write(RULES.rpartition("rule hot")[0])
    keys.type("rule hot: if fev")
    page.wait_for_selector("#choices[data-before$=fev]")
    student.wait()
    assert "line 4" in page.inner_text("#problems")
    student.visitor.check_accessible()
    keys.press("Tab")
    keys.type(" then disease is flu @ 0.6\n")
    student.answer("fever", "yes")
    assert student.text == RULES
    assert page.locator("#lines .blue").all_inner_texts()[-4:] == ["rule", "if", "then", "is"]
    assert student.flu == ["0.429", "0.714"]  # 0.3 / 0.7, and 0.5 / 0.7

    season, hot = page.get_by_role("slider").all()
    season.press("ArrowRight")
    box = hot.bounding_box()
    page.mouse.move(box["x"] + 0.6 * box["width"], box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] - 20, box["y"] + 10, steps=8)
    student.wait()
    assert student.flu == ["0.000", "0.490"]  # before the button is let go
    page.mouse.up()
    assert student.text == RULES.replace("0.5", "0.51").replace("0.6", "0")
    while student.text != RULES:
        before = student.text
        keys.press("Control+z")
        assert student.text != before
    student.reload()
    assert (student.text, student.flu) == (RULES, ["0.429", "0.714"])


def test_every_screen_is_accessible_and_agrees_with_query(address, visitor, queried):
    student = Student(visitor(address, color_scheme="dark"))
    student.visitor.check_accessible()
    student.press("Results", "Cases")
    student.page.get_by_text("Use its answers").nth(1).click()
    student.wait()
    case = "fever=yes@0.8", "cough=wet", "temperature=37.5"
    assert student.visitor.figures() == queried("flu", *case, "--mode", "all")
    for name in ("Intervals", "Worked steps", "Graph", "Cases", "Files", "Lessons"):
        student.press(name)
        student.visitor.check_accessible()


def test_links_and_files_never_replace_work(address, visitor, tmp_path):
    author = Student(visitor(address, desktop=True))
    author.write(RULES)
    author.answer("fever", "yes")
    link = author.link()
    assert address.partition("key=")[2] not in link

    student = Student(visitor(address, desktop=True))
    student.write("frame mine")
    student.page.goto(link[:-9])
    student.is_told("damaged")
    student.page.goto(link)
    student.page.wait_for_selector("#name:text('flu 2.ev')")
    student.wait()
    assert (student.text, student.flu) == (RULES, ["0.429", "0.714"])
    with student.page.expect_download() as download:
        student.press("Download")
    assert download.value.path().read_text() == RULES
    (tmp_path / "own.ev").write_text("frame café", "cp1252")
    student.page.set_input_files("#picker", tmp_path / "own.ev")
    student.page.wait_for_selector("#name:text('own.ev')")
    assert student.text == "frame café"
    student.press("Files", "flu.ev")
    assert student.text == "frame mine"
    kept = student.page.evaluate("Object.entries(localStorage)")
    assert {json.loads(value)["format"] for key, value in kept if "/" in key} == {1}


def test_saving_to_the_file_that_was_opened(serving, visitor, tmp_path):
    path = tmp_path / "mine.ev"
    path.write_text("frame broken = {")
    with serving(path, command="workbench") as (address, _):
        student = Student(visitor(address, desktop=True))
        student.write(RULES)
        student.press("Save")
        student.is_told("Saved.")
        assert path.read_text() == RULES

        student.write("frame mine")
        path.write_text("frame theirs")
        student.reload()
        student.press("Save")
        student.is_told("Not saved")
        assert (student.text, path.read_text()) == ("frame mine", "frame theirs")
        student.press("Load it, and keep mine as a copy")
        student.is_told("kept as a copy")
        assert student.text == "frame theirs"
        student.press("Files", "mine 2.ev")
        assert student.text == "frame mine"
        assert not student.page.is_visible("#save")


@pytest.fixture(scope="module")
def published(tmp_path_factory, static_host):
    folder = tmp_path_factory.mktemp("host")
    evshell.publish(evshell.load("chilli"), folder / "a class", workbench=True)
    return folder


def test_published_it_is_small_and_all_of_it_runs_offline(published, static_host, visitor, queried):
    files = [path for path in published.rglob("*") if path.is_file()]
    assert sum(len(gzip.compress(path.read_bytes(), 1)) for path in files) < 16e6
    with static_host(published) as (host, _):
        student = Student(visitor(f"{host}/a class/", desktop=True))
        student.press("Cases", "Use its answers")
        assert student.visitor.figures() == queried("chilli", "G07=yes", "G08=yes", "--mode", "all")
        student.press("Graph")
        assert student.page.locator(".graph g.fired").count()
        student.visitor.check_accessible()
        student.page.set_input_files(
            "#picker", {"name": "a.ev", "mimeType": "", "buffer": b"#\xe9"}
        )
        student.page.wait_for_selector("#name:text('a.ev')")
        assert student.text == "#é"
        student.press("Lessons")
        student.page.click("[data-lesson=dempster]")
        student.page.wait_for_selector(".turn")
        assert "Right" not in student.say("0.6")
        assert "Right" in student.say("0.6 x 0.5")
        student.page.evaluate("navigator.serviceWorker.ready.then(() => true)")
    assert all(request.url.startswith(host) for request in student.visitor.requests)

    student.reload()
    student.page.wait_for_selector(".turn")
    assert "Right" in student.say("20%")
    student.visitor.check_accessible()
    student.press("To the editor")
    student.page.wait_for_selector("#name:text('dempster.ev')")
    student.wait()
    assert student.flu == ["0.300", "1.000"]

    # A costly case is stopped, and meanwhile the editor goes on working.
    page = student.page
    page.clock.install()
    student.press("Cases")
    student.paste(COSTLY)
    page.wait_for_selector("#editor:not([aria-busy])")
    student.paste(RULES + "if")
    page.wait_for_selector("#tally:text('1 error')")
    assert page.get_attribute("#figures", "aria-busy")
    page.clock.fast_forward(30_000)
    page.wait_for_selector("#view:has-text('took too long')")
    student.write(RULES)
    student.press("Intervals")
    assert student.flu == ["0.000", "0.500"]
