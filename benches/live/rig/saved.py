"""Reads what a run left in its folder."""

import gzip
import json
import subprocess
from pathlib import Path
from typing import Any

from . import RigError


def runs_in(folder: Path) -> list[Path]:
    """The folder itself if it is a run, else the finished runs in it."""
    places = [folder, *sorted(folder.iterdir())]
    runs = [run for run in places if (run / "final").is_dir()]
    if not runs:
        raise RigError(f"{folder} holds no finished run")
    return runs


def path_of(folder: Path, name: str) -> Path:
    zipped = folder / f"{name}.json.gz"
    return zipped if zipped.exists() else folder / f"{name}.json"


def reply(folder: Path, name: str) -> Any:
    path = path_of(folder, name)
    data = path.read_bytes()
    return json.loads(gzip.decompress(data) if path.suffix == ".gz" else data)


def apps(folder: Path) -> list[Any]:
    return list((reply(folder, "apps")["apps"] or {}).get("app", []))


def output_of(*command: str | Path) -> str:
    """Runs yarn-fair, whose notes are shown only if it fails."""
    ended = subprocess.run(command, check=False, capture_output=True, text=True)
    if ended.returncode:
        words = " ".join(map(str, command))
        raise RigError(f"`{words}` failed:\n{ended.stdout}{ended.stderr}")
    return ended.stdout


def print_table(rows: list[list[str]], text_columns: int) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(width) if index < text_columns else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print("  ".join(cells).rstrip())
