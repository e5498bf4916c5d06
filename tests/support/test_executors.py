import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import fastpqa
from fastpqa._null import distribution
from fastpqa._studies.simulation import blocks

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore:::distributed")

PRIVATE = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    "silence_logs": 50,
}


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, **PRIVATE)
    with cluster, Client(cluster) as client:
        yield client


@pytest.fixture(params=["dask", "threads"])
def executor(request, monkeypatch):
    monkeypatch.setattr(distribution, "_REMOTE_TASK", 1e6)
    monkeypatch.setattr(blocks, "_BLOCK", 1e6)
    with ThreadPoolExecutor(3) as pool:
        yield pool if request.param == "threads" else request.getfixturevalue("client")


def same(left, right):
    pd.testing.assert_frame_equal(left, right, check_exact=True)


def test_null_distribution(executor):
    remote, local = (
        fastpqa.null_distribution([90, 70, 3], 30_001, rng=0, executor=x) for x in (executor, None)
    )
    assert np.array_equal(remote, local)


def test_simulate(executor):
    same(
        *(
            fastpqa.simulate([50, 900], [2, 9], n_repeats=300, rng=0, executor=x)
            for x in (executor, None)
        )
    )


def test_compare(executor):
    rng = np.random.default_rng(0)
    labels = pd.DataFrame(rng.integers(4, size=(90, 3)), columns=list("abc"))
    orders = {"points": rng.normal(size=(90, 3)), "key": labels["a"]}
    same(
        *(
            fastpqa.compare(labels, orders, linkage="average", rng=0, executor=x)
            for x in (executor, None)
        )
    )


def test_the_scheduler_option(run, client):
    arguments = "simulate --items 50 --classes 3 --repeats 4 --seed 0 --rows --format json".split()
    remote = run(*arguments, "--scheduler", client.scheduler.address).stdout
    assert json.loads(remote) == json.loads(run(*arguments).stdout)


def test_a_worker_is_killed_mid_run(client, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "_BLOCK", 2e7)
    path = tmp_path / "rows.csv"
    grid = {"n_items": 1500, "n_classes": 5, "noise": 0.5, "n_repeats": 100_000}
    victim, rows_then = next(iter(client.run(os.getpid).values())), []

    def kill_once_rows_arrive():
        while not (path.exists() and path.stat().st_size):
            time.sleep(0.002)
        os.kill(victim, getattr(signal, "SIGKILL", signal.SIGTERM))
        rows_then.append(path.read_text().count("\n"))

    threading.Thread(target=kill_once_rows_arrive, daemon=True).start()
    table = fastpqa.simulate(**grid, rng=0, executor=client, out=path)
    assert rows_then[0] < len(table)
    assert victim not in client.run(os.getpid).values()
    same(table, fastpqa.simulate(**grid, rng=0))


def test_a_lost_scheduler_gets_one_line():
    arguments = "-m fastpqa simulate --items 50 --classes 3 --scheduler".split()
    with LocalCluster(n_workers=0, processes=False, protocol="tcp://", **PRIVATE) as cluster:
        command = [sys.executable, *arguments, cluster.scheduler_address]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        while not cluster.scheduler.tasks and process.poll() is None:
            time.sleep(0.01)
    try:
        (line,) = process.communicate(timeout=60)[1].splitlines()
    finally:
        process.kill()
    assert line.startswith("Error: The connection to the Dask scheduler is lost")
    assert process.returncode == 2


def test_not_an_executor():
    with pytest.raises(TypeError, match="Dask Client"):
        fastpqa.simulate(10, 2, executor="tcp://scheduler")
