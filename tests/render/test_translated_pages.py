"""Every screen in a pseudo-language, in which any Latin word that is left was never translated."""

import re
from functools import partialmethod
from html import unescape
from urllib.parse import urlencode

import polib
import pytest

import evshell
from evshell import translation
from evshell.web.details import KINDS
from evshell.web.messages import Request
from evshell.web.site import Site

EVERY_LANGUAGE = {"Bel", "Pl", "Bayes", "Dempster", "Shafer", "evshell"}
MANY = ", ".join(f"V{number}" for number in range(30))

# The author writes in capitals, so that none of their words can be taken for one of ours.
FILES = {
    "counts": """
        frame D = {A: "AA", B: "BB", C: "CC"} label "DD"
        input G1 label "ONE"
        input G2 label "TWO"
        input G3 label "THREE"
        input G4 label "FOUR?"
        input Q = {X, Y, Z, W}
        rule G1: if G1 then D is A @ 0.6
        rule G2_against_B: if G2 then D is not B @ 0.6
        if at least 2 of (G1, G2, G3) then D is B @ 0.5
        if at most 1 of (G1, G2, G3, G4) then D is C @ 0.5
        if exactly 1 of (G1, G2, G3) then D is C @ 0.3, D is A @ 0.2
        if not G1 and not G2 then D not in {A, B} @ 0.4
        if G3 or G2 or Q not in {X, Y, Z} then D is A @ 0.4 reliability 0.9
        query D
    """,
    "priors and doubts": """
        frame D = {A, B, C}
        frame I
        input F
        input K = {X, Y, Z}
        number T in 30..45
        let N = T / 2
        if F or T >= 38 then I @ 0.9
        rule R: if I and K is X and F then D is A @ 0.5, D in {A, B} @ 0.3
        rule S: if T > 36.5 and T < 39 and F then D is A @ 0.7
        rule W: if K is not X then D is B @ 0.1, D is C @ 0.1, D is A @ 0.2, D in {B, C} @ 0.1
        evidence D is not B @ 0.8 * (T - 30) / 15
        prior D = {A: 0.01, B: 0.9, C: 0.09}
        note D is A: "GO"
        query D, N, D in {A, B}, I and D is not C
    """,
    "ratios": """
        frame H
        input E
        input F
        prior H = {yes: 0.1, no: 0.9}
        rule R: if E then H ls 20 ln 0.5
        if F then H ls 3 ln 0.1
        query H
    """,
    "a network": """
        frame A ask "A?"
        frame B ask "B?"
        frame C
        evidence A @ 0.3, not A @ 0.7
        if A then B @ 0.9, not B @ 0.1
        if not A then B @ 0.2, not B @ 0.8
        if B then C @ 0.6, not C @ 0.4
        if not B then C @ 0.1, not C @ 0.9
        query C, A
    """,
    "many values": f"""
        frame D = {{{MANY}}}
        input E
        {" ".join(f"if E then D is not V{n} @ 0.{n + 10}" + chr(10) for n in range(14))}
        if E then D in {{V1, V2, V3, V4, V5, V6, V7, V8}} @ 0.99
        if E then D is V20 @ 0.99
        query D
    """,
    "total conflict": """
        frame D = {A, B}
        input E
        input F
        if E then D is A
        if F then D is B
        query D
    """,
    "a prior that rules it out": """
        frame D = {A, B}
        input E
        if E then D is A
        prior D = {A: 0, B: 1}
        query D
    """,
    "no certainty factors": """
        frame A
        frame B
        input E
        if E then A @ 0.5
        if A then B @ 0.5
        if B then A @ 0.5
        if E then A or B @ 0.5
        query A, B
    """,
    "a bad mass": """
        frame A
        number T in 0..40
        evidence A @ T / 10
        query A
    """,
    "an unfamiliar answer": """
        frame A
        number T in 0..1 open
        if T > 0.5 then A @ 0.5
        query A
    """,
}


class PseudoLanguage:
    """Blots out each message that the real files have, and keeps its parts."""

    def __init__(self):
        self.known = {entry.msgid for entry in polib.pofile(f"{translation.LOCALES}/es.po")}

    def gettext(self, message):
        if message not in self.known:
            return message
        return re.sub(r"(\{\w+\})|[A-Za-z]", lambda found: found[1] or "ж", message)

    def ngettext(self, one, several, count):
        return self.gettext(one)


@pytest.fixture(autouse=True)
def pseudo_language(monkeypatch):
    pseudo = PseudoLanguage()
    monkeypatch.setattr(translation, "_catalogue", lambda name: pseudo)


def cases(kb):
    """No answers; then all the first values, the same in doubt, the last values, and a mixture."""
    yield {}
    for places, doubt in [((0,), ""), ((0,), " @ 0.6"), ((-1,), ""), ((0, -1), "")]:
        answers = {}
        for number, name in enumerate(kb.questions):
            values, place = kb.variables[name].values, places[number % len(places)]
            answers[name] = values[place] + doubt if values else ("38.5", "31")[place]
        yield answers


def screens(kb):
    site = Site(kb, {"assets": "assets"})
    views = ["guide", "checklist", "result", *KINDS, *(f"change:{name}" for name in kb.questions)]
    views += (f"{kind}:{query.text}" for kind in ("why", "whynot") for query in kb.queries[:5])
    for answers in cases(kb):
        for view in views:
            form = urlencode({"answers": urlencode(answers), "go": view})
            yield site.respond(Request("POST", "", form)).body
    bad_answers = urlencode({f"is:{name}": "1,2.3" for name in kb.questions})
    yield site.respond(Request("POST", "", f"answers=GONE%3D1&{bad_answers}")).body
    yield site.refuse(Request("POST", ""), 503, "too busy").body


def english_in(page):
    spoken = re.findall(r'(?:aria-label|placeholder|title|alt)="([^"]*)"', page)
    lines = map(unescape, [*re.split(r"<[^>]*>", page), *spoken])
    for line in lines:
        text = re.sub(r"<\w+>:\d+|\de-\d", "", line)  # a place in the file, or an exponent
        if set(re.findall(r"[A-Z]?[a-z]+", text)) - EVERY_LANGUAGE:
            yield line


def assert_translated(text):
    pages = list(screens(evshell.loads(f'language "es"\ntitle "T"\n{text}')))
    assert all("ж" in page for page in pages)
    assert {line for page in pages for line in english_in(page)} == set()
    return "".join(pages)


@pytest.mark.parametrize("name", FILES)
def test_no_screen_has_a_word_of_english(name):
    assert_translated(FILES[name])


def test_nor_has_an_estimate(monkeypatch):
    sampled = partialmethod(evshell.KnowledgeBase.consult, route="sampling")
    monkeypatch.setattr(evshell.KnowledgeBase, "consult", sampled)
    assert "~0." in assert_translated(FILES["counts"])


def test_a_sentence_that_is_not_marked_is_found():
    assert list(english_in("<p>жж Bel AA</p><p>жж or BB</p>")) == ["жж or BB"]
