"""Each study gives what its command gives."""

import copy
import io
import pickle
import re
import signal
import subprocess
import sys
import threading
import typing
from datetime import timedelta

import numpy as np
import pandas as pd
import program
import pytest
from program import FIXTURES

import yarn_fair
from yarn_fair import InputError, InputWarning, options

LIVE = {"conf_dir": FIXTURES / "live/base/conf", "trace": FIXTURES / "live/base/rm.log.gz"}
LIVE_FLAGS = ["--conf-dir", LIVE["conf_dir"], "--trace", LIVE["trace"]]
CHANGED = FIXTURES / "live/changed/conf/fair-scheduler.xml"
# Minutes of work, even when it is optimised.
ENDLESS = "pd.DataFrame({'count': [900_000_000], 'duration_s': [1]})"


def test_simulate_gives_the_files_of_the_command(tmp_path):
    text = program.run("simulate", "--demo", "--budget", "4", "--out", tmp_path)
    result = yarn_fair.simulate(demo=True, budget=4)
    assert result.summary == program.as_json("simulate", "--demo")
    assert f"{result}\n" == text
    for name in ("jobs", "queues", "users"):
        stored = pd.read_csv(tmp_path / f"{name}.csv")
        pd.testing.assert_frame_equal(getattr(result, name), stored, check_dtype=False)
    assert result.report == (tmp_path / "report.html").read_text(encoding="utf-8")
    assert result._repr_html_().startswith("<iframe")


def test_the_report_reads_no_file_again(tmp_path):
    trace = tmp_path / "day.csv"
    trace.write_text("job,count\nnightly,3\n")
    result = yarn_fair.simulate(trace=trace, nodes=1)
    trace.unlink()
    assert "nightly" in result.report


def test_values_are_spelt_as_flags():
    result = yarn_fair.simulate(
        demo=True,
        from_=timedelta(minutes=30),
        to="1h",
        load=1.5,
        set={"yarn.scheduler.fair.preemption": False, "yarn.scheduler.fair.max.assign": None},
        nodes=np.float64(20),
        node_size=yarn_fair.Resources(16384, 8),
        fail_node=["node1@1m", "node2@2m"],
        seed=None,
        verbose=False,
    )
    flags = "--from 30m --to 1h --load 1.5 --set yarn.scheduler.fair.preemption=false"
    flags += " --fail-node node1@1m --fail-node node2@2m --nodes 20 --node-size 16384mb,8vcores"
    assert result.summary == program.as_json("simulate", "--demo", *flags.split())


@pytest.mark.parametrize("command", ["simulate", "check", "explain", "compare", "tune"])
def test_every_flag_is_a_typed_keyword(command):
    flags = set(re.findall(r"^ {2,6}(?:-\w, )?--([\w-]+)", program.run(command, "--help"), re.MULTILINE))
    typed = getattr(options, f"{command.title()}Options")
    keywords = {name.rstrip("_").replace("_", "-") for name in typing.get_type_hints(typed, localns={"DataFrame": str})}
    assert keywords | ({"goal"} if command == "tune" else set()) == flags - {"help", "json"}
    assert "conf_dir" in getattr(yarn_fair, command).__doc__


def test_a_data_frame_is_read_as_its_csv_is(tmp_path):
    frame = pd.DataFrame(
        {
            "job": ["007", "NA", "#3", 'a;b, "c"'],
            "submit_s": pd.to_timedelta([0, 1.5, 2, 3], unit="s"),
            "count": [3, None, 1_000, 1],
            "duration_s": [2.5, 1.234, 1e-3, 60],
            "depends_on": [[], [], [], ["007", "NA"]],
        }
    )
    trace = tmp_path / "day.csv"
    trace.write_text(
        'submit_s,job,count,duration_s,depends_on\n0,007,3,2.5,\n1.5,NA,,1.2340,\n2,#3,1000,0.001,\n3,"a;b, ""c""",1,60,007 NA'
    )
    for given in (frame, frame.set_index("job")):
        result = yarn_fair.simulate(trace=given, nodes=10)
        assert list(result.jobs.job) == list(frame.job)
        assert result.summary == program.as_json("simulate", "--trace", trace, "--nodes", 10)


def test_timestamps_are_times():
    start = pd.to_datetime(["2026-03-01 08:00:00.00", "2026-03-01 08:01:30.25"])
    for times in (start, start.tz_localize("Asia/Tokyo")):
        frame = pd.DataFrame({"job": times, "submit_s": times, "deadline_s": [times[1], pd.NaT], "count": 1})
        jobs = yarn_fair.simulate(trace=frame.assign(remark=[np.array(1), np.array(2)])).jobs
        assert list(jobs.submission_time) == [0, 90_250] and jobs.deadline[0] == 90_250
        assert jobs.job[0].startswith("2026-03-01")


@pytest.mark.filterwarnings("ignore::yarn_fair.InputWarning")
def test_results_pickle():
    short = {"demo": True, "to": "5m"}
    day = yarn_fair.simulate(budget=0, **short)
    for result, names in [
        (day, ["summary", "jobs", "queues", "users"]),
        (yarn_fair.check(CHANGED), ["summary", "findings"]),
        (yarn_fair.explain(budget=0, **short), ["reasons", "report"]),
        (yarn_fair.compare(policy=["fair", "srpt"], **short), ["changes", "report"]),
        (yarn_fair.sweep({"nodes": [20]}, **short), ["cases"]),
        (yarn_fair.tune("root wait.max <= 1h", **short), ["goals"]),
    ]:
        other = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(result))))
        assert (str(other), other.passed, other.notes) == (str(result), result.passed, result.notes)
        assert all(str(getattr(other, name)) == str(getattr(result, name)) for name in names)
    early = pickle.loads(pickle.dumps(day))
    assert early._repr_html_().startswith("<pre>")
    with pytest.raises(yarn_fair.Error, match="read `report` first"):
        _ = early.report
    assert copy.deepcopy(day).report == day.report == pickle.loads(pickle.dumps(day)).report


def test_a_sweep_keeps_releases_as_text_and_takes_seeds_as_a_keyword():
    cases = yarn_fair.sweep({"hadoop": ["2.10", "3.3"]}, trace=pd.DataFrame({"count": [1]}), seeds=2).cases
    assert list(cases.query("queue == 'root'").hadoop) == ["2.10", "2.10", "3.3", "3.3"]


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a shell")
def test_the_command_ends_with_its_input_closed():
    subprocess.run(["sh", "-c", '"$0" -m yarn_fair drive <&-', sys.executable], timeout=60, check=True)


def test_an_error_has_its_file_line_and_remedy(tmp_path):
    trace = tmp_path / "day.csv"
    trace.write_text("job,count\na,1\nb,many\n")
    for keywords, file, line, remedy in [
        ({"trace": trace}, str(trace), 3, "whole number"),
        ({"trace": pd.DataFrame({"job": ["a"], "count": [-1]})}, "<DataFrame 1>", 2, "whole number"),
        ({"demo": True, "node": 3}, "node", None, "write nodes"),
        ({"demo": "yes"}, "demo", None, "true or false"),
        ({"demo": True, "seed": [1, 2]}, "seed", None, "give one"),
        ({"demo": True, "launch_time": 5}, "launch-time", None, "--help"),
        ({"demo": True, "out": trace}, str(trace), None, "another place"),
        ({"demo": True, "fail_node": "nowhere@1m"}, "--fail-node", None, '"node1"'),
        ({"trace": {"job": ["a"]}}, "trace", None, "DataFrame"),
        ({"trace": io.StringIO("job\na")}, "trace", None, "DataFrame"),
        ({"demo": True, "allocations": yarn_fair.Config()}, "allocations", None, "path"),
        ({"nodes": 3}, None, None, "--trace"),
    ]:
        with pytest.raises(InputError) as raised:
            yarn_fair.simulate(**keywords)
        assert (raised.value.file, raised.value.line) == (file, line)
        assert remedy in raised.value.remedy


def test_an_error_of_one_case_has_them_too(tmp_path):
    with pytest.raises(InputError, match="^case 1 ") as raised:
        yarn_fair.sweep({"seeds": 2}, demo=True, merge=[], out=tmp_path)
    assert raised.value.cause == "there is no result for these inputs" and "shard" in raised.value.remedy


def test_a_warning_has_its_code_file_and_line(tmp_path):
    file = tmp_path / "pools.xml"
    file.write_text("<allocations>\n<userMaxJobsDefault>5</userMaxJobsDefault></allocations>")
    (finding,) = yarn_fair.check(file).summary["findings"]
    with pytest.warns(InputWarning) as caught:
        yarn_fair.simulate(trace=pd.DataFrame({"count": [1]}), allocations=file)
    warning = caught[0].message
    assert (warning.code, warning.file, warning.line) == (finding["code"], str(file), 2)
    assert (warning.cause, warning.remedy) == (finding["message"], finding["remedy"])


def test_a_warning_points_at_the_caller():
    with pytest.warns(InputWarning, match="no job has a deadline") as caught:
        result = yarn_fair.simulate(trace=pd.DataFrame({"job": ["a"], "count": [1]}), policy="edf")
    assert caught[0].filename == __file__
    assert len(result.warnings) == 1
    assert any("names no nodes" in note for note in result.notes)


def test_check_answers_no_without_raising(tmp_path):
    file = tmp_path / "-odd.xml"
    file.write_text("<allocations><queue name='a'>\n<weight>heavy</weight></queue></allocations>")
    result = yarn_fair.check(file, nodes=3)
    assert not result.passed
    assert result.summary == program.as_json("check", file, "--nodes", 3, code=1)
    assert list(result.findings.line) == [2]
    assert "root.ingest" in list(yarn_fair.check(CHANGED).queues.queue)


def test_explain_lists_the_reasons():
    for keywords, flags in [({}, []), ({"app": "reports-54"}, ["--app", "reports-54"])]:
        result = yarn_fair.explain(demo=True, budget=0, **keywords)
        assert result.summary == program.as_json("explain", "--demo", "--budget", 0, *flags)
        assert "queue_max_apps" in list(result.reasons.query("app == 'reports-54'").code)
        assert "reports-54" in result.report


@pytest.mark.filterwarnings("ignore::yarn_fair.InputWarning")
def test_compare_lists_the_changes():
    result = yarn_fair.compare(CHANGED, seeds=2, **LIVE)
    assert result.summary == program.as_json("compare", CHANGED, "--seeds", 2, *LIVE_FLAGS)
    row = result.changes.query("queue == 'root' and figure == 'turnaround_time_mean_ms'").iloc[0]
    assert row.after - row.before == pytest.approx(row.change) != 0


def test_tune_writes_the_folder_of_the_command(tmp_path):
    goal, folder = "job:workers turnaround.max <= 70m", FIXTURES / "advice/default-maximum"
    with pytest.warns(yarn_fair.InputWarning, match="default_binds_root"):
        result = yarn_fair.tune(goal, conf_dir=folder, trace=folder / "jobs.csv", nodes=3, out=tmp_path / "ours")
    flags = ["--conf-dir", folder, "--trace", folder / "jobs.csv", "--nodes", 3, "--out", tmp_path / "its"]
    assert result.summary == program.as_json("tune", "--goal", goal, *flags)
    assert list(result.edits.setting) == ["queueMaxResourcesDefault"] and list(result.goals.met) == [True]
    ours, its = ({file.name: file.read_bytes() for file in (tmp_path / name).iterdir()} for name in ("ours", "its"))
    assert ours == its != {}


def test_a_grid_as_a_mapping_is_its_sweep_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"job": ["a", "b"], "queue": ["é", "b"], "count": [40, 30]})
    frame.to_csv("day.csv", index=False)
    (tmp_path / "grid.toml").write_text(
        'version = 1\nbase.trace = "day.csv"\n[grid]\nnodes = [1, 2]\nnode-size = ["8192 mb, 8 vcores"]\nseeds = 2\n'
        'queues."é".weight = [1, 2.5]\nsite."yarn.scheduler.fair.assignmultiple" = [false, true]',
        encoding="utf-8",
    )
    grid = {
        "nodes": range(1, 3),
        "node_size": ["8192 mb, 8 vcores"],
        "seeds": 2,
        "queues": {"é": {"weight": [1, 2.5]}},
        "site": {"yarn.scheduler.fair.assignmultiple": [False, True]},
    }
    result = yarn_fair.sweep(grid, trace=frame)
    assert sorted(file.name for file in tmp_path.iterdir()) == ["day.csv", "grid.toml"]
    assert result.csv == program.run("sweep", "grid.toml") == yarn_fair.sweep("grid.toml").csv
    assert result.cases.case.max() == 16
    for shard in ("1/2", "2/2"):
        assert yarn_fair.sweep(grid, trace=frame, shard=shard, out="parts").cases.empty
    assert yarn_fair.sweep(grid, trace=frame, merge=[], out="parts").csv == result.csv


def test_other_threads_run_meanwhile_and_the_bar_is_drawn(capsys):
    ticks, is_over = [], threading.Event()

    def tick():
        while not is_over.wait(0.001):
            ticks.append(None)

    threading.Thread(target=tick, daemon=True).start()
    count, said = 50_000, ""
    # However fast the build is, some size takes long enough.
    while "job" not in said and count < 10**8:
        ticks.clear()
        yarn_fair.simulate(trace=pd.DataFrame({"count": [count], "duration_s": [1]}), progress=True)
        count, said = count * 4, capsys.readouterr().err
    is_over.set()
    assert "job" in said and len(ticks) > 2


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
@pytest.mark.parametrize(
    "call",
    [
        "simulate(trace=trace, out=out, progress=True)",
        "explain(trace=trace, at='100d', budget=0, out=out, progress=True)",
        "sweep({'seeds': 50}, trace=trace, out=out, progress=True)",
        "sweep({'seeds': 50}, trace=trace, out=out, progress=True, executor=ThreadPoolExecutor(2))",
        "tune('root wait.max <= 1s', trace=trace, out=out, progress=True)",
    ],
)
def test_ctrl_c_stops_the_work_and_writes_nothing(call, tmp_path):
    script = f"""
import sys, time, pandas as pd, yarn_fair
from concurrent.futures import ThreadPoolExecutor
trace, out = {ENDLESS}, sys.argv[1]
try:
    yarn_fair.{call}
except KeyboardInterrupt:
    for _ in range(100):
        spent = time.process_time()
        time.sleep(0.1)
        if time.process_time() - spent < 0.005:
            sys.exit(7)
"""
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], stderr=subprocess.PIPE) as child:
        try:
            assert child.stderr.read(1), "the bar shows that the work has begun"
            child.send_signal(signal.SIGINT)
            assert child.wait(timeout=30) == 7
        finally:
            child.kill()
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == []
