"""Bayes's steps, MB and MD, and the table of subsets, against hand calculations."""

import pytest

import evshell

ORE = """frame ore
input intrusion
input veins
prior ore = {yes: 0.03, no: 0.97}
rule granite: if intrusion then ore ls 20 ln 0.1
rule quartz: if veins then ore ls 4 ln 0.5
"""
TEST = """frame ill
frame positive ask "Positive?"
prior ill = {yes: 0.01, no: 0.99}
if ill then positive @ 0.9, not positive @ 0.1
if not ill then positive @ 0.05, not positive @ 0.95
"""


def words(explained):
    return " ".join(str(explained).split())


def test_a_table_gives_the_true_likelihoods():
    steps = evshell.loads(TEST).infer({"positive": "yes"}).steps("ill", mode="bayes")
    assert steps.likelihood == pytest.approx((0.9, 0.05))
    assert steps.total == pytest.approx(0.009 + 0.0495)
    assert steps.to_dict()["posterior"][0] == pytest.approx(0.009 / 0.0585)


def test_the_odds_form_speaks_of_ls_and_ln():
    result = evshell.loads(ORE).infer({"intrusion": "yes", "veins": "no"})
    text = words(result.steps(mode="bayes"))
    # 3/97, times 20, times 0.5
    assert "rule granite (LS 20) 20 0.6186 0.3822" in text
    assert "(LN 0.5) 0.5 0.3093 0.2362" in text
    assert "multiplied by 20 (LS)" in words(result.why("ore"))


def test_a_doubtful_answer_is_not_called_the_whole_ratio():
    steps = evshell.loads(ORE).infer({"intrusion": "yes @ 0.5"}).steps(mode="bayes")
    assert "LS 20, discounted" in words(steps)
    assert steps.likelihood == pytest.approx((1 / (1 - 0.5 * 0.95), 1))


def test_a_network_follows_the_chain_rule():
    # Lauritzen and Spiegelhalter's tables: P(lung) is 0.055, and 0.1 for smokers, who are half.
    steps = evshell.load("asia").infer({"smoker": "yes"}).steps("cancer", mode="bayes")
    assert steps.prior[0] == pytest.approx(0.055)
    assert steps.likelihood == pytest.approx((0.05 / 0.055, 0.45 / 0.945))


@pytest.mark.parametrize("name", ["flu", "car", "emycin", "asia", "chilli", "captain"])
def test_the_working_leads_to_the_engines_posterior(name):
    case = evshell.load(name).consult()
    for question in list(case.questions.values())[:12]:
        if question.values:
            try:
                tried = case.answer({question.name: question.values[0]})
                found = tried.with_mode("bayes").explain("steps")
            except evshell.TotalConflict:
                continue
            case = tried
            assert [x / found.total for x in found.products] == pytest.approx(found.posterior)
            assert "Bayes's rule for" in str(found)


def test_mb_and_md():
    rules = "frame h evidence h @ 0.6 evidence not h @ 0.3 evidence h @ 0.5"
    (found,) = evshell.loads(rules).infer().steps(mode="cf").measures
    assert (found.mb, found.md, found.cf) == pytest.approx((0.8, 0.3, 0.5 / 0.7))


def test_every_subset():
    rules = "frame d = {a, b, c} evidence d is a @ 0.2, d is b @ 0.1, d in {a, c} @ 0.4"
    rows = evshell.loads(rules).infer().subsets().to_dict()["subsets"]
    assert ["".join(row["values"]) for row in rows] == ["", "a", "b", "c", "ab", "ac", "bc", "abc"]
    assert [row["mass"] for row in rows] == pytest.approx([0, 0.2, 0.1, 0, 0, 0.4, 0, 0.3])
    assert [row["bel"] for row in rows] == pytest.approx([0, 0.2, 0.1, 0, 0.3, 0.6, 0.1, 1])
    assert [row["pl"] for row in rows] == pytest.approx([0, 0.9, 0.4, 0.7, 1, 0.9, 0.8, 1])
    with pytest.raises(evshell.Error, match="8 or fewer"):
        evshell.loads("frame d = {a, b, c, d, e, f, g, h, i}").infer().subsets()
