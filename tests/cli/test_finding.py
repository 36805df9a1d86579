import csv
import json
import shutil

import pytest
import symusic
from beats import BAR, RATE, played
from helpers import encoded, run, without_extras, write

TAKE, TRUTH = played(BAR * 4)


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finding")
    write(folder / "take.wav", encoded(TAKE, RATE))
    write(folder / "marks.txt", "".join(f"{a}\t{b}\t{c}\n" for a, b, c in TRUTH[:23]).encode())
    run("teach", "take.wav", "--labels", "marks.txt", cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def folder(taught, tmp_path, monkeypatch):
    shutil.copytree(taught, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_a_take_becomes_midi_clips_and_a_page_without_pytorch(folder):
    outputs = ("-o", "a.mid", "--note", "hat=44", "--clips", "clips", "--report", "a.html")
    result = without_extras("find", "kit.handful", "take.wav", "--format", "jsonl", *outputs)
    records = [json.loads(line) for line in result.stdout.splitlines()]
    assert (result.returncode, len(records)) == (0, len(TRUTH))
    assert {"start", "end", "label", "confidence"} < records[0].keys()
    assert {note.pitch for note in symusic.Score("a.mid").tracks[0].notes} == {36, 38, 44}
    assert len(list(folder.glob("clips/*/*.wav"))) == len(TRUTH)
    assert f"{len(TRUTH)} events found" in (folder / "a.html").read_text("utf-8")


def test_one_bad_recording_among_many_is_named(folder):
    shutil.copy("take.wav", "again.wav")
    write(folder / "bad.wav", b"")
    result = run("find", "kit.handful", ".", "--format", "csv", "-o", "out/{name}.txt", status=1)
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert len(rows) == 2 * len(TRUTH)
    assert "bad.wav: the file is empty" in result.stderr
    assert sorted(path.name for path in folder.glob("out/*")) == ["again.txt", "take.txt"]
    labels = run("find", "kit.handful", "take.wav", "--format", "labels").stdout
    assert labels == (folder / "out" / "take.txt").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "marks.txt"], "holds the marks"),
        (["-o", "take.wav"], "should end in"),
        (["take.wav", "-o", "a.mid"], "{name}.mid"),
        (["-o", "a.mid", "--note", "cowbell=56"], "The classes are"),
    ],
)
def test_a_slip_is_refused_before_the_search(arguments, message):
    result = run("find", "kit.handful", "take.wav", *arguments, status=2)
    assert message in result.stderr
    assert result.stdout == ""
