"""The one score reader: MIDI, ABC, MusicXML and typed melodies."""

from pathlib import Path

from handful.errors import UnreadableError, cause
from handful.media.score import Score

MAX_SCORE_BYTES = 64 << 20


def read_score(file: Path | bytes) -> Score:
    """The format is told from the content. Of an ABC book, this is the first tune."""
    data = score_bytes(file)
    start = data[:256].lstrip(b"\xef\xbb\xbf \t\r\n")
    if not start:
        raise UnreadableError("the file is empty")
    if b"MThd" in start or start.startswith(b"RIFF"):
        from handful.media.notation.midi import read_midi

        return read_midi(data)
    if start.startswith((b"PK\x03\x04", b"<", b"\xff\xfe<", b"\xfe\xff\0<")):
        from handful.media.notation.musicxml import read_musicxml

        return read_musicxml(data)
    from handful.media.notation import abc, abc_book, typed

    text = data.decode("utf-8-sig", "replace")
    if tunes := abc_book.split_tunes(text):
        return abc.read_tune(tunes[0].text)
    if typed.looks_typed(text):
        return typed.read_typed(text)
    raise UnreadableError("not MIDI, ABC, MusicXML or a typed melody")


def score_bytes(file: Path | bytes) -> bytes:
    try:
        if (len(file) if isinstance(file, bytes) else file.stat().st_size) > MAX_SCORE_BYTES:
            raise UnreadableError("it is larger than the limit of 64 MiB for a score")
        return file if isinstance(file, bytes) else file.read_bytes()
    except OSError as error:
        raise UnreadableError(cause(error)) from error
