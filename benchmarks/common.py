"""What the benchmarks share."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SOUND_SETS = ("instruments", "drums", "everyday", "digits", "mridangam")

_STARTER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
unit = 2**20 if sys.platform == "darwin" else 2**10
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / unit
print("\\0", time.perf_counter() - started, peak)
"""
_CLASSIFY = """
import sys, time, handful
kit = handful.load(sys.argv[1])
started = time.perf_counter()
print(len(kit.classify(sys.argv[2])) / (time.perf_counter() - started))
"""


def parser(description):
    result = argparse.ArgumentParser(description=description)
    default = Path(__file__).parents[2] / "shared" / "data"
    result.add_argument("--data", type=Path, default=default, help="the folder of data sets")
    return result


def scratch():
    return tempfile.TemporaryDirectory(prefix="handful-benchmark-")


def timed(*arguments, cache=None):
    """Runs Python with these arguments. Returns its seconds, peak megabytes and output."""
    environment = os.environ | ({"HANDFUL_CACHE": str(cache)} if cache else {})
    # A process counts its parent's peak memory as its own, so a small one starts it.
    line = [sys.executable, "-c", _STARTER, *map(str, arguments)]
    done = subprocess.run(line, stdout=subprocess.PIPE, text=True, env=environment, check=True)
    output, _, figures = done.stdout.rpartition("\0")
    return *map(float, figures.split()), output


def api_rate(kit, inputs, cache):
    """Inputs classified per second, with the classifier loaded."""
    return float(timed("-c", _CLASSIFY, kit, inputs, cache=cache)[2])


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
