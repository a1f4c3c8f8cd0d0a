from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import evshell
from evshell.consult.explanations.graph import RULES_IF_SHORTENED, rule_graph
from evshell.render.plots.layout import layered

KINDS = [["--intervals"], ["--arrival"], ["--sweep", "t"], ["--graph"]]
RIVALS = """
frame d = {a, b, c}
input x
number n
rule pro: if x then d is a @ 0.6
evidence con: d is b @ 0.5
evidence high: d is c @ n / 10
"""


def words_in(figure):
    figure.draw_without_rendering()
    return " ".join(text.get_text() for text in figure.findobj(lambda a: hasattr(a, "get_text")))


def line(figure, label):
    return next(each for each in figure.axes[0].lines if each.get_label() == label).get_data()


def widths(axes):
    _, pl, bel = ([bar.get_width() for bar in bars] for bars in axes.containers)
    return np.array([bel, pl]).T


@pytest.fixture
def rivals():
    return evshell.loads(RIVALS).infer({"x": "yes"})


@pytest.mark.parametrize("kind", KINDS, ids=" ".join)
def test_names_stay_text(cli, odd, kind):
    assert cli("plot", *odd, *kind, "-o", "p.svg").exit_code == 0
    text = "".join(ElementTree.parse("p.svg").getroot().itertext())
    assert "<b>x</b>" in text and "$x$" in text


def test_names_stay_text_when_the_caller_saves(odd):
    result = evshell.loads(r'frame d = {"$\\no$", b} evidence "$\\no$": d is b @ 0.5').infer()
    for figure in (result.plot(), result.plot_arrival(), result.plot_graph()):
        assert "no$" in words_in(figure)  # as a formula, it would not even parse


@pytest.mark.parametrize(("name", "start"), [("p.PNG", b"\x89PNG"), ("p.pdf", b"%PDF")])
def test_formats(cli, name, start):
    cli("plot", "zadeh", "--graph", "-o", name)
    assert Path(name).read_bytes().startswith(start)


def test_intervals_and_bayes_are_drawn_where_they_belong(rivals):
    # The masses are a 0.3, b 0.2 and the whole frame 0.2, out of 0.7.
    figure = rivals.plot()
    assert widths(figure.axes[0]) == pytest.approx(np.array([[3, 5], [2, 4], [0, 2]]) / 7)
    assert line(figure, "Bayes")[0] == pytest.approx([5 / 11, 4 / 11, 2 / 11])


def test_answers_arrive_in_turn():
    figure = evshell.loads(RIVALS).infer({"x": "yes", "n": 10}).plot_arrival("d is a")
    assert widths(figure.axes[0]) == pytest.approx(np.array([[0, 0.5], [3 / 7, 5 / 7], [0, 0]]))


def test_evidence_arrives_when_there_are_no_answers():
    figure = evshell.loads(RIVALS).infer().plot_arrival("d is b")
    assert widths(figure.axes[0]) == pytest.approx(np.array([[0, 1], [0.5, 1]]))


@pytest.mark.parametrize(("name", "scale"), [("pro", 1), ("pro:1", 1), ("x", 0.6)])
def test_sweeping_a_mass(rivals, name, scale):
    x, bel = line(rivals.plot_sweep(name, "d is a"), "Bel")
    assert (x[0], x[-1]) == (0, 1)
    assert bel == pytest.approx(scale * x / (2 - scale * x))


def test_sweeping_a_number_marks_invalid_masses():
    figure = evshell.loads(RIVALS).infer().plot_sweep("n", "d is c", between=(0, 20))
    x, bel = line(figure, "Bel")
    assert bel[x <= 10] == pytest.approx(x[x <= 10] / (20 - x[x <= 10]))
    assert np.isnan(bel[x > 10]).all() and "no figure" in words_in(figure)


def test_estimates_are_marked(tmp_path):
    result = evshell.loads(RIVALS).infer({"x": "yes"}, route="sampling")
    figures = result.plot(), result.plot_arrival(), result.plot_sweep("pro"), result.plot_graph()
    assert all("Approximate" in words_in(figure) for figure in figures)
    result.write_report(tmp_path / "r.html")
    assert "Approximate: figures marked" in (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "~0.4" in result._repr_html_()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o p.jpg", "ends in .png, .svg or .pdf"),
        ("-o nowhere/p.png", "cannot write"),
        ("--sweep temprature -o p.png", "did you mean `temperature`"),
        ("--sweep fever -o p.png", "has no answer"),
        ("--sweep height_of_fever -o p.png", "is silent"),
        ("--sweep swab --between 0.5 2 -o p.png", "within 0 and 1"),
        ("--graph --arrival -o p.png", "choose one"),
    ],
)
def test_refusals(cli, arguments, message):
    run = cli("plot", "flu", *arguments.split())
    assert run.exit_code == 2 and message in run.stderr
    assert not list(Path().iterdir())


def test_a_large_graph_keeps_what_fired():
    rules = (f"input x{i} rule r{i}: if x{i} then d @ 0.5" for i in range(200))
    result = evshell.loads("frame d\n" + "\n".join(rules)).infer({"x150": "yes", "x7": "no"})
    graph = rule_graph(result.inference, (), only_fired=False)
    assert len(graph.rules) == RULES_IF_SHORTENED
    assert [rule.source.name for rule in graph.rules if rule.masses] == ["r150"]


def test_layers_keep_boxes_apart_and_survive_a_cycle():
    edges = [tuple(pair) for pair in ("ba", "ca", "db", "dc", "ed", "ea", "ae", "fa")]
    layout = layered(dict.fromkeys("abcdef", 1.0), edges)
    assert [e for e in edges if layout.column[e[0]] >= layout.column[e[1]]] == [("a", "e")]
    for one, other in combinations("abcdef", 2):
        if layout.column[one] == layout.column[other]:
            assert abs(layout.y[one] - layout.y[other]) >= 1 - 1e-9


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_mode_without_figures_leaves_the_layout_whole():
    assert "No certainty factor" in words_in(evshell.load("captain").infer().plot())


def test_a_prior_is_never_left_out():
    # The plausibilities 1 and 0.25 weigh the prior: 0.1 / (0.1 + 0.225) = 0.308.
    rules = "frame p = {ill, well} prior p = {ill: 0.1, well: 0.9} evidence t: p is ill @ 0.75"
    result = evshell.loads(rules).infer()
    for figure in (result.plot_arrival(), result.plot_sweep("t"), result.plot_graph()):
        assert "P(p is ill) = 0.308" in " ".join(words_in(figure).split())


def test_small_figures_keep_their_digits():
    rules = (
        "frame d = {a, b} frame e = {a, b} evidence s: d is a @ 1.4e-8 evidence t: e is a @ 0.9999"
    )
    result = evshell.loads(rules).infer()
    assert "[1.4e-8, 1.000]" in words_in(result.plot())
    assert "s @ 1.4e-8" in (words := words_in(result.plot_graph())) and "t @ 0.9999" in words


def test_digits_and_replace(cli):
    Path("p.svg").write_text("my own drawing")
    assert "--replace" in cli("plot", "zadeh", "-o", "p.svg").stderr
    assert Path("p.svg").read_text() == "my own drawing"
    assert cli("plot", "zadeh", "-o", "p.svg", "--replace").exit_code == 0
    assert cli("plot", "zadeh", "-o", "p.svg", "--digits", 5).exit_code == 0  # its own output
    assert "[1.00000, 1.00000]" in Path("p.svg").read_text(encoding="utf-8")
