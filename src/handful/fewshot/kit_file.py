"""The .handful file: a zip of the examples, their vectors and a JSON description.

docs/file-format.md is its specification.
"""

import bisect
import contextlib
import io
import json
import math
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import Any, get_args

import numpy as np

from handful.arrays import Floats
from handful.errors import HandfulError, cause
from handful.files import PathLike, atomic_write, user_path
from handful.media.audio import Audio
from handful.media.collection import Example
from handful.media.items import MAX_PACKED_BYTES, ZIP_ERRORS, Item, Packed
from handful.media.kinds import Kind
from handful.media.marks import Mark
from handful.media.passages import MarkedExample, MarkedRecording, Passage

FORMAT_VERSION = 2
MAX_BYTES = 8 << 30

_DESCRIPTION, _VECTORS, _MODEL = "handful.json", "vectors.npy", "encoder.onnx"
_MAX_EXPANSION = 200


@dataclass(frozen=True)
class Contents:
    examples: list[Example]
    vectors: Floats
    kind: Kind
    method: str
    encoder_name: str
    encoder_identity: str | None
    model: bytes | None


def write_kit(path: PathLike, contents: Contents) -> None:
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:

        def store(name: str, data: bytes) -> None:
            # A bare ZipInfo has a fixed date, so the same classifier is always the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data)

        marked = (e.recording for e in contents.examples if isinstance(e, MarkedExample))
        recordings, entries = list(dict.fromkeys(marked)), []
        for number, example in enumerate(contents.examples):
            entry: dict[str, Any] = {"source": example.source, "label": example.label}
            content = example.item.open()
            if isinstance(content, Audio):
                entry |= {"file": f"examples/{number}.npy", "rate": float(content.rate)}
                store(entry["file"], _array_bytes(np.asarray(content.samples)))
            else:
                is_cut = isinstance(example, MarkedExample)
                suffix = ".wav" if is_cut else Path(example.source).suffix
                plain = suffix.isascii() and suffix[1:].isalnum()
                entry["file"] = f"examples/{number}{suffix if plain else ''}"
                store(entry["file"], content.read_bytes() if isinstance(content, Path) else content)
            if isinstance(example, MarkedExample):
                entry["recording"] = recordings.index(example.recording)
                entry["mark"] = bisect.bisect_left(example.recording.marks, example.mark)
            entries.append(entry)
        store(_VECTORS, _array_bytes(contents.vectors))
        if contents.model is not None:
            store(_MODEL, contents.model)
        description = {
            "format": "handful",
            # A file claims the oldest version that holds it, so that older releases still open it.
            "version": 2 if recordings else 1,
            "kind": contents.kind,
            "method": contents.method,
            "encoder": {"name": contents.encoder_name, "identity": contents.encoder_identity},
            "examples": entries,
        }
        if recordings:
            description["recordings"] = [_stored(*own, store) for own in enumerate(recordings)]
        store(_DESCRIPTION, json.dumps(description, indent=1).encode())


def _stored(
    number: int, recording: MarkedRecording, store: Callable[[str, bytes], None]
) -> dict[str, Any]:
    passages = []
    for index, passage in enumerate(recording.passages):
        store(name := f"recordings/{number}-{index}.wav", passage.audio)
        passages.append({"start": passage.start, "file": name})
    marks = [[mark.start, mark.end, mark.label] for mark in recording.marks]
    return {"passages": passages, "marks": marks}


def read_kit(path: PathLike, *, lazy: bool = False) -> Contents:
    """If `lazy`, the examples are checked but left in the file, which stays open for them."""
    try:
        with user_path(path).open("rb") as file:
            size = file.seek(0, io.SEEK_END)
    except OSError as error:
        raise HandfulError(f"cannot open {path}: {cause(error)}") from error
    try:
        archive = zipfile.ZipFile(user_path(path))
        with contextlib.nullcontext() if lazy else archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            if unpacked > min(2 * MAX_BYTES, _MAX_EXPANSION * size):
                raise ValueError("it unpacks to far more than any classifier")
            return _parse(archive, path, lazy)
    except (*ZIP_ERRORS, LookupError, TypeError, ValueError, MemoryError, TokenError) as error:
        raise HandfulError(f"{path} is damaged, or is not a .handful file ({error})") from error


def _parse(archive: zipfile.ZipFile, path: PathLike, lazy: bool) -> Contents:
    def read(name: str) -> bytes:
        with archive.open(name) as member:
            return member.read(archive.getinfo(name).file_size)

    description = json.loads(read(_DESCRIPTION))
    if description["version"] > FORMAT_VERSION:
        raise HandfulError(
            f"{path} was saved by a newer Handful (format {description['version']}; this one "
            f"reads up to {FORMAT_VERSION}). Upgrade Handful to open it."
        )
    kind, entries = description["kind"], description["examples"]
    if kind not in get_args(Kind):
        raise HandfulError(f"{path} holds inputs of the kind {kind!r}, which needs a newer Handful")
    stored = description.get("recordings", [])
    files = [entry["file"] for entry in entries + [p for own in stored for p in own["passages"]]]
    if len(set(files)) < len(files):
        raise ValueError("two examples share one file")
    recordings, examples = [_recording(own, read) for own in stored], []
    for entry in entries:
        data = read(entry["file"])
        left = lazy and len(data) <= MAX_PACKED_BYTES
        held = Packed(archive, archive.getinfo(entry["file"])) if left else data
        content = Audio(_array(data), float(entry["rate"])) if "rate" in entry else held
        example = Example(Item(_text(entry["source"]), content, kind), _text(entry["label"]))
        if "recording" in entry:
            recording = recordings[entry["recording"]]
            if (mark := recording.marks[entry["mark"]]).label != example.label:
                raise ValueError("an example and its mark differ in class")
            example = MarkedExample(example.item, mark.label, recording=recording, mark=mark)
        examples.append(example)
    vectors = _array(read(_VECTORS))
    if vectors.ndim != 2 or len(vectors) != len(examples) or not vectors.size:
        raise ValueError("its vectors do not match its examples")
    encoder = description["encoder"]
    model = read(_MODEL) if _MODEL in archive.namelist() else None
    method, name = _text(description["method"]), _text(encoder["name"])
    return Contents(examples, vectors, kind, method, name, encoder["identity"], model)


def _recording(entry: dict[str, Any], read: Callable[[str], bytes]) -> MarkedRecording:
    passages = [Passage(_seconds(own["start"]), read(own["file"])) for own in entry["passages"]]
    marks = [Mark(_seconds(a), _seconds(b), _text(label)) for a, b, label in entry["marks"]]
    if not passages or marks != sorted(marks) or any(mark.end < mark.start for mark in marks):
        raise ValueError("a recording has no audio, or its marks are out of order")
    return MarkedRecording(tuple(passages), tuple(marks))


def _seconds(value: Any) -> float:
    if not 0 <= value < math.inf:
        raise ValueError(f"{value} is not a time")
    return float(value)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected text, found {type(value).__name__}")
    return value


def _array_bytes(array: Floats) -> bytes:
    buffer = io.BytesIO()
    np.save(buffer, array.astype("<f4"), allow_pickle=False)
    return buffer.getvalue()


def _array(data: bytes) -> Floats:
    array: Floats = np.lib.format.read_array(io.BytesIO(data), allow_pickle=False)
    if array.dtype.kind != "f" or not np.isfinite(array).all():
        raise ValueError("an array does not hold finite numbers")
    return array
