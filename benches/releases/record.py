#!/usr/bin/env python3
"""Asks the published jars of each release about the cases, and writes fixtures/releases/answers.json."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
FIXTURES = HERE.parent.parent / "fixtures" / "releases"
TARGET = HERE / "target"
# The last of each line, and those on each side of a change within a line.
RELEASES = """2.6.5 2.7.7 2.8.5 2.9.2 2.10.2 3.0.3 3.1.1 3.1.4 3.2.1 3.2.2 3.2.3 3.2.4
    3.3.0 3.3.1 3.3.4 3.3.5 3.3.6 3.4.2 3.5.0"""


def class_path(release: str) -> str:
    listing = TARGET / f"{release}.jars"
    if not listing.exists():
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
        flags = [f"-Dhadoop.version={release}", f"-Dmdep.outputFile={listing}"]
        if [int(number) for number in release.split(".")] >= [3, 3]:
            flags.append("-Ptimeline")
        subprocess.run(
            ["mvn", "--quiet", "--batch-mode", goal, *flags], cwd=HERE, check=True
        )
    return f"{TARGET}{os.pathsep}{listing.read_text()}"


def ask(release: str, samples: dict[str, Any]) -> dict[str, list[Any]]:
    """For each case, the answer to each of its steps."""
    commands: list[tuple[str | None, list[str]]] = []
    for name, case in samples["cases"].items():
        commands.append((None, ["reset"]))
        commands += [
            (None, ["set", *pair])
            for pair in (samples["site"] | case.get("site", {})).items()
        ]
        commands += [(name, step) for step in case["steps"]]
    java = [
        "java",
        "-XX:TieredStopAtLevel=1",
        "-cp",
        class_path(release),
        "Probe",
        str(TARGET / "fair-scheduler.xml"),
    ]
    script = "".join("\t".join(words) + "\n" for _, words in commands)
    with (TARGET / f"{release}.log").open("w") as log:
        lines = subprocess.run(
            java,
            input=script,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            check=True,
        ).stdout
    answers: dict[str, list[Any]] = {}
    for (case_name, _), line in zip(commands, lines.splitlines(), strict=True):
        if case_name is not None:
            answers.setdefault(case_name, []).append(json.loads(line))
    return answers


def main() -> None:
    TARGET.mkdir(exist_ok=True)
    subprocess.run(
        ["javac", "-Xlint:all", "-Werror", "-d", TARGET, HERE / "Probe.java"],
        check=True,
    )
    samples = json.loads((FIXTURES / "cases.json").read_text())
    # Releases that answer a case alike share a line.
    alike: dict[str, dict[str, list[str]]] = {name: {} for name in samples["cases"]}
    for release in RELEASES.split():
        for name, answers in ask(release, samples).items():
            alike[name].setdefault(json.dumps(answers), []).append(release)
    lines = [
        f'{{"case": "{name}", "releases": "{" ".join(releases)}", "answers": {answers}}}'
        for name, groups in alike.items()
        for answers, releases in groups.items()
    ]
    (FIXTURES / "answers.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
