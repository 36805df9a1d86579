"""Every command that writes, stopped part-way or starved."""

import os
import shutil
import signal
import subprocess
import sys

import pytest
from helpers import command, run, tree

import handful
from handful.media.demo_take import write_demo_take

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it uses signals and resource limits")

WRITERS = {
    "teach": ("kit.handful", "teach {examples} -o kit.handful"),
    "add": ("kit.handful", "add kit.handful --class odd {samples}/wind.wav"),
    "classify": ("old.html", "classify kit.handful {samples} --report old.html"),
    "embed": ("old.npz", "embed {samples} -o old.npz"),
    "evaluate": ("old.jsonl", "evaluate {examples} --shot 2 --export old.jsonl"),
    "find": ("old.csv", "find kit.handful {take} -o old.csv"),
    "groove": ("old.wav", "groove x.x.X.x. -o new.mid --audio old.wav"),
}
# The signal comes when a file is written but has not yet taken its place.
# A shell starts its background jobs deaf to Ctrl-C, so the handler is put back.
AT_THE_WORST_MOMENT = (
    "import os, signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
    "os.fsync = lambda _: os.kill(os.getpid(), {})"
)
FAULTS = {
    "killed": (AT_THE_WORST_MOMENT.format(9), -9),
    "interrupted": (AT_THE_WORST_MOMENT.format(int(signal.SIGINT)), 130),
    "disk full": ("import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (900, 900))", 2),
}


@pytest.fixture(scope="module")
def places(examples, samples, tmp_path_factory):
    write_demo_take(samples, take := tmp_path_factory.mktemp("take") / "take.wav")
    return {"examples": examples, "samples": samples, "take": take}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("writer", WRITERS)
def test_what_was_there_stays_whole(writer, fault, places, kit_file, tmp_path):
    (old, line), (preparation, status) = WRITERS[writer], FAULTS[fault]
    (tmp_path / old).write_text("earlier work")
    shutil.copy(kit_file, tmp_path / "kit.handful")
    before = tree(tmp_path)
    code = f"{preparation}; from handful.cli import main; main()"
    arguments = [word.format(**places) for word in line.split()]
    result = subprocess.run(
        [sys.executable, "-B", "-c", code, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert (result.returncode, "Traceback" in result.stderr) == (status, False), result.stderr
    assert tree(tmp_path) == before
    assert fault == "killed" or not list(tmp_path.glob("*.part"))


def test_additions_at_the_same_time_are_all_kept(kit_file, samples, tmp_path):
    kit = shutil.copy(kit_file, tmp_path)
    lines = [command("add", kit, "--class", name, samples / "wind.wav") for name in "abc"]
    assert [process.wait() for process in [subprocess.Popen(line) for line in lines]] == [0] * 3
    assert {*"abc"} < {*handful.load(kit).classes}


def test_a_cache_that_cannot_be_written_costs_only_a_warning(kit_file, samples, monkeypatch):
    usual = run("classify", kit_file, samples).stdout
    monkeypatch.setenv("HANDFUL_CACHE", str(kit_file / "inside a file"))
    result = run("classify", kit_file, samples)
    assert result.stdout == usual
    assert "without the cache" in result.stderr


@pytest.mark.parametrize(
    "line", ["find {kit} {take}", "evaluate {examples} --shot 2", "show {kit}"]
)
def test_a_closed_pipe_ends_quietly(line, places, kit_file):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [word.format(kit=kit_file, **places) for word in line.split()]
    result = subprocess.run(command(*arguments), stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert "Error" not in result.stderr and "Traceback" not in result.stderr
