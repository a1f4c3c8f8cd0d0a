"""The workbench with no browser: what it replies, what it reads, and how it saves."""

import json
from base64 import b64encode

import pytest
from starlette.testclient import TestClient

import evshell
from evshell.api.bundled import bundled
from evshell.api.editing import ChangedElsewhere, OpenFile
from evshell.api.teaching.reading import bundled_lessons
from evshell.web.messages import Request
from evshell.web.workbench.application import WorkbenchApplication
from evshell.web.workbench.site import respond
from evshell.web.workbench.views import VIEWS

RULES = "frame f = {a, b}\ninput seen\nrule r: if seen then f is a @ 0.5, f is b @ 0.3\n"
SECRET = 'title "Top secret"\nframe hidden_frame\n'


def ask(action, **details):
    return json.loads(respond(Request("POST", "", json.dumps({"action": action, **details}))).body)


def read(text, **answers):
    return ask("read", text=text, includes={}, answers=answers)


def show(text, view="intervals", includes=None, mode="ds", **answers):
    details = {"includes": includes or {}, "view": view, "mode": mode, "subject": ""}
    return ask("show", text=text, answers=answers, **details)["html"]


def test_the_coloured_lines_are_the_text_with_the_mistake_marked():
    text = 'title "😀 <b>"\n\n\tframe f # 𝛩\nif 𐐀 then g\n"open\n\x0c\u2028 '
    reply = read(text)
    assert "\n".join("".join(piece for piece, _ in line) for line in reply["lines"]) == text
    assert not reply["valid"]
    lines = read(RULES + 'note f is c: "😀"')["lines"]
    assert [piece for line in lines for piece, classes in line if "error" in classes] == ["c"]


def test_lint_is_shown_once_there_is_no_error():
    reply = read(RULES + "input unused")
    assert (reply["valid"], reply["tally"]) == (True, "1 warning")
    assert "Warning, line 4" in reply["problems"]


def test_a_slider_knows_its_place_as_script_counts_and_what_is_left_for_it():
    masses = read("# 😀\n" + RULES)["masses"]
    start = RULES.index("0.5") + len("# ..\n")
    assert f'data-start="{start}" data-length="3" data-most="0.7"' in masses


@pytest.mark.parametrize(
    ("before", "offered"),
    [("if se", ["seen"]), ("if seen then f is ", ["a", "b"]), ("# se", []), ("if ", [])],
)
def test_completion(before, offered):
    reply = ask("complete", text=RULES, includes={}, before=before, asked=False)
    assert [word for word, _ in reply["choices"]] == offered


@pytest.mark.parametrize("name", bundled())
def test_every_example_has_every_view(name):
    rules = ask("example", name=name)
    for view in VIEWS:
        assert show(rules["text"], view, rules["includes"])
    assert "FAILED" not in show(rules["text"], "cases", rules["includes"])


def test_an_answer_that_no_longer_fits_is_named_and_left_out():
    html = show(RULES, seen=["yes", "0.5"], gone=["yes", ""])
    assert "The answer to gone is left out" in html
    assert ">0.250<" in html


def test_total_conflict_and_a_failing_case_are_explained():
    assert "total conflict" in show("frame f evidence f evidence not f").lower()
    assert "line 5:3: case c" in show(RULES + "case c:\n  expect f is a: [0.9, 1]", "cases")


def test_names_stay_text():
    name = '"<img src=x>"'
    text = f"frame f = {{{name}, b}} input i label {name} rule {name}: if i then f is b @ 0.5\n"
    text += f"case {name}: expect conflict: 1"
    reply = read(text, i=["<img src=x>", ""])
    pages = [reply["answers"], reply["masses"], *(show(text, view) for view in VIEWS)]
    assert not [page for page in [*pages, read("if " + name)["problems"]] if "<img" in page]


def test_nothing_that_is_typed_reads_or_writes_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    secret = tmp_path / "secret.ev"
    for path in (secret, tmp_path / "flu"):
        path.write_text(SECRET)
    (tmp_path / "own.lesson").write_text("title: Top secret\n\nHello.")
    assert "not among the files" in read(f'include "{secret.as_posix()}"')["problems"]
    state = ask("lesson", name="ignorance")["state"]
    lines = [f"load {secret}", "load secre.ev", 'include "secret.ev"', "lesson own", "load flu"]
    for line in [*lines, 'include "secret.ev"', "rules", "save out.ev"]:
        reply = ask("lesson", name="ignorance", state=state, line=line)
        state = reply["state"]
    assert "Flu, cold or pneumonia" in reply["html"]
    assert not [word for word in ("Top secret", "hidden_frame") if word in reply["html"]]
    assert "did you mean `secret.ev`" not in reply["html"]
    assert "error" in ask("lesson", name="own")
    assert not (tmp_path / "out.ev").exists()


@pytest.mark.parametrize("name", bundled_lessons())
def test_every_lesson_can_be_played_with_mistakes(name):
    reply = ask("lesson", name=name)
    while reply["waiting"] != "command":
        for line in {"enter": [""], "figure": ["banana", "skip"]}.get(
            reply["waiting"], ["if", "skip"]
        ):
            reply = ask("lesson", name=name, state=reply["state"], line=line)
    assert reply["standing"].startswith("done, 0 of")
    assert ask("lesson", name=name, state=json.loads(json.dumps(reply["state"]))) == reply
    rules = ask("lesson rules", name=name, state=reply["state"])
    assert "left out" not in show(rules["text"], **rules["answers"])
    following = ask("lesson", name=name, state=reply["state"], line="lesson 1")
    assert following["html"].count('class="turn"') == 1


def test_files_from_a_device_are_decoded_and_may_include_each_other():
    texts = {"part.ev": 'title "Café"\r\n'.encode("cp1252"), "main.ev": b'include "part.ev"'}
    reply = ask("open", files={name: b64encode(data).decode() for name, data in texts.items()})
    assert (reply["name"], reply["includes"]) == ("main.ev", {"part.ev": 'title "Café"\n'})
    assert "not text" in ask("open", files={"a.png": b64encode(b"\x89PNG\0\0").decode()})["error"]


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "cp1252"])
def test_saving_keeps_the_encoding_and_the_line_ends(tmp_path, encoding):
    path = tmp_path / "rules.ev"
    path.write_bytes("# Café\r\nframe\r\n".encode(encoding))
    file = OpenFile(path)
    rules, version = file.read()
    assert rules["text"] == "# Café\nframe\n"
    file.save("# Café\nframe f\n", version)
    assert path.read_bytes() == "# Café\r\nframe f\r\n".encode(encoding)


def test_saving_never_overwrites_a_change_made_elsewhere(tmp_path):
    path = tmp_path / "new.ev"
    file = OpenFile(path)
    first = file.read()[1]
    assert not path.exists()
    second = file.save("frame f", first)
    path.write_text("frame g")
    for version in (first, second):
        with pytest.raises(ChangedElsewhere):
            file.save("frame h", version)
    assert [each.read_text() for each in tmp_path.glob("*.ev")] == ["frame g"]


def test_only_the_includes_that_the_file_opened_with_are_read(tmp_path):
    (tmp_path / "rules").mkdir()
    for name, text in {"part.ev": "frame f", "rules/secret.ev": SECRET}.items():
        (tmp_path / name).write_text(text)
    path = tmp_path / "rules" / "main.ev"
    path.write_text('include "../part.ev"\nif')
    file = OpenFile(path)
    file.save('include "../part.ev"\ninclude "secret.ev"', file.read()[1])
    (tmp_path / "part.ev").write_text("frame g")
    (included,) = file.read()[0]["includes"].items()
    assert evshell.loads('include "../part.ev"', include=dict([included])).frames == ("g",)


def test_the_server_answers_only_its_own_user(tmp_path):
    path = tmp_path / "secret.ev"
    path.write_text(SECRET)
    application = WorkbenchApplication(path, None)
    client = TestClient(application.asgi(), "http://localhost")
    owner = {"Authorization": f"Bearer {application.secret}"}
    file, body = f"file/{application.file_key}", {"action": "read"}
    page = client.get("").text
    assert not [word for word in ("secret.ev", "Top secret", application.secret) if word in page]
    for headers in ({}, {"Authorization": "Bearer x"}, owner | {"Origin": "http://localhost:9"}):
        assert {client.post(to, json=body, headers=headers).status_code for to in ("", file)} == {
            403
        }
    assert client.post(file, json=body, headers=owner).json()["text"] == SECRET
    assert client.post("file/another", json=body, headers=owner).status_code == 404
    assert client.post(file, json={"action": "save"}, headers=owner).status_code == 400


def test_a_bundled_file_is_never_written():
    assert WorkbenchApplication("flu", None).file is None


def test_publishing_needs_rules_or_the_workbench(cli, tmp_path):
    assert "--workbench" in cli("publish", "-o", tmp_path / "site").stderr
