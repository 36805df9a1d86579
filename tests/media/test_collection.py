import contextlib
import os
import shutil
from collections import Counter

import numpy as np
import pytest
from helpers import RATE, encoded, tone, write
from hypothesis import given
from hypothesis import strategies as st

from handful import HandfulError
from handful.media.collection import read_collection
from handful.media.walk import gather

SOUND = encoded(tone(seconds=0.05))


@pytest.fixture
def pack(tmp_path):
    for name in ("kick/a.wav", "kick/808/b.WAV", "snäre/c.wav", "snäre/unnamed"):
        write(tmp_path / "pack" / name, SOUND)
    for name in (".DS_Store", "kick/._a.wav", "__MACOSX/kick/a.wav", "kick/a.wav.asd", "list.csv"):
        write(tmp_path / "pack" / name, b"clutter")
    return tmp_path / "pack"


def sizes(collection):
    return Counter(example.label for example in read_collection(collection))


def test_folders_are_classes_and_stray_files_are_ignored(pack):
    assert sizes(pack) == {"kick": 2, "snäre": 2}


def test_a_wrapping_folder_is_looked_through(pack):
    assert sizes(pack.parent) == sizes(pack)


def test_a_zip_reads_like_its_folder(pack, tmp_path):
    assert sizes(shutil.make_archive(tmp_path / "z", "zip", tmp_path, "pack")) == sizes(pack)


def test_loops_links_to_parents_and_pipes_do_no_harm(pack):
    write(pack.parent / "outside.wav", SOUND)
    (pack / "kick" / "loop").symlink_to(pack)
    (pack / "kick" / "up").symlink_to(pack.parent)
    (pack / "kick" / "twin").symlink_to(pack / "snäre")
    (pack / "kick" / "self").symlink_to("self")
    os.mkfifo(pack / "kick" / "pipe")
    assert sizes(pack) == {"kick": 2, "snäre": 2}


def test_a_linked_class_folder_is_followed(pack, tmp_path):
    (pack / "hat").symlink_to(write(tmp_path / "elsewhere" / "h.wav", SOUND).parent)
    assert sizes(pack)["hat"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "path,label\nkick/a.wav,kick\nsnäre/c.wav,snare\n",
        "\ufeffClass;File name\r\nkick;kick\\a.wav\r\n;\r\nsnare;snäre\\c.wav\r\n",
        "My kit, 2026\n\nid\tPATH\tLabel\n1\t kick/a.wav \tkick\n2\tsnäre/c.wav\tsnare\n",
        "kick/a.wav,kick\nsnäre/c.wav,snare",
        'sep=;\n"path";"label"\n"kick/a.wav";"kick"\n# checked\n"snäre/c.wav";"snare"\n',
        "path,label\nkick/a.wav,kick\nkick/a.wav,KICK\npath,label\nsnäre/c.wav,snare\n",
    ],
)
def test_a_csv_is_read_as_people_save_it(pack, text):
    examples = read_collection(write(pack / "list.csv", text.encode()))
    found = [(example.item.path, example.label) for example in examples]
    assert found == [(pack / "kick/a.wav", "kick"), (pack / "snäre/c.wav", "snare")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"path,label\nkick/a.wav,\n", "line 2 has no label"),
        (b"path,group\nkick/a.wav,808\n", "'label'"),
        (b"x,y,z\n1,2,3\n", "header"),
        ("path,label\nsnäre/c.wav,x".encode("cp1252"), "UTF-8"),
        (b"path,label\n", "no labelled sounds"),
        (b"path,label\nkick/a.wav,kick, soft\n", "line 2 has more cells"),
    ],
)
def test_a_bad_csv_names_the_cause(pack, data, cause):
    with pytest.raises(HandfulError, match=cause):
        read_collection(write(pack / "list.csv", data))


def test_a_folder_without_classes_says_what_to_do(pack):
    with pytest.raises(HandfulError, match="folder of its own"):
        read_collection(pack / "snäre")


def test_inputs_keep_their_order(pack):
    items = gather([pack / "snäre", (tone(), RATE), "missing.wav", (RATE, tone())])
    names = [str(pack / "snäre/c.wav"), str(pack / "snäre/unnamed"), "array 1", "missing.wav"]
    assert [item.name for item in items] == [*names, "array 3"]


def test_an_array_needs_its_rate():
    with pytest.raises(HandfulError, match="sample rate"):
        gather(np.zeros(100))


@pytest.mark.parametrize(
    ("inner", "depth", "classes"), [(2, None, 2), (2, 2, 4), (10, None, 20), (10, 1, 2)]
)
def test_long_lists_of_inner_folders_are_the_classes(tmp_path, inner, depth, classes):
    for top in "ab":
        for number in range(inner):
            write(tmp_path / top / str(number) / "x.wav", SOUND)
    assert len({example.label for example in read_collection(tmp_path, depth=depth)}) == classes


PIECES = [
    "path",
    "label",
    "a.wav",
    "1 3 5",
    '"',
    ",",
    ";",
    "\n",
    "\0",
    "~",
    "{",
    "}",
    "[",
    "]",
    ":",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from([".csv", ".json"]))
def test_any_table_is_read_or_refused_clearly(tmp_path_factory, pieces, suffix):
    start = "path,label\n" if suffix == ".csv" else '{"a": '
    file = write(
        tmp_path_factory.mktemp("table") / f"t{suffix}", (start + "".join(pieces)).encode()
    )
    with contextlib.suppress(HandfulError):
        assert all(example.label for example in read_collection(file))
