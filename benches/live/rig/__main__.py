"""The command line."""

import argparse
import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree.ElementTree import ParseError

from . import HERE, RigError, causes, java, record, saved, turnaround, workload

# Each run, with the folder of runs/ that configures it.
RUNS = {
    "base": "base",
    "base-again": "base",
    "changed": "changed",
    "preempt": "preempt",
}
TABLES = {"turnaround": turnaround.print_errors, "causes": causes.print_errors}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benches/live/run",
        description="Runs a workload on a live YARN, and prints yarn-fair's errors.",
    )
    add = parser.add_argument
    add("--workload", type=Path, metavar="FILE", default=HERE / "workload.txt")
    add("--conf", type=Path, metavar="DIR", help="make one run, with these settings")
    add("--out", type=Path, metavar="DIR", help="a new folder for the runs")
    add("--report", type=Path, metavar="DIR", help="only print errors, of these runs")
    add("--only", choices=TABLES, help="print one kind of error")
    add(
        "--program", type=Path, metavar="FILE", help="a yarn-fair that is built already"
    )
    arguments = parser.parse_args()
    if arguments.report and (arguments.conf or arguments.out):
        parser.error("--report starts no cluster, so it takes no --conf or --out")
    return arguments


def build_program() -> Path:
    build = ["cargo", "build", "--quiet", "--bin", "yarn-fair", "--message-format=json"]
    built = subprocess.run(build, cwd=HERE, check=True, stdout=subprocess.PIPE)
    messages = map(json.loads, built.stdout.splitlines())
    return next(Path(m["executable"]) for m in messages if m.get("executable"))


def make_runs(jobs: Path, conf: Path | None, out: Path) -> None:
    confs = {out / name: HERE / "runs" / given for name, given in RUNS.items()}
    if conf:
        confs = {out: conf}
    workload.users(jobs)
    for run, given in confs.items():
        if run.exists():
            raise RigError(f"{run} exists already; give another --out")
        if not (given / "fair-scheduler.xml").is_file():
            raise RigError(f"{given} has no fair-scheduler.xml")
    record.prepare()
    for run, given in confs.items():
        print(f"Running {run}", file=sys.stderr)
        record.record(given, jobs, run, f"-XX:SharedArchiveFile={java.ARCHIVE}")


def main() -> None:
    arguments = parse_arguments()
    program = (arguments.program or build_program()).resolve(strict=True)
    folder = arguments.report
    if not folder:
        folder = arguments.out or java.TARGET / time.strftime("runs-%Y%m%d-%H%M%S")
        make_runs(arguments.workload, arguments.conf, folder)
    for name, print_errors in TABLES.items():
        if arguments.only in (None, name):
            print_errors(program, saved.runs_in(folder))


for stop in (signal.SIGTERM, signal.SIGHUP):
    signal.signal(stop, signal.default_int_handler)
try:
    main()
except KeyboardInterrupt:
    sys.exit(130)
except (RigError, OSError, ParseError, subprocess.CalledProcessError) as error:
    sys.exit(f"error: {error}")
