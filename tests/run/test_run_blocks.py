import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import evshell
from evshell.run.blocks import relay, run_blocks


def test_results_come_in_order_and_few_blocks_are_in_hand():
    taken = []
    blocks = (taken.append(n) or n for n in range(50))
    for place, result in enumerate(run_blocks(lambda n: n * n, blocks, threads=3)):
        assert result == place * place
        assert len(taken) <= place + 4
    assert len(taken) == 50


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(run_blocks(lambda n: 1 / n, [2, 1, 0, 3], threads=2))


def test_long_blocks_report_at_first_and_stop_when_the_run_does():
    heard, ran_to_the_end, begun = [], [], threading.Event()

    def work(block):
        if block == "long":
            begun.set()
            for _ in range(3000):
                relay("long", 0)
                time.sleep(0.01)
            ran_to_the_end.append(block)
        relay(block, 0.5)

    blocks = ["first", "short", "long"]
    run = run_blocks(work, blocks, threads=2, progress=lambda *said: heard.append(said))
    next(run), next(run)
    assert begun.wait(30)
    run.close()
    assert (heard, ran_to_the_end) == ([("first", 0.5)], [])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_ctrl_c_ends_a_wait_for_input(tmp_path):
    os.mkfifo(pipe := tmp_path / "cases.csv")
    command = [sys.executable, "-m", "evshell", "batch", "flu", pipe]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(command, preexec_fn=heed) as run, pipe.open("w"):
        time.sleep(0.3)  # it has opened the pipe, and goes on to wait
        run.send_signal(signal.SIGINT)
        assert run.wait(30) == 130


def test_an_unreachable_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("evshell.run.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(evshell.Error, match=f"cannot reach a Dask scheduler at {address}"):
            list(run_blocks(abs, [1], address))


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=0,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as found:
        yield found


def test_a_cluster_without_workers_is_named(cluster, monkeypatch):
    monkeypatch.setattr("evshell.run.cluster.WORKER_SECONDS", 0.1)
    with pytest.raises(evshell.Error, match="has had no workers"):
        list(run_blocks(abs, [1], cluster.scheduler_address))


def test_a_killed_worker_changes_nothing(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr("evshell.run.batch.BLOCK_ROWS", 20)
    monkeypatch.chdir(tmp_path)
    heats = np.random.default_rng(0).uniform(35, 42, 400)
    rows = (f"{'yn'[i % 2]},{['wet', 'dry', 'odd'][i % 3]},{h:.2f}\n" for i, h in enumerate(heats))
    Path("in.csv").write_text("fever,cough,temperature\n" + "".join(rows))
    kb, address = evshell.load("flu"), cluster.scheduler_address
    kb.batch("in.csv", "all", output="here.csv")
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--host", "127.0.0.1"]
    command += ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command += ["--nthreads", "1", "--local-directory", tmp_path]
    with ExitStack() as stack:
        workers = []

        def start():
            env = os.environ | {"PYTHONPATH": str(Path(evshell.__file__).parents[1])}
            workers.append(subprocess.Popen(command, stderr=subprocess.DEVNULL, env=env))
            stack.enter_context(workers[-1])
            stack.callback(workers[-1].kill)

        def replace_the_only_worker(*_):
            if len(workers) == 1:  # it holds the knowledge base and the blocks in hand
                workers[0].kill()
                start()

        start()
        options = {"scheduler": address, "progress": replace_the_only_worker}
        kb.batch("in.csv", "all", output="there.csv", **options)
    assert (len(workers), workers[0].returncode) == (2, -signal.SIGKILL)
    assert Path("there.csv").read_bytes() == Path("here.csv").read_bytes()
