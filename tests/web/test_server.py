"""The JSON API, and what the server refuses."""

import json
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import jsonschema
import pytest
from starlette.applications import Starlette
from starlette.routing import Mount
from starlette.testclient import TestClient

import evshell
from evshell.web.messages import Request
from evshell.web.workers import TooCostly, Workers

TOKEN = "sixteen-letters-or-more"
OWNER = {"Authorization": f"Bearer {TOKEN}"}
CASE = {"answers": {"fever": "yes", "cough": "wet @ 0.8", "temperature": None}}


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    history = tmp_path_factory.mktemp("history") / "visits.db"
    app = evshell.web_app(
        evshell.load("flu"), history=history, token=TOKEN, hosts=["clinic.example"], workers=1
    )
    with TestClient(app, "http://localhost:8000") as client:
        yield client


def check_described(client, path, method, reply):
    description = client.get("/api/openapi.json").json()
    replies = description["paths"][path][method]["responses"]
    schema = replies[str(reply.status_code)]["content"]["application/json"]["schema"]
    jsonschema.validate(reply.json(), {**schema, "components": description["components"]})


@pytest.mark.parametrize("mode", [None, "ds", "bayes", "cf", "all"])
def test_consult_gives_what_query_does_and_what_to_ask(client, cli, mode):
    reply = client.post("/api/consult", json={"answers": {"fever": True}, "mode": mode})
    printed = cli("query", "flu", "fever=yes", "--json", *(["--mode", mode] if mode else []))
    data = reply.json()
    following, settled = data.pop("next"), data.pop("settled")
    assert data == json.loads(printed.stdout)
    assert {each["name"] for each in following} <= {"cough", "temperature"}
    assert settled == (not following)
    check_described(client, "/api/consult", "post", reply)


def test_the_knowledge_base_is_described(client):
    reply = client.get("/api/knowledge-base")
    _, cough, temperature = reply.json()["questions"]
    assert (cough["ask"], cough["values"]) == ("What kind of cough?", ["none", "dry", "wet"])
    assert (temperature["minimum"], temperature["maximum"], cough["group"]) == (30, 45, None)
    check_described(client, "/api/knowledge-base", "get", reply)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        (b"\xff", "UTF-8"),
        ("[]", "must be an object"),
        ('{"fever": "yes"}', "takes only `answers`"),
        ('{"answers": "fever=yes"}', "must be an object"),
        ('{"answers": {"fevr": "yes"}}', "did you mean `fever`"),
        ('{"answers": {"fever": {}}}', "cannot be answered"),
        ('{"answers": {"fever": "yes", "fever": "no"}}', "twice"),
        ('{"answers": {"fever": "\\ud800"}}', "not a value"),
        ('{"answers": {"temperature": 1e999}}', "temperature"),
        ('{"mode": ["ds"]}', "no mode"),
        ('{"mode": 0}', "no mode"),
    ],
    ids=lambda part: ascii(part)[:30],
)
def test_bad_input_gets_its_cause(client, body, cause):
    reply = client.post("/api/consult", content=body)
    assert reply.status_code == 400
    assert cause in reply.json()["error"]


def test_php_writes_no_answers_as_an_empty_list(client):
    assert client.post("/api/consult", json={"answers": []}).json()["next"]


def test_a_large_body_is_refused_with_or_without_its_length(client):
    for body in b" " * 2**21, iter([b" " * 2**19] * 4):
        assert client.post("/api/consult", content=body).status_code == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "192.0.2.7:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "Clinic.example", "Origin": "https://clinic.example"}, 200),
        ({"Origin": "http://localhost:8000"}, 200),
        ({"Host": "rebound.example"}, 400),
        ({"Host": "localhost.rebound.example"}, 400),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ],
)
def test_other_sites_cannot_drive_it(client, headers, status):
    for path in "/", "/api/consult":
        reply = client.post(path, content="{}", headers=headers)
        assert reply.status_code == status
        assert "default-src 'none'" in reply.headers["Content-Security-Policy"]
        assert "unsafe" not in reply.headers["Content-Security-Policy"]


def test_only_the_owner_confirms_and_nobody_reads(client):
    stored = client.post("/api/consultations", json=CASE)
    assert stored.status_code == 201
    check_described(client, "/api/consultations", "post", stored)
    assert stored.json()["id"] != client.post("/api/consultations", json=CASE).json()["id"]
    own = f"/api/consultations/{stored.json()['id']}"

    def confirm(value, headers=OWNER, path=own):
        return client.put(f"{path}/diagnosis", json={"diagnosis": value}, headers=headers)

    assert confirm("flu", {}).status_code == 403
    assert confirm("flu", {"Authorization": "Bearer wrong"}).status_code == 403
    assert confirm("flu", path="/api/consultations/AAAA").status_code == 404
    assert [confirm(bad).status_code for bad in ("gout", 3, {}, {"fever": "yes"})] == [400] * 4
    assert confirm("FLU").json() == {"diagnosis": {"disease": "flu"}}
    for path in own, f"{own}/diagnosis", "/api/consultations", "/visits.db":
        assert client.get(path, headers=OWNER).status_code in (404, 405)


def test_it_can_be_mounted_in_a_larger_application_with_no_history():
    kb = evshell.loads("frame f input x evidence e: f @ 1 rule r: if x then not f @ 1")
    outer = Starlette(routes=[Mount("/tools/pests", evshell.web_app(kb, workers=1))])
    client = TestClient(outer, "http://localhost/tools/pests/")
    style = client.get("").text.partition('stylesheet" href="')[2].partition('"')[0]
    assert client.get(style).headers["Content-Type"].startswith("text/css")
    assert "--history" in client.post("api/consultations", json={}).json()["error"]
    assert client.put("api/consultations/A/diagnosis", headers=OWNER).status_code == 403
    clash = client.post("api/consult", json={"answers": {"x": "yes"}})
    assert (clash.status_code, sorted(clash.json()["clash"])) == (422, ["answer:x", "e", "r"])


def test_a_case_that_never_ends_is_stopped_and_holds_up_no_other(tmp_path):
    """A request that waits on a locked history stands for any that is slow."""
    import sqlite3

    from evshell.api.publishing import pack

    history = evshell.History(tmp_path / "visits.db", create=True)
    settings = {"rules": pack(evshell.load("flu")), "hosting": {"assets": ""}}
    workers = Workers(settings | {"history": str(history.path)}, count=2, seconds=4)
    lock = sqlite3.connect(history.path)
    lock.execute("BEGIN IMMEDIATE")
    try:
        with ThreadPoolExecutor() as threads:
            slow = threads.submit(workers.respond, Request("POST", "api/consultations", "{}"))
            time.sleep(0.1)
            assert workers.respond(Request("POST", "api/consult", "{}")).status == 200
            assert not slow.done()
            assert isinstance(slow.exception(), TooCostly)
        lock.close()
        assert workers.respond(Request("POST", "api/consultations", "{}")).status == 201
    finally:
        workers.close()


def test_past_the_time_limit_a_visitor_keeps_their_answers():
    with TestClient(evshell.web_app(evshell.load("car"), workers=1, time_limit=1e-4)) as client:
        reply = client.post("http://localhost/", data={"is:cranking": "slow"})
        assert (reply.status_code, "cranking=slow" in reply.text) == (422, True)
        assert "limit of 0.0001" in client.post("http://localhost/api/consult", json={}).text


def test_what_was_acknowledged_survives_a_kill(serving, tmp_path):
    acknowledged = {}

    def store(number):
        degrees = 30 + number / 100
        try:
            reply = client.post("api/consultations", json={"answers": {"temperature": degrees}})
        except httpx.TransportError:
            return
        acknowledged[reply.json()["id"]] = degrees
        if len(acknowledged) >= 60:
            server.kill()

    with (
        serving("flu", "--history", tmp_path / "visits.db", "--workers", 2) as (address, server),
        httpx.Client(base_url=address, timeout=60, trust_env=False) as client,
        ThreadPoolExecutor(50) as visitors,
    ):
        assert address.startswith("http://127.0.0.1:")
        list(visitors.map(store, range(200)))
    records = evshell.History(tmp_path / "visits.db").records()
    kept = {record.id: float(record.answers["temperature"]) for record in records}
    assert 60 <= len(acknowledged) < 200
    assert acknowledged.items() <= kept.items()


def test_a_port_in_use_and_a_weak_token_are_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("serve", "flu", "--port", taken.getsockname()[1])
    assert (result.exit_code, "already in use" in result.stderr) == (2, True)
    assert "guessed" in cli("serve", "flu", "--port", 0, env={"EVSHELL_TOKEN": "abc"}).stderr
