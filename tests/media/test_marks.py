import contextlib

import pytest
from hypothesis import given, strategies

from handful import HandfulError
from handful.media.marks import MAX_MARKS, read_marks

RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tWho\n"
SAVED = {
    "Audacity": "0.5\t0.75\tkick\n61.25\t62\thi hat\n",
    "frequencies": "0.5\t0.75\tkick\n\\\t100.0\t900.0\n61.25\t62\thi hat\n\\\t-1\t-1\n",
    "decimal commas": "0,500000\t0,750000\tkick\r\n61,25\t62,0\thi hat\r\n",
    "header": "\ufeffLabel,Start (s),End (s)\nkick,0.5,0.75\n\n,,\nhi hat,61.25,62\n",
    "title": "Take 2, slower\n\nOnset;Duration;Class\n0,5;0,25;kick\n61,25;0,75;hi hat\n",
    "clock": "start,end,label\n0:00.5,00:00:00.750,kick\n1:01.25,1:02,hi hat\n",
    "milliseconds": "start_ms,end_ms,label\n500,750,kick\n61250,62000,hi hat\n",
    "quoted commas": '"0,5","0,75",kick\n"61,25",62,"hi hat"\n',
    "spaces": "# typed\n61.25  62 hi hat\n0.5 0.75 kick\n",
    "Raven": RAVEN
    + "1\tWaveform 1\t1\t0.5\t0.75\t0\tkick\n1\tSpectrogram 1\t1\t0.5\t0.75\t0\tKick\n"
    + "2\tSpectrogram 1\t1\t61.25\t62\t0\thi hat\n",
    "Raven sequence": "Begin Time (s)\tEnd Time (s)\tBegin File\tFile Offset (s)\tAnnotation\n"
    "1\t2\tother.wav\t1\tx\n100.5\t100.75\ttake.wav\t0.5\tkick\n"
    "161.25\t162\ttake.wav\t61.25\thi hat",
}


def read(tmp_path, text):
    (tmp_path / "marks.txt").write_text(text, "utf-8", newline="")
    return [(m.start, m.end, m.label) for m in read_marks(tmp_path / "marks.txt", "a/take.flac")]


@pytest.mark.parametrize("form", SAVED)
def test_labels_are_read_as_people_save_them(tmp_path, form):
    assert read(tmp_path, SAVED[form]) == [(0.5, 0.75, "kick"), (61.25, 62, "hi hat")]


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("0.5,kick\n1,2,snare\n", [(0.5, 0.5, "kick"), (1, 2, "snare")]),
        ("1\t1\t\n2\t2\t\n", [(1, 1, "event"), (2, 2, "event")]),
        ("1.5\n2.5\n", [(1.5, 1.5, "event"), (2.5, 2.5, "event")]),
        ('1\t1\t"big, low\n2\t2\t808\n', [(1, 1, '"big, low'), (2, 2, "808")]),
        ("time,label\n1,'=x\n", [(1, 1, "=x")]),
    ],
)
def test_points_and_odd_names_are_read(tmp_path, text, marks):
    assert read(tmp_path, text) == marks


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\t1\tkick\n2\tsoon\tkick\n3\t3\tkick", "line 2: the end 'soon' is not a time"),
        ("n/a,kick\n2,kick\n3,hat\n", "line 1: the start 'n/a'"),
        ("1,1,kick\n#REF!,2,kick\n3,3,hat\n", "line 2: the start '#REF!'"),
        ("1\t1\tkick\n\n5\t2\tkick", "line 3: the mark ends at 2 s, before its start"),
        ("-1\t1\tkick", "line 1: a time is negative"),
        ("1\t1\tkick\n2\t2\t", "line 2: the mark has no class"),
        ("0,5,0,75,kick", "line 1 has too many cells"),
        ("start (samples),label\n44100,kick", "counts samples"),
        ("file,time,label\nx.wav,1,a\ny.wav,2,a", "none is take.flac"),
        ("start,end,label\n", "holds no marks"),
        ("".join(f"{n},a\n" for n in range(MAX_MARKS + 1)), "limit of 5,000 marks"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(HandfulError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("entry", [("1", 2, "a"), (1, 2, 3), (float("nan"), "a"), None])
def test_a_bad_mark_in_memory_is_named(entry):
    with pytest.raises(HandfulError, match=r"labels\[1\]"):
        read_marks([(0, 1, "a"), entry])


PIECES = ["1", "2.5", "1:02", "start", "end", "kick", *'\t\t,,; "#\\\n\n']


@given(strategies.lists(strategies.sampled_from(PIECES), max_size=25))
def test_any_text_is_read_or_refused_clearly(tmp_path_factory, pieces):
    with contextlib.suppress(HandfulError):
        marks = read(tmp_path_factory.getbasetemp(), "".join(pieces))
        assert all(0 <= start <= end and label for start, end, label in marks)
