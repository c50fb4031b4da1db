"""The command line that the package installs, to set beside the functions."""

import json
import subprocess
import sys
from pathlib import Path

TOP = Path(__file__).parents[2]
FIXTURES = TOP / "fixtures"


def run(*words, code=0):
    done = subprocess.run([sys.executable, "-m", "yarn_fair", *map(str, words)], capture_output=True, check=False)
    assert done.returncode == code, done.stderr.decode()
    return done.stdout.decode()


def as_json(*words, code=0):
    return json.loads(run(*words, "--json", code=code))
