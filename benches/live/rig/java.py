"""The jars, the flags of every JVM, and the class data archive."""

import subprocess
from pathlib import Path

from . import HERE

TARGET = HERE / "target"
ARCHIVE = TARGET / "classes.jsa"

# Dozens of short-lived JVMs share a few cores, so each must be cheap to start.
FLAGS = [
    "-XX:TieredStopAtLevel=1",
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Djava.net.preferIPv4Stack=true",
    "-Duser.timezone=UTC",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
]


def build() -> None:
    """Fetches Hadoop's jars and compiles the submitter."""
    maven = ["mvn", "--quiet", "--batch-mode", "--file", str(HERE / "pom.xml")]
    subprocess.run([*maven, "compile"], check=True, stdin=subprocess.DEVNULL)


def jars() -> str:
    return (TARGET / "dependencies").read_text().strip()


def archive_is_current() -> bool:
    pom = HERE / "pom.xml"
    return ARCHIVE.exists() and ARCHIVE.stat().st_mtime > pom.stat().st_mtime


def dump_archive(lists: Path) -> None:
    """Makes the archive of the classes that the JVMs listed in a folder."""
    # A JVM that was killed leaves its last line cut short.
    names = dict.fromkeys(
        line
        for path in sorted(lists.iterdir())
        for line in path.read_text().splitlines()[:-1]
    )
    merged = TARGET / "classes.list"
    merged.write_text("\n".join(names) + "\n")
    dump = ["-Xshare:dump", f"-XX:SharedClassListFile={merged}"]
    subprocess.run(
        ["java", *dump, f"-XX:SharedArchiveFile={ARCHIVE}", "-cp", jars()],
        check=True,
        stdout=subprocess.DEVNULL,
    )


def write_arguments(path: Path, conf: Path, extra_flag: str) -> None:
    """Writes the argument file that daemons and containers share."""
    # The archive is used only if the class path begins as it did at the dump.
    class_path = f"{jars()}:{TARGET / 'classes'}:{conf}"
    words = [*FLAGS, extra_flag, "-cp", class_path]
    path.write_text("".join(f'"{word}"\n' for word in words))
