"""What `import` and `learn` may write over, and what they must not pass over in silence."""

from pathlib import Path

import pytest

import evshell

COMMANDS = {
    "import": ("import", "signs.csv"),
    "learn": ("learn", "cases.csv", "--truth", "disease"),
}


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("signs.csv").write_text("disease,symptom,weight\nflu,fever,0.9\ncold,sneezing,0.7\n")
    Path("cases.csv").write_text("fever,disease\n" + "yes,flu\nno,cold\n" * 8)


@pytest.mark.parametrize("command", COMMANDS)
def test_hand_edits_are_kept_unless_replace_is_given(cli, command):
    words, file = (*COMMANDS[command], "-o", "kb.ev"), Path("kb.ev")
    assert [cli(*words).exit_code for _ in range(2)] == [0, 0]
    written = file.read_text()
    file.write_text(written + "# checked with the ward\n")
    done = cli(*words)
    assert done.exit_code == 2 and "--replace" in done.stderr and "ward" in file.read_text()
    assert cli(*words, "--replace").exit_code == 0 and file.read_text() == written


def test_python_keeps_them_too_and_speaks_of_keywords():
    draft = evshell.import_file("signs.csv")
    Path("kb.ev").write_text("frame mine")
    with pytest.raises(evshell.Error, match="replace=True"):
        draft.save("kb.ev")
    draft.save("kb.ev", replace=True)
    assert Path("kb.ev").read_text() == draft.text
    with pytest.raises(evshell.Error, match=r"target= .* start="):
        evshell.learn("cases.csv", "disease", target="disease")


def test_an_expert_s_priors_are_not_left_out_in_silence():
    expert = evshell.loads("""
        frame disease = {flu, cold} input fever
        prior disease = {flu: 0.1, cold: 0.9}
        if fever then disease is flu @ 0.5
    """)
    draft = evshell.learn("cases.csv", "disease", start=expert, folds=2)
    assert list(draft.json()["modes"]) == ["ds", "bayes"]
    assert "base_rates" not in draft.text and "priors" not in " ".join(draft.remarks)
    draft = evshell.learn("cases.csv", "disease", start=expert, mode="ds")
    assert any("without the file's priors" in remark for remark in draft.remarks)


def test_a_closing_full_stop_makes_no_new_label():
    with open("cases.csv", "a") as file:
        file.write("yes,flu.\n")
    assert evshell.learn("cases.csv", "disease").kb.variables["disease"].values == ("cold", "flu")


@pytest.mark.parametrize("cell", ["#DIV/0!", "inf", "about 38.5"])
def test_one_bad_cell_does_not_turn_numbers_into_words(cell):
    Path("t.csv").write_text(f"heat,disease\n{cell},flu\n" + "39.5,flu\n36.8,cold\n" * 8)
    draft = evshell.learn("t.csv", "disease")
    assert draft.kb.variables["heat"].kind == "number"
    assert any("t.csv, line 2" in remark for remark in draft.remarks)
