"""Where features meet, each interface must say the same true thing."""

from itertools import product

import pytest

import evshell
from evshell.consult.inference import Inference
from evshell.render.report import plain_words

PUMP = """
frame D = {P1: "Worn bearing", P2: "Cavitation", P3: "Seal leak"} label "Fault"
input noise  input heat  input puddle  input smoke
if noise then D is P2 @ 0.8
if heat then D in {P1, P2} @ 0.6
if puddle then D is P3 @ 0.4
if not noise then D is not P2 @ 0.9
note D is P2: "Raise the head."
note D is P3: "Change the seal."
note D in {P1, P2} above 0.3: "Listen again."
note smoke: "Stop."
note D is P2 and heat: "Let it cool."
query D
"""
PRIOR = "prior D = {P1: 0.9, P2: 0.02, P3: 0.08}"
LEARNED = """
frame state = {ill, well} calibrated
input test
number age in 0..100 open label "Age"
evidence state is well @ 0.98
if test then state is ill @ 0.9
if age > 60 then state is ill @ 0.2
"""
NETWORK = """
frame rain  frame wet ask "Wet?"
evidence rain @ 0.2, not rain @ 0.8
table wet given rain [
  yes: 0.9 0.1
  no:  0.1 0.9
]
query rain
"""


def said(thing):
    return " ".join(str(thing).split())


@pytest.mark.parametrize("mode", [None, "ds", "bayes", "cf"])
@pytest.mark.parametrize("prior", ["", PRIOR])
def test_a_table_has_the_notes_that_each_report_has(prior, mode):
    kb = evshell.loads(PUMP + prior)
    names = ("noise", "heat", "puddle", "smoke")
    rows = list(product(["yes", "no", None, "yes@0.4"], repeat=4))
    table = kb.batch(dict(zip(names, zip(*rows, strict=True), strict=True)), mode, notes=True)
    for row, notes in zip(rows, table["notes"], strict=True):
        report = kb.infer(dict(zip(names, row, strict=True))).report(mode=mode)
        assert notes == "|".join(report.notes), row


def test_the_column_of_notes(cli, tmp_path):
    (tmp_path / "pump.ev").write_text(PUMP + PRIOR)
    (tmp_path / "cases.csv").write_text("noise,heat,puddle,smoke\nyes,,,yes\n,,,\nmaybe,,,yes\n")
    run = cli("batch", str(tmp_path / "pump.ev"), str(tmp_path / "cases.csv"), "--notes")
    header, first, *others = run.stdout.splitlines()
    assert header.endswith(",notes,status")
    assert first.endswith(",Listen again.|Stop.,ok")  # the prior undoes "Raise the head."
    assert "Stop." not in "".join(others)


@pytest.mark.parametrize("typed", ["Seal leak", "P3", "Fault is Seal leak", "D=P3"])
def test_a_value_is_named_as_at_the_prompt(typed):
    kb = evshell.loads(PUMP)
    result = kb.infer({"puddle": "yes"})
    assert result.interval(typed) == pytest.approx((0.4, 1))
    assert [row.query.text for row in result.report(typed).rows] == ["D is P3"]
    assert "Seal leak" in said(result.why(typed))
    cases = {name: ["yes"] for name in ("noise", "heat", "puddle", "smoke")}
    assert "D_P3_bel" in kb.batch(cases, queries=typed)


def test_a_missing_combination_of_causes_is_named():
    rules = """
    frame rain  frame sprinkler  frame wet ask "Wet?"
    prior rain = {yes: 0.2, no: 0.8}
    if rain then wet @ 0.9, not wet @ 0.1
    if not rain and sprinkler then wet @ 0.8, not wet @ 0.2
    query rain
    """
    result = evshell.loads(rules).infer({"wet": "yes"})
    assert "when rain is no and sprinkler is no, so there Bayes" in said(result)
    causes = {"rain": ["no"], "sprinkler": ["no"]}
    assert result.to_dict()["uncovered"] == [{"effect": "wet", "causes": causes}]
    full = evshell.loads(rules + "if not rain and not sprinkler then not wet")
    assert "No rule says" not in said(full.infer({"wet": "yes"}))


@pytest.mark.parametrize("kind", ["why", "steps", "compare", "sensitivity"])
def test_explanations_tell_of_an_answer_outside_what_the_rules_know(kind):
    result = evshell.loads(LEARNED).infer({"age": 500, "test": "yes"})
    assert "The answer to Age is outside what the rules know" in said(result.explain(kind))


def test_the_shell_tells_of_it_at_once(cli, tmp_path):
    (tmp_path / "learned.ev").write_text(LEARNED)
    run = cli(str(tmp_path / "learned.ev"), input="age=500\ntest=yes\n")
    assert said(run.stdout).count("outside what the rules know") == 1


def test_conflict_in_fitted_rules_is_called_ordinary():
    text = said(evshell.loads(LEARNED).infer({"test": "yes"}))
    assert "Conflict: 0.882. In fitted rules that is ordinary" in text  # 0.98 * 0.9


def test_a_network_is_worked_by_the_rule_of_bayes():
    result = evshell.loads(NETWORK).infer({"wet": "yes"})
    assert "0.6923" in said(result.steps()) and "Bayes's rule" in said(result.steps())  # 18 / 26
    assert "Rivals do not compete" not in said(result.compare())


def test_bayes_explains_and_asks_where_the_intervals_are_out_of_reach(monkeypatch):
    def refuse(*_):
        raise evshell.LimitError("Too much work.")

    monkeypatch.setattr(Inference, "bounds", refuse)
    consultation = evshell.loads(PUMP + PRIOR).consult({"noise": "yes"})
    assert "Its probability is 0.833" in said(consultation.explain())  # 0.18 / 0.216
    assert "puddle" in [question.name for question in consultation.next_questions()]


def test_a_heading_has_one_pair_of_quotation_marks():
    result = evshell.loads('frame size = {"<50", ">50"}  evidence size is ">50" @ 0.6').infer({})
    assert 'Why "size is >50"?' in said(result.why())


@pytest.mark.parametrize("kind", ["why", "whynot", "steps", "subsets", "conflict", "compare"])
def test_no_explanation_warns_of_ordinary_conflict(kind):
    for rules, answers in (LEARNED, {"test": "yes"}), (NETWORK, {"wet": "yes"}):
        result = evshell.loads(rules).infer(answers)
        assert result.conflict > 0.7 and "is high" not in said(result.explain(kind))


def test_the_pages_call_a_probability_a_chance():
    report = evshell.loads(NETWORK).infer({"wet": "yes"}).report()
    (finding,) = plain_words.findings(report)
    assert finding.sentences == ["The chance of Rain is 69%."]  # 18 / 26
    assert finding.possibilities[0].summary == "chance 69%"


def test_the_pages_caution_only_about_what_is_amiss_in_fitted_rules():
    report = evshell.loads(LEARNED).infer({"test": "yes", "age": 500}).report()
    (caution,) = plain_words.cautions(report)
    assert caution.startswith("The answer to Age is outside") and not report.advice


def test_a_sweep_takes_a_label_and_the_range_that_the_rules_know():
    pytest.importorskip("matplotlib")
    rules = LEARNED.replace('"Age"', '"Years lived"')
    figure = evshell.loads(rules).infer({}).plot_sweep("Years lived")
    assert figure.axes[0].get_xlim() == pytest.approx((0, 100), abs=6)


@pytest.mark.parametrize("clause", ["label", "ask"])
def test_a_clause_before_the_values_gets_a_hint(clause):
    with pytest.raises(evshell.Error, match="the values come first"):
        evshell.loads(f'frame D {clause} "Fault" = {{a, b}}')


def test_a_set_leads_though_denials_make_its_masses_too_many_to_list():
    rules = f"frame d = {{{', '.join(f'd{i}' for i in range(40))}}}\n"
    rules += "evidence d in {d0, d1, d2} @ 0.85\n"
    for i in range(3, 22):  # none speaks against the three, or can leave them alone standing
        rules += f"evidence d not in {{d{i}, d{i + 1}, d{i + 17}}} @ 0.2\n"
    report = evshell.loads(rules).infer({}).report()
    leading = report.verdicts["d"]["ds"].leading_set
    assert report.masses(report.variables["d"]) is None and report.exact
    assert (leading.values, leading.bel) == (("d0", "d1", "d2"), pytest.approx(0.85))


@pytest.mark.parametrize(
    ("yes", "no", "is_clear"),
    [
        ("○", "", True),
        ("○", "\u00d7", True),
        ("○", "-", True),
        ("checked", "unchecked", True),
        ("✔", "✖", True),
        ("☒", "☐", True),
        ("●", "○", False),
        ("✓", "○", False),
        ("x", "○", False),
    ],
)
def test_a_mark_means_the_same_in_an_experts_table_and_in_cases(cli, tmp_path, yes, no, is_clear):
    links, cases, rules = (tmp_path / name for name in ("links.csv", "cases.csv", "rules.ev"))
    links.write_text(f"disease,spots,wilt\nrust,{yes},{no}\nrot,{no},{yes}\n", "utf-8")
    cases.write_text(f"id,spots,wilt\n1,{yes},{no}\n2,{no},{yes}\n", "utf-8")
    rules.write_text("frame d = {rust, rot} input spots input wilt if spots then d is rust")
    imported, run = cli("import", links), cli("batch", rules, cases)
    if is_clear:
        assert "if spots then disease is rust\n" in imported.stdout
        assert [line.split(",")[-2] for line in run.stdout.splitlines()[1:]] == ["rust", ""]
    else:
        assert (imported.exit_code, run.exit_code) == (2, 1)
        assert all("could mean yes or no" in said(each.stderr) for each in (imported, run))


def test_a_history_has_labels_and_both_leaders_where_the_prior_reverses(cli, tmp_path):
    history = evshell.History(tmp_path / "visits.db", create=True)
    history.confirm(history.add(evshell.loads(PUMP + PRIOR).consult({"noise": "yes"})), "P3")
    assert "Cavitation | Worn bearing Seal leak" in said(cli("history", history.path).stdout)
