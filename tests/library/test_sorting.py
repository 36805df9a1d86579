import errno
import shutil
from pathlib import Path

import pytest
from helpers import tree, write

import handful
from handful import HandfulError
from handful.library import placing
from handful.library.journal import JOURNAL_NAME, exclusive
from handful.library.names import folder_names

ACTIONS = ["copy", "link", "move"]
SORTED = {
    "kick/hit.wav",
    "kick/hit (2).wav",
    "kick/hit (3).wav",
    "hat/hit.wav",
    "none of these/hit.wav",
}


@pytest.fixture
def library(samples, tmp_path):
    for name in ("kick-6", "kick-7", "kick-8", "hat-6", "silence"):
        write(tmp_path / "library" / name / "hit.wav", (samples / f"{name}.wav").read_bytes())
    return tmp_path / "library"


@pytest.fixture
def into(tmp_path):
    return tmp_path / "sorted"


@pytest.mark.parametrize("action", ACTIONS)
def test_it_sorts_reruns_and_undoes(kit, library, into, action):
    before = tree(library)
    handful.sort(kit, library, into, action=action)
    assert tree(into).keys() == SORTED
    assert sorted(tree(into).values()) == sorted(before.values())
    assert tree(library) == ({} if action == "move" else before)
    assert (into / "hat/hit.wav").is_symlink() == (action == "link")
    assert not any(placed.new for placed in handful.sort(kit, library, into, action=action))
    assert handful.undo_sort(into).count == 5
    assert (tree(library), list(into.iterdir())) == (before, [])


def test_a_dry_run_plans_the_same_and_writes_nothing(kit, library, into):
    plan = handful.sort(kit, library, into, dry_run=True)
    assert not into.exists()
    assert plan == handful.sort(kit, library, into)


def test_a_file_in_the_way_is_left_alone(kit, library, into):
    write(into / "hat/hit.wav", b"mine")
    handful.sort(kit, library, into)
    assert (into / "hat/hit (2).wav").exists()
    handful.undo_sort(into)
    assert tree(into) == {"hat/hit.wav": b"mine"}


@pytest.mark.parametrize("action", ["copy", "move"])
@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize("other_disk", [False, True])
def test_an_interrupted_sort_goes_on_and_undoes_as_one(
    kit, library, into, monkeypatch, action, moment, other_disk
):
    before, rename, calls = tree(library), Path.rename, []

    def interrupted(origin, target):
        if other_disk and (into in origin.parents) != (into in target.parents):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        calls.append(target)
        if len(calls) != 3 or moment == "after":
            rename(origin, target)
        if len(calls) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        handful.sort(kit, library, into, action=action)
    with (into / JOURNAL_NAME).open("a") as journal:
        journal.write('\n{"action": "co')
    handful.sort(kit, library, into, action=action)
    assert tree(into).keys() == SORTED
    assert tree(library) == ({} if action == "move" else before)
    handful.undo_sort(into)
    assert (tree(library), tree(into)) == (before, {})


@pytest.mark.parametrize("action", ["copy", "link"])
def test_a_sound_with_a_new_label_is_refiled(kit, library, into, examples, action):
    handful.sort(kit, library, into, action=action)
    first = tree(into)
    kit.remove(label="hat")
    kit.add({"cymbal": examples / "hat"})
    handful.sort(kit, library, into, action=action)
    assert tree(into).keys() == SORTED - {"hat/hit.wav"} | {"cymbal/hit.wav"}
    handful.undo_sort(into)
    assert tree(into) == first
    handful.undo_sort(into)
    assert tree(into) == {}


def test_moving_after_copying_makes_no_second_copy(kit, library, into):
    before = tree(library)
    handful.sort(kit, library, into)
    handful.sort(kit, library, into, action="move")
    assert (tree(library), tree(into).keys()) == ({}, SORTED)
    handful.undo_sort(into)
    assert tree(library) == before


def test_undo_keeps_edited_copies_and_last_copies(kit, library, into):
    handful.sort(kit, library, into)
    (into / "hat/hit.wav").write_bytes(b"edited")
    shutil.rmtree(library / "kick-6")
    assert len(handful.undo_sort(into).kept) == 2
    assert tree(into).keys() == {"hat/hit.wav", "kick/hit.wav"}


def test_undoing_a_move_overwrites_nothing_and_can_be_tried_again(kit, library, into):
    before = tree(library)
    handful.sort(kit, library, into, action="move")
    newcomer = write(library / "hat-6/hit.wav", b"new")
    assert list(handful.undo_sort(into).kept) == [str(into / "hat/hit.wav")]
    assert newcomer.read_bytes() == b"new"
    newcomer.unlink()
    handful.undo_sort(into)
    assert tree(library) == before


@pytest.mark.parametrize("inside", ["sorted", "."])
def test_sorting_into_the_library_does_not_sort_its_own_output(kit, library, inside):
    for _ in range(2):
        handful.sort(kit, library, library / inside)
    assert len(tree(library)) == 10


def test_a_full_disk_stops_the_sort_with_no_half_file(kit, library, into, monkeypatch):
    def full(origin, target):
        target.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(placing.shutil, "copy2", full)
    with pytest.raises(HandfulError, match="no space left"):
        handful.sort(kit, library, into)
    assert [path.name for path in into.rglob("*") if path.is_file()] == [JOURNAL_NAME]


def test_two_sorts_cannot_share_a_folder(kit, library, into):
    with exclusive(into), pytest.raises(HandfulError, match="another sort"):
        handful.sort(kit, library, into)


def test_any_class_name_gets_a_safe_folder_of_its_own():
    classes = ["../up", "a/b", "a_b", "Kick", "kick", "CON", "..", "None of these", "é" * 300]
    names = list(folder_names(classes).values())
    assert len({name.casefold() for name in names}) == len(classes) + 1
    assert all(Path(name).name == name and name[0] != "." for name in names)
    assert max(len(name.encode()) for name in names) < 255
