"""One run, as seen from outside: its configuration, its namespaces and what it leaves."""

import gzip
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from . import HERE, RigError, java, workload

# MapReduce binds 0.0.0.0 whatever is configured, hence a network with only loopback.
# The PID namespace ends every daemon and container when its first process ends.
UNSHARE = [
    "unshare",
    "--map-root-user",
    "--net",
    "--pid",
    "--mount-proc",
    "--kill-child",
]
# The shell stays as that first process, since it reaps orphans.
FIRST_PROCESS = ["sh", "-c", 'ip link set lo up && "$@"; exit $?', "sh"]


def write_conf(given: Path, conf: Path, scratch: Path, users: list[str]) -> None:
    """The rig's settings, with the given site files' added, and the allocation file."""
    shutil.copytree(HERE / "conf", conf)
    shutil.copy(given / "fair-scheduler.xml", conf)
    groups = ";".join(f"{user}=staff" for user in sorted({"root", *users}))
    for path in conf.glob("*-site.xml"):
        text = path.read_text().replace("@SCRATCH@", str(scratch))
        site = ElementTree.fromstring(text.replace("@GROUPS@", groups))
        if (given / path.name).exists():
            added = ElementTree.parse(given / path.name).findall("property")
            names = {setting.findtext("name") for setting in added}
            site[:] = [s for s in site if s.findtext("name") not in names] + added
        path.write_bytes(ElementTree.tostring(site) + b"\n")


def record(given: Path, jobs: Path, out: Path, java_flag: str) -> None:
    """Runs a workload under the configuration in `given`, and saves it all in `out`."""
    users = workload.users(jobs)
    out.mkdir(parents=True)
    shutil.copy(jobs, out / "workload.txt")
    with tempfile.TemporaryDirectory(
        prefix="yarn-", ignore_cleanup_errors=True
    ) as name:
        scratch = Path(name)
        write_conf(given, out / "conf", scratch, users)
        shutil.copytree(out / "conf", scratch / "conf")
        java.write_arguments(scratch / "jvm.args", scratch / "conf", java_flag)
        inside = [sys.executable, "-m", "rig.cluster", name, str(out.resolve())]
        # In a session of its own, Ctrl-C reaches only us, and `run` then kills it.
        ended = subprocess.run(
            [*UNSHARE, *FIRST_PROCESS, *inside], check=False, start_new_session=True
        )
        for log in scratch.glob("*.log"):
            if log.name == "rm.log" or ended.returncode:
                (out / f"{log.name}.gz").write_bytes(gzip.compress(log.read_bytes()))
    if ended.returncode:
        raise RigError(f"the run failed; its logs are in {out}")


def prepare() -> None:
    """Builds the submitter and, from a short run, the class data archive."""
    java.build()
    if java.archive_is_current():
        return
    print("Making the class data archive", file=sys.stderr)
    training = java.TARGET / "training"
    shutil.rmtree(training, ignore_errors=True)
    lists = training / "lists"
    lists.mkdir(parents=True)
    flag = f"-XX:DumpLoadedClassList={lists}/%p"
    record(HERE / "runs" / "base", HERE / "training.txt", training / "run", flag)
    java.dump_archive(lists)
