"""The served site, in Chromium."""

import re
from pathlib import Path

import pytest

import evshell

COLUMBIA = Path(__file__).parents[3] / "shared" / "data" / "tables" / "columbia_symptoms.csv"
FIRST = "When you turn the key, how does the engine turn over?"
RICE = """
title "Padi <script>alert(1)</script>"
language "id"
frame penyakit = {P1: "Blas", P2: "Tungro <img src=x onerror=alert(1)>"} label "Penyakit"
input G1 label "Bercak belah ketupat"
input G2 label "Daun kuning"
input G3 label "Tanaman kerdil"
group "Daun": G1, G2, G3
rule r1: if G1 then penyakit is P1 @ 0.9
rule r2: if G2 then penyakit is P2 @ 0.5
rule r3: if not G3 then penyakit is P1 @ 0.5
note penyakit is P1: "Kurangi pupuk <b>nitrogen</b>."
"""


@pytest.fixture(scope="module")
def car(serving):
    with serving("car") as (address, _):
        yield address


@pytest.mark.parametrize(("desktop", "scheme"), [(False, "light"), (True, "dark")])
def test_every_screen_is_accessible_and_has_the_figures_of_query(
    car, visitor, queried, desktop, scheme
):
    farmer = visitor(car, desktop, color_scheme=scheme)
    assert farmer.heading == FIRST
    farmer.page.get_by_text("Not completely sure?").click()
    farmer.page.get_by_label("Fairly sure").check()
    farmer.check_accessible()
    farmer.press("Clicks")
    farmer.check_accessible()
    farmer.press("Checklist")
    farmer.mark("headlights", "Dim")
    farmer.page.get_by_label("with everything off").fill("11,5")
    farmer.check_accessible()
    for screen in "See the result", "Worked steps", "Three methods", "Why not?", "Why?":
        farmer.press(screen)
        farmer.check_accessible()
    farmer.press("All the figures")
    expected = queried("car", "cranking=clicks@0.8", "headlights=dim", "resting_volts=11.5")
    assert farmer.figures() == expected
    assert {request.url for request in farmer.requests if "/app-" not in request.url} == {car}


def test_back_and_reload_lose_nothing(car, visitor):
    farmer = visitor(car)
    farmer.press("Clicks")
    second = farmer.heading
    farmer.reload()
    assert farmer.heading == second != FIRST
    farmer.press("Checklist")
    farmer.mark("battery warning light", "Yes")
    farmer.reload()
    assert (
        farmer.page.get_by_role("radiogroup", name="warning light").get_by_label("Yes").is_checked()
    )
    farmer.press("Result", "Start again")
    farmer.back()
    assert farmer.page.locator(".entry strong").all_inner_texts() == ["Clicks", "Yes"]
    farmer.back()
    farmer.back()
    assert farmer.heading == second
    farmer.press("← Back")
    assert farmer.page.inner_text(".choice[aria-current]") == "Clicks"


def test_a_lost_connection_loses_no_answer(car, visitor):
    farmer = visitor(car)
    farmer.press("Clicks")
    farmer.page.context.set_offline(True)
    farmer.page.get_by_role("button", name="See the result").click()
    farmer.page.get_by_text("cannot be reached").wait_for()
    farmer.page.context.set_offline(False)
    farmer.press("See the result")
    assert farmer.page.locator(".entry strong").all_inner_texts() == ["Clicks"]


def test_the_keyboard_alone_will_do(car, visitor):
    farmer = visitor(car)
    for _ in range(6):  # three tabs, Normal, Slow, Clicks
        farmer.page.keyboard.press("Tab")
    farmer.turning(lambda: farmer.page.keyboard.press("Enter"))
    assert farmer.page.evaluate("document.activeElement.tagName") == "H1"
    farmer.press("Checklist")
    farmer.page.get_by_label("with everything off").fill("99")
    farmer.turning(lambda: farmer.page.keyboard.press("Enter"))
    assert farmer.page.evaluate("document.activeElement.value") == "99"
    farmer.page.keyboard.press("Control+A")
    farmer.page.keyboard.type("9")
    farmer.turning(lambda: farmer.page.keyboard.press("Enter"))
    assert farmer.page.locator(".entry strong").all_inner_texts() == ["Clicks", "9"]


def test_the_checklist_grows_as_answers_open_questions(car, visitor):
    farmer = visitor(car)
    farmer.press("Checklist")
    assert not farmer.page.get_by_text("How are the headlights").count()
    farmer.mark("turn the key", "Slow")
    farmer.page.get_by_text("How are the headlights").wait_for()
    assert farmer.page.evaluate("document.activeElement.value") == "slow"


def test_it_works_without_script(car, visitor, queried):
    page = visitor(car, java_script_enabled=False).page

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name, exact=True).click()

    press("Clicks")
    second = page.inner_text("h1")
    press("Checklist")
    assert not page.is_visible("#search")
    page.go_back()
    page.reload()
    assert page.inner_text("h1") == second
    press("Result")
    press("All the figures")
    assert page.url == car
    assert all(
        row[1] in page.inner_text("table") for row in queried("car", "cranking=clicks").values()
    )


def test_groups_labels_and_language_with_text_that_stays_text(serving, visitor, tmp_path):
    (tmp_path / "rice.ev").write_text(RICE, encoding="utf-8")
    with serving(tmp_path / "rice.ev", "--history", tmp_path / "h.db") as (address, _):
        farmer = visitor(address)
        assert (farmer.heading, farmer.page.get_attribute("html", "lang")) == ("Daun", "id")
        farmer.reload()
        farmer.mark("Bercak", "Ya")
        farmer.page.get_by_label("Seberapa yakin?").first.select_option(label="Yakin")
        farmer.check_accessible()
        farmer.press("Sisanya tidak")
        farmer.reload()
        farmer.check_accessible()
        text = farmer.page.inner_text("body")
        assert not farmer.page.locator("body script, img, b").count()
    assert farmer.heading == "Blas"
    assert "86% bukti mendukung Blas" in text  # 1 - (1 - 0.9 * 0.8) * (1 - 0.5)
    assert "Kurangi pupuk <b>nitrogen</b>." in text
    assert not re.search(r"\b[GP]\d\b", text)
    (record,) = evshell.History(tmp_path / "h.db").records(superseded=True)
    assert record.id in text
    assert record.answers == {"G1": "yes @ 0.8", "G2": "no", "G3": "no"}


@pytest.mark.skipif(not COLUMBIA.exists(), reason="needs the Columbia table")
def test_searching_four_hundred_signs(serving, visitor, cli, queried, tmp_path):
    cli("import", COLUMBIA, "-o", "signs.ev")
    with serving(tmp_path / "signs.ev") as (address, _):
        patient = visitor(address, desktop=True)
        patient.press("Or search the checklist")
        for words in "WHEEZ", "breath short":
            patient.page.fill("#search", words)
            patient.page.keyboard.press("Enter")
            patient.page.locator(".row:visible").get_by_label("Yes").check()
        patient.press("See the result")
        patient.check_accessible()
        patient.press("All the figures")
        shown = patient.figures()
    expected = queried("signs.ev", "wheezing=yes", "shortness of breath=yes")
    common = shown.keys() & expected.keys()
    assert len(common) >= 10
    assert all(shown[name] == expected[name] for name in common)
