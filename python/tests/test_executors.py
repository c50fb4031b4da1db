"""An executor gives the local bytes."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pandas as pd
import pytest
from distributed import Client, LocalCluster
from program import FIXTURES

import yarn_fair
from yarn_fair import _executors

pytestmark = pytest.mark.filterwarnings("ignore::yarn_fair.InputWarning")

GRID = {"nodes": [15, 30], "policy": ["fair", "srpt"], "seeds": 4}
FOLDER = FIXTURES / "advice/reserved-node"
TUNE = {"goal": "root.control wait.max <= 2m", "conf_dir": FOLDER, "trace": FOLDER / "jobs.csv", "nodes": 1}
TRACES = FIXTURES / "traces"


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **local) as cluster, Client(cluster) as client:
        yield client


class Counting(ThreadPoolExecutor):
    """Counts the tasks that carry jobs, and fails all but the first `most` that could run."""

    def __init__(self, most=float("inf")):
        super().__init__(1)
        self.with_jobs, self.left = 0, most
        _executors._jobs_of_this_worker = _executors.Recent()

    def submit(self, function, key, setting, jobs, stop):
        self.with_jobs += jobs is not None
        self.left -= 1
        return super().submit(function if self.left >= 0 else lambda *_: 1 / 0, key, setting, jobs, stop)


def test_a_sweep_outlives_a_worker_that_is_killed(client, tmp_path):
    finished_at_kill, is_over = [], threading.Event()
    victim = next(iter(client.run(os.getpid).values()))

    def kill_midway():
        while not is_over.wait(0.001):
            if finished := list(tmp_path.glob("dask/cases/*.json")):
                os.kill(victim, signal.SIGKILL)
                return finished_at_kill.append(len(finished))

    threading.Thread(target=kill_midway, daemon=True).start()
    try:
        yarn_fair.sweep(GRID, demo=True, out=tmp_path / "dask", executor=client)
    finally:
        is_over.set()
    assert 0 < finished_at_kill[0] < 16 and victim not in client.run(os.getpid).values()
    yarn_fair.sweep(GRID, demo=True, out=tmp_path / "here")
    files = [{file.name: file.read_bytes() for file in (tmp_path / folder).rglob("*.*")} for folder in ("dask", "here")]
    assert files[0] == files[1] and len(files[0]) == 17


def test_tune_and_compare_on_dask_need_no_file_there(client, monkeypatch):
    # The workers stay in the folder where they started.
    monkeypatch.chdir(FOLDER)
    tune = TUNE | {"conf_dir": ".", "trace": "jobs.csv"}
    here = yarn_fair.tune(**tune)
    assert here.passed and len(here.edits) > 0
    assert yarn_fair.tune(**tune, executor=client).summary == here.summary
    compare = {"trace": "jobs.csv", "nodes": 2, "policy": ["fair", "las"], "seeds": 2}
    assert yarn_fair.compare(**compare, executor=client).report == yarn_fair.compare(**compare).report


def test_a_process_pool_gives_the_local_answer():
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn")) as pool:
        assert yarn_fair.tune(**TUNE, executor=pool).summary == yarn_fair.tune(**TUNE).summary


@pytest.mark.parametrize(
    "keywords",
    [
        *(
            {"trace": TRACES / name}
            for name in ("apps.json", "batch_task.csv", "log.swf", "pipeline.csv", "rumen.json")
        ),
        *({"trace": TRACES / name} for name in ("sls.json", "spark.jsonl", "swim.tsv", "synth.json")),
        {"trace": FIXTURES / "live/base/rm.log.gz", "conf_dir": FIXTURES / "live/preempt/conf", "from_": "1m"},
        {"trace": FIXTURES / "advice/no-gpu-allowed/jobs.csv", "conf_dir": FIXTURES / "advice/no-gpu-allowed"},
        {"demo": True, "to": "20m", "nodes": 8, "engine": "naive", "hadoop": "2.10", "master_model": "mapreduce"},
        {"demo": True, "to": "20m", "fail_node": "node1@5m", "reload": f"{FOLDER / 'fair-scheduler.xml'}@5m"},
    ],
)
def test_nothing_of_a_scenario_is_lost_on_the_way(keywords):
    grid = {"policy": ["fair", "edf"], "seeds": [3]}
    with ThreadPoolExecutor(2) as pool:
        assert yarn_fair.sweep(grid, **keywords, executor=pool).csv == yarn_fair.sweep(grid, **keywords).csv


def test_a_worker_gets_the_jobs_once():
    with Counting() as pool:
        yarn_fair.sweep(GRID, trace=pd.DataFrame({"job": ["a", "b"], "count": [4, 3]}), executor=pool)
    assert pool.with_jobs == 1


def test_a_sweep_resumes_after_its_executor_fails(tmp_path):
    keywords = {"trace": pd.DataFrame({"job": ["a", "b"], "count": [4, 3]}), "out": tmp_path}
    with Counting(most=6) as pool, pytest.raises(ZeroDivisionError):
        yarn_fair.sweep(GRID, **keywords, executor=pool)
    with Counting() as pool:
        result = yarn_fair.sweep(GRID, **keywords, executor=pool)
    assert "11 run, 5 found finished" in result.notes[-1]
    assert result.csv == yarn_fair.sweep(GRID, trace=keywords["trace"]).csv


def test_a_failure_of_the_executor_is_not_taken_for_a_bad_edit(tmp_path):
    with Counting(most=3) as pool, pytest.raises(ZeroDivisionError):
        yarn_fair.tune(**TUNE, out=tmp_path, executor=pool)
    assert list(tmp_path.iterdir()) == []


def test_a_worker_of_another_version_refuses():
    with pytest.raises(yarn_fair.Error, match="install 0.0.1 on every worker"):
        _executors.simulation("0.0.1 digest", b"", b"")
