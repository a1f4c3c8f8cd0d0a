"""The time of a step in a served consultation, and 50 visitors at once.

    python -m benchmarks.web

A step is one request, from sending an answer to holding the next page. The engine's own time is
that of the next question and the report for the same answers, in this process. Each is the
quickest of three runs, and the table gives their means over every step of some seeded
consultations. The target is twice the engine's time, plus 10 ms. The exit status is 1 on a miss.
"""

import html
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import mean, median, quantiles
from tempfile import TemporaryDirectory
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import evshell
from benchmarks.measuring import data_folder
from benchmarks.report import duration, table_line

VISITORS = 50
MOST_STEPS = 12
Form = dict[str, str]


@contextmanager
def serving(*words: object) -> Iterator[str]:
    command = [sys.executable, "-m", "evshell", "serve", *map(str, words), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield urlsplit(server.stdout.readline().split()[-1]).netloc
        finally:
            server.terminate()


def send(connection: HTTPConnection, form: Form) -> str:
    connection.request("POST", "/", urlencode(form))
    reply = connection.getresponse()
    page = reply.read().decode()
    if reply.status != 200:
        raise RuntimeError(f"status {reply.status}")
    return page


def carried(page: str) -> Form:
    fields = re.findall(r'<input type="hidden" name="(\w+)" value="(.*?)"', page)
    return {name: html.unescape(value) for name, value in fields}


def answered(kb: evshell.KnowledgeBase, page: str, rng: random.Random) -> Form | None:
    """The page's form with a random answer, or None if it asks nothing."""
    form = carried(page)
    view, _, name = form["here"].partition(":")
    if view != "ask":
        return None
    variable = kb.variables[unquote(name)]
    answer = rng.choice(variable.values or [f"{rng.uniform(variable.low, variable.high):.1f}"])
    return form | {f"is:{name}": answer, "rest": "?"}


def quickest(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def engine_step(kb: evshell.KnowledgeBase, answers: Form) -> None:
    consultation = kb.consult(answers)
    consultation.next_step, consultation.report()


def steps(name: str, source: object) -> bool:
    kb, rng = evshell.load(source), random.Random(1)
    served, own = [], []
    with serving(source) as address, closing(HTTPConnection(address)) as connection:
        for _ in range(3):
            page = send(connection, {})
            for _ in range(MOST_STEPS):
                if (form := answered(kb, page, rng)) is None:
                    break
                page = send(connection, form)
                answers = dict(parse_qsl(carried(page)["answers"]))
                served.append(quickest(partial(send, connection, form)))
                own.append(quickest(partial(engine_step, kb, answers)))
    target = 2 * mean(own) + 0.010
    over = sum(step > 2 * engine + 0.010 for step, engine in zip(served, own, strict=True))
    times = map(duration, (mean(served), mean(own), target))
    result = "MISSED" if mean(served) > target else "met"
    print(table_line(name, str(len(served)), *times, result, str(over)), flush=True)
    return result == "met"


def crowd(history: Path) -> bool:
    """Each visitor answers without a pause, up to the result, and is given a reference."""
    kb, waits = evshell.load("car"), []

    def visit(seed: int) -> tuple[str, Form]:
        rng, form = random.Random(seed), {}
        with closing(HTTPConnection(address)) as connection:
            while form is not None:
                start = time.perf_counter()
                page = send(connection, form)
                waits.append(time.perf_counter() - start)
                form = answered(kb, page, rng)
        reference = re.search(r"reference is ([\w-]+)", page)[1]
        return reference, dict(parse_qsl(carried(page)["answers"]))

    with serving("car", "--history", history) as address, ThreadPoolExecutor(VISITORS) as threads:
        start = time.perf_counter()
        given = dict(threads.map(visit, range(VISITORS)))
        seconds = time.perf_counter() - start
    kept = {record.id: record.answers for record in evshell.History(history).records()}
    whole = sum(kept.get(reference) == answers for reference, answers in given.items())
    print(
        f"\n{VISITORS} visitors at once: {len(waits)} steps in {duration(seconds)}, with a median "
        f"wait of {duration(median(waits))} and 95% within {duration(quantiles(waits, n=20)[-1])}. "
        f"{whole} of {VISITORS} consultations are in the history, whole."
    )
    return whole == VISITORS


def main() -> int:
    headings = "Rules", "Steps", "Served", "Engine", "Target", "Result", "Steps over their own"
    print(table_line(*headings), table_line(*["---"] * len(headings)), sep="\n")
    met = [steps("car", "car")]
    with TemporaryDirectory() as folder:
        table, rules = data_folder() / "tables" / "columbia_symptoms.csv", Path(folder, "signs.ev")
        if table.exists():
            rules.write_text(evshell.import_file(table).text, encoding="utf-8")
            met.append(steps("Columbia", rules))
        else:
            print(table_line("Columbia", "", "", "", "", f"skipped: no {table.name}", ""))
        met.append(crowd(Path(folder, "visits.db")))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
