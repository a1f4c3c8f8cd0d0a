"""What the pages say. Each figure is worked by hand."""

import html
import re
from urllib.parse import parse_qsl, urlencode

import pytest

import evshell
from evshell.api.bundled import bundled
from evshell.render.report.plain_words import percent
from evshell.web.details import KINDS
from evshell.web.messages import Request
from evshell.web.site import Site

ABC = "frame pest = {a, b, c} "


class Page:
    def __init__(self, kb, answers=(), go="result", **fields):
        kb = evshell.loads(kb) if isinstance(kb, str) else kb
        form = {"answers": urlencode(answers), "go": go}
        form |= {name.replace("_", ":", 1): value for name, value in fields.items()}
        self.status, _, self.html = Site(kb, {"assets": "a"}).respond(
            Request("POST", "", urlencode(form))
        )
        self.text = html.unescape(re.sub("<[^>]*>", " ", self.html))
        self.heading = html.unescape(re.search("<h1[^>]*>(.*?)</h1>", self.html)[1])
        carried = re.search('name="answers" value="(.*?)"', self.html)[1]
        self.answers = dict(parse_qsl(html.unescape(carried)))


@pytest.mark.parametrize(
    ("rules", "heading", "said"),
    [
        ("", "Not known yet", "Nothing points either way"),
        ("evidence e: pest is a @ 1", "A", "The only possibility left"),
        ("evidence e: pest is a @ 0.9", "A", "90% of the evidence is for A, and 0% is against"),
        ("evidence e: pest is a @ 0.01", "No clear answer yet", "Ahead so far: A."),
        ("evidence e: pest is a @ 0.6", "A", "room for doubt"),
        ("evidence e: pest is a @ 0.3", "A", "It could still be B or C."),
        ("evidence e: pest is a @ 0.45, pest is b @ 0.4", "A", "Only just in the lead"),
        ("evidence e: pest is a @ 0.4, pest is b @ 0.4", "A or B", "does not choose between"),
        ("evidence e: pest is not c @ 0.8", "A or B", "80% of the evidence says that it is A or B"),
        (
            "evidence e: pest is not c @ 0.3, pest is not b @ 0.3",
            "No clear answer yet",
            "Ahead so far: A.",
        ),
        # Plausibilities of 1, 0.1 and 0.1 weigh the prior: 0.01, 0.098 and 0.001, out of 0.109.
        (
            "evidence e: pest is a @ 0.9 prior pest = {a: 0.01, b: 0.98, c: 0.01}",
            "A or B",
            "the chance of B is 90%. That of A is 9%.",
        ),
        ("prior pest = {a: 0.2, b: 0.7, c: 0.1}", "Not known yet", "the chance of B is 70%"),
        # 0.08, 0.046 and 0.046: A is first, but less likely than not.
        (
            "evidence e: pest is a @ 0.9 prior pest = {a: 0.08, b: 0.46, c: 0.46}",
            "A",
            "far from certain",
        ),
    ],
)
def test_the_verdict_in_plain_words(rules, heading, said):
    page = Page(ABC + rules)
    assert page.heading == heading
    assert said in page.text
    assert not re.search(r"\b(Bel|Pl|mass|frame)\b", page.text)


def test_a_yes_no_frame_gives_the_figures_of_yes():
    # The prior is weighed by plausibilities of 0.2 and 1: 0.1 out of 0.6.
    page = Page("frame rot evidence e: not rot @ 0.8 prior rot = {yes: 0.5, no: 0.5}")
    assert page.heading == "No"
    assert "0% of the evidence is for Rot, and 80% is against it." in page.text
    assert "the chance of Rot is 17%" in page.text


def test_an_answer_that_makes_a_mass_invalid_can_still_be_changed():
    kb = ABC + "number n input x evidence e: pest is a @ n"
    page = Page(kb, {"x": "yes", "n": "0.5"}, is_n="7")
    assert (page.status, page.heading) == (422, "No result for now")
    assert Page(kb, page.answers, "change:n").heading == "N"


def test_only_nothing_is_none_and_only_everything_is_all():
    figures = 0, 1e-9, 0.004, 0.285, 0.996, 1, 1 - 1e-16
    assert list(map(percent, figures)) == ["0%", "<1%", "<1%", "29%", ">99%", "100%", "100%"]
    assert percent(0.5, estimated=True) == "~50%"


@pytest.mark.parametrize("name", bundled())
def test_following_the_questions_ends_in_a_result(name):
    kb, answers = evshell.load(name), {}
    while best := kb.consult(answers).next_question:
        values = kb.variables[best.name].values
        assert f'name="is:{best.name}"' in Page(kb, answers, "guide").html
        answers = Page(kb, answers, **{f"is_{best.name}": values[-1] if values else "?"}).answers
    assert "Start again" in Page(kb, answers, "guide").text
    assert {Page(kb, answers, view).status for view in ["checklist", *KINDS]} == {200}


@pytest.mark.parametrize(
    ("language", "typed", "taken"),
    [
        ("en", " 38,5 ", "38.5"),
        ("en", "1.500", "1.5"),
        ("en", "1,500", None),
        ("id", "1,500", "1.5"),
        ("id", "1.500", None),
        ("id", "0.125", "0.125"),
        ("en", "1,2,3", None),
        ("en", "9999", None),
        ("en", '"><b>', None),
    ],
)
def test_a_number_is_read_as_people_type_it_or_is_asked_again(language, typed, taken):
    page = Page(f'language "{language}" {ABC} number n in 0..2000', here="ask:n", is_n=typed)
    assert page.answers.get("n") == taken
    assert ("aria-invalid" in page.html) == (taken is None)
    assert "<b>" not in page.html


@pytest.mark.parametrize("value", ["?", "unknown", "a | b", "x @ 0.5", "50% & up", "é=1"])
def test_any_value_can_be_chosen_and_is_not_taken_for_dont_know(value):
    kb = f'{ABC} input q = {{"{value}", other}} rule r: if q is "{value}" then pest is a @ 1'
    sent = re.search('name="is:q" value="(.*?)"', Page(kb, go="ask:q").html)[1]
    answers = Page(kb, is_q=sent, sure_q="0.8").answers
    assert "80% of the evidence is for A" in Page(kb, answers).text
    assert Page(kb, Page(kb, is_q="?").answers).heading == "Not known yet"


def test_changing_an_answer_takes_back_those_that_hung_on_it():
    answers = {"cranking": "clicks", "headlights": "dim", "battery_light": "no"}
    page = Page(evshell.load("car"), answers, is_cranking="normal")
    assert page.answers == {"cranking": "normal", "battery_light": "no"}
    assert "no longer apply" in page.text
    assert "headlights" in Page(evshell.load("car"), answers, is_cranking="slow").answers


def test_answers_to_rules_that_have_since_changed_are_left_out_and_the_visitor_is_told():
    page = Page(evshell.load("flu"), {"fever": "yes", "rash": "yes", "cough": "barking"})
    assert page.answers == {"fever": "yes"}
    assert "questions have changed" in page.text


def test_a_group_is_passed_only_by_going_on_from_it():
    kb = f'{ABC} input x input y group "Signs": x, y'
    assert Page(kb, is_x="yes", is_y="").answers == {"x": "yes"}
    assert Page(kb, is_x="yes", is_y="", rest="?").answers == {"x": "yes", "y": "unknown"}
    assert Page(kb, is_x="yes", is_y="", rest="no").answers == {"x": "yes", "y": "no"}


def test_a_contradiction_names_its_answers_and_lets_them_be_changed():
    kb = (
        ABC
        + "input x input y input z rule r: if x then pest is a @ 1 rule s: if y then pest is b @ 1"
    )
    answers = dict.fromkeys("zxy", "yes")
    page = Page(kb, answers, "guide")
    assert page.heading == "These answers do not fit together"
    assert re.findall(r'value="change:(\w)" class="entry suspect"', page.html) == ["x", "y"]
    assert [Page(kb, answers, go).heading for go in ("change:x", "ask:x", "checklist")] == [
        "X?",
        "X?",
        "Checklist",
    ]


def test_advice_does_not_wait_for_the_last_question():
    kb = ABC + 'input x input bleeding rule r: if x then pest is a @ 0.5 note bleeding: "Go now."'
    page = Page(kb, {"bleeding": "yes"}, "guide")
    assert page.heading == "X?"
    assert "Go now." in page.text


def test_a_computed_number_is_shown():
    kb = ABC + 'number n let half = n / 2 query pest, half language "es"'
    assert re.search(r"Half +2,5 ", Page(kb, {"n": "5"}).text)
    assert re.search(r"Half +100 ", Page(kb, {"n": "200"}).text)
