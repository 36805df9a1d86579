import contextlib
import io
import os
import subprocess
import sys
import threading
import time
import zipfile

import pytest
from helpers import command, tree

import handful
from handful.studio.storage import Saver


def sizes(state):
    return {entry["name"]: len(entry["examples"]) for entry in state["classes"]}


def settled(client, path, busy):
    while (state := client.get(path).json())[busy]:
        time.sleep(0.02)
    return state


@contextlib.contextmanager
def killed_afterwards(folder, connect):
    line, environment = (
        command("studio", "--no-browser"),
        os.environ | {"HANDFUL_STUDIO": str(folder)},
    )
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            with connect(process.stdout.readline().strip()) as client:
                yield client
        finally:
            process.kill()


def test_work_survives_a_kill_with_one_class_an_empty_one_and_a_removal(
    connect, examples, tmp_path
):
    with killed_afterwards(tmp_path, connect) as client:
        project = client.start("sound")
        for label, name in (("Class 2", "kick"), ("gone", "hat")):
            client.drop(f"{project}/uploads/files", tree(examples / name), label=label)
        client.ask(f"{project}/classes/remove", label="gone")
        client.ask(f"{project}/groove", taps=[[0, 100], [1, 80]], bpm=90)
        settled(client, f"{project}/teach", "saving")
    with killed_afterwards(tmp_path, connect) as client:
        assert sizes(client.get(f"{project}/teach").json()) == {"Class 1": 0, "Class 2": 5}
        assert client.get(f"{project}/groove").json()["pattern"]["bpm"] == 90
        assert sizes(client.ask(f"{project}/undo")) == {"Class 1": 0, "Class 2": 5, "gone": 5}
        settled(client, f"{project}/teach", "saving")
    (saved,) = tmp_path.glob("projects/*/*.handful")
    assert handful.load(saved).classes == ["Class 2", "gone"]


def test_without_the_extra_the_command_says_what_to_install():
    code = "import sys; sys.modules.update(uvicorn=None); from handful.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", code, "studio"], capture_output=True, text=True)
    assert (result.returncode, "'studio' extra" in result.stderr) == (2, True)


def test_class_folders_and_their_zip_teach_alike(client, examples):
    files = {f"pack/{name}": data for name, data in tree(examples).items()}
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    for dropped in (files, {"pack.zip": buffer.getvalue()}):
        state = client.drop(f"{client.start('sound')}/uploads/classes", dropped)
        assert sizes(state) == dict.fromkeys(["bass", "bell", "hat", "kick", "snare"], 5)
        assert state["classes"][0]["examples"][0]["name"].endswith("bass-1.wav")


def test_bad_input_is_explained_and_changes_nothing(client, examples):
    project = client.start("sound")
    good = {"a.wav": (examples / "kick/kick-1.wav").read_bytes(), "b.wav": b""}
    state = client.drop(f"{project}/uploads/files", good, label="Class 1")
    assert (state["added"], state["skipped"]) == (1, {"b.wav": "the file is empty"})
    refusals = {
        "no sounds among": client.drop(f"{project}/uploads/files", {"a.txt": b"a"}, 400, label="x"),
        "b.wav: the file is empty": client.drop(
            f"{project}/uploads/files", {"b.wav": b""}, 400, label="x"
        ),
        "one folder per class": client.drop(f"{project}/uploads/classes", good, 400),
        "first teach two classes": client.drop(f"{project}/uploads/files", good, 400),
        "already a class": client.ask(
            f"{project}/classes/rename", 400, label="Class 1", name="Class 2"
        ),
        "needs a name": client.ask(f"{project}/classes/rename", 400, label="Class 1", name=" "),
        "has been removed": client.ask(f"{project}/examples/remove", 400, ids=[99]),
        "no such folder": client.ask(f"{project}/library", 400, path=str(examples / "absent")),
        "is not a path": client.ask(f"{project}/library", 400, path="a\0b"),
        "bpm": client.ask(f"{project}/groove", 422, bpm=0),
        "temperature must be": client.ask(f"{project}/groove", 400, taps=[[0, 9]], temperature=9),
        "first open a recording": client.ask(f"{project}/find/search", 400),
        "notes.txt": client.drop(f"{project}/uploads/recording", {}, 400, name="notes.txt"),
        "beat.mid": client.drop(f"{project}/uploads/like", {}, 400, name="beat.mid"),
        "kit.handful is damaged": client.drop(
            "/classifiers/uploads/file", {}, 400, name="kit.handful"
        ),
        "list of files": client.post(f"{project}/uploads/files", content=b"RIFF").json(),
    }
    assert {why: said for why, said in refusals.items() if why not in said["error"]} == {}
    assert sizes(client.get(f"{project}/teach").json()) == {"Class 1": 1, "Class 2": 0}
    assert len(client.get("/projects").json()["projects"]) == 1


def test_a_damaged_classifier_is_reported_and_left_alone(client, server):
    (folder := server.folder / "projects" / "0123abcd").mkdir()
    (folder / "project.json").write_text("{}")
    (folder / "kit.handful").write_bytes(b"damaged")
    assert "is damaged" in client.ask("/projects/0123abcd/classes/add", 400)["error"]
    assert (folder / "kit.handful").read_bytes() == b"damaged"
    assert client.ask("/projects/0123abcd/delete")["projects"] == []


def test_the_csv_has_the_commands_answers_with_names_as_text(client, kit_file, samples):
    made = client.post("/classifiers/uploads/file?name=kit.handful", content=kit_file.read_bytes())
    project = f"/projects/{made.json()['id']}"
    client.ask(f"{project}/classes/rename", label="kick", name="=kick")
    client.ask(f"{project}/library", path=str(samples))
    edition = settled(client, f"{project}/library", "reading")["edition"]
    rows = [
        line.split(",")
        for line in client.get(f"{project}/library/{edition}/labels.csv").iter_lines()
    ]
    assert rows[0][:4] == ["source", "label", "confidence", "scores.bass"]
    labels = [
        (p.label or "").replace("kick", "'=kick") for p in handful.load(kit_file).classify(samples)
    ]
    assert [row[1] for row in rows[1:]] == labels


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_whose_name_is_not_unicode_can_be_answered(client, samples, tmp_path):
    (library := tmp_path / "library").mkdir()
    (library / os.fsdecode(b"caf\xe9.wav")).write_bytes((samples / "wind.wav").read_bytes())
    project = client.start("demo")
    edition = client.ask(f"{project}/library", path=str(library))["edition"]
    state = client.ask(f"{project}/library/{edition}/answer", number=0, label="wind")
    assert sizes(state)["wind"] == 1
    assert settled(client, f"{project}/teach", "saving")["unsaved"] is None
    assert settled(client, f"{project}/library", "reading")["taught"] == [0]


def test_the_queue_moves_on_from_a_copy_of_an_example(client, examples):
    project = client.start("demo")
    client.ask(f"{project}/library", path=str(examples / "kick"))
    before = settled(client, f"{project}/library", "reading")
    number = before["queue"][0]
    state = client.ask(f"{project}/library/{before['edition']}/answer", number=number, label="kick")
    assert sizes(state)["kick"] == 5
    assert number not in client.get(f"{project}/library").json()["queue"]


def test_a_slow_save_goes_on_behind_and_a_failed_one_is_told():
    saver, started, release, written = Saver(), threading.Event(), threading.Event(), []
    saver.save(lambda: started.set() or release.wait())
    started.wait()
    saver.save(lambda: written.append("overtaken"))
    saver.save(lambda: written.append("latest") or 1 / 0)
    assert saver.status() == {"saving": True, "unsaved": None}
    release.set()
    saver.close()
    assert (written, saver.status()["unsaved"]) == (["latest"], "division by zero")
