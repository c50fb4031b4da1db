"""One run, as seen inside its namespaces: the daemons, the submitter and the poller.

Nothing here stops a process. The kernel ends them all with the PID namespace.
"""

import itertools
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

from . import RigError, replies, workload

NODE_IDS = (4101, 4102, 4103)
START_SECONDS = 180
RUN_SECONDS = 3600
SERVER = "org.apache.hadoop.yarn.server"


def start(scratch: Path, log: str, *arguments: str) -> subprocess.Popen[bytes]:
    java = Path(shutil.which("java") or "java").resolve()
    homes = {"JAVA_HOME": str(java.parent.parent), "HADOOP_CONF_DIR": f"{scratch}/conf"}
    folders = [f"-Duser.home={scratch}", f"-Djava.io.tmpdir={scratch}"]
    # SleepJob's jar has a log4j.properties too, and is earlier on the class path.
    layout = f"-Dlog4j.configuration=file:{scratch}/conf/log4j.properties"
    flags = [f"@{scratch}/jvm.args", "-Xmx400m", layout, *folders]
    with open(scratch / log, "wb") as output:
        return subprocess.Popen(
            [str(java), *flags, *arguments],
            cwd=scratch,
            env=os.environ | homes,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )


def check(processes: list[subprocess.Popen[bytes]], deadline: float) -> None:
    if any(process.poll() for process in processes):
        raise RigError("a daemon or the submitter failed")
    if time.monotonic() > deadline:
        raise RigError("the cluster took too long")


def active_nodes() -> int:
    try:
        return int(replies.metrics()["activeNodes"])
    except OSError:
        return 0


def start_daemons(scratch: Path) -> list[subprocess.Popen[bytes]]:
    daemons = [start(scratch, "rm.log", f"{SERVER}.resourcemanager.ResourceManager")]
    for node in NODE_IDS:
        main_class = f"{SERVER}.nodemanager.NodeManager"
        daemons.append(start(scratch, f"nm{node}.log", f"-Dnm.id={node}", main_class))
    deadline = time.monotonic() + START_SECONDS
    while active_nodes() < len(NODE_IDS):
        check(daemons, deadline)
        time.sleep(1)
    return daemons


def is_done(jobs: int) -> bool:
    metrics = replies.metrics()
    ended = sum(metrics[f"apps{how}"] for how in ("Completed", "Failed", "Killed"))
    return bool(ended >= jobs and metrics["allocatedMB"] == 0)


def run(scratch: Path, out: Path) -> None:
    jobs = out / "workload.txt"
    count = len(workload.users(jobs))
    processes = start_daemons(scratch)
    # The first of each reply is slow, and should not delay the first job.
    replies.poll(out, 0)
    processes.append(start(scratch, "submit.log", "yarnfair.live.Submitter", str(jobs)))
    began = time.monotonic()
    for number in itertools.count(1):
        time.sleep(max(0, began + number * replies.POLL_SECONDS - time.monotonic()))
        check(processes, began + RUN_SECONDS)
        replies.poll(out, number)
        if is_done(count):
            break
    replies.save_final(out)


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]), Path(sys.argv[2]))
    except RigError as error:
        sys.exit(f"error: {error}")
