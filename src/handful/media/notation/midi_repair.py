"""Mending a MIDI track that players accept, but that a strict parser refuses or misreads."""

import contextlib
import re
from collections import Counter
from collections.abc import Iterator

_META, _SYSEX, _ESCAPE = 0xFF, 0xF0, 0xF7
_NOTE_OFF, _NOTE_ON, _PROGRAM, _PRESSURE = 0x80, 0x90, 0xC0, 0xD0
_SYSTEM_DATA_BYTES = {0xF1: 1, 0xF2: 2, 0xF3: 1}
# The name, the tempo and the meter, with the lengths that they may have.
_KEPT_META = {0x03: range(128), 0x51: [3], 0x58: [4]}
_END = b"\x00\xff\x2f\x00"
_STATUS_RUNS_PAST_SYSEX = re.compile(rb"\xf7[\x80-\xff]{0,3}[\x00-\x7f]{2}")


def may_be_misread(track: bytes) -> bool:
    return not track.endswith(_END[1:]) or bool(_STATUS_RUNS_PAST_SYSEX.search(track))


def repaired(track: bytes) -> bytes:
    """The events that make a score, as far as they can be followed, with every note ended."""
    mended, held, waited = bytearray(), Counter[tuple[int, int]](), 0
    with contextlib.suppress(IndexError):
        for delta, event in _events(track):
            waited += delta
            if not event:
                continue
            kind, key = event[0] & 0xF0, (event[0] & 0x0F, event[1])
            if kind == _NOTE_ON and event[2]:
                held[key] += 1
            elif kind in (_NOTE_ON, _NOTE_OFF) and held[key]:
                held[key] -= 1
            mended += _number_bytes(waited) + event
            waited = 0
    for channel, pitch in held.elements():
        mended += bytes([0, _NOTE_OFF | channel, pitch, 0])
    return bytes(mended + _END)


def _events(track: bytes) -> Iterator[tuple[int, bytes]]:
    """Each wait with its event, which is empty if it is of no use. IndexError ends the track."""
    position, running = 0, 0
    while True:
        delta, position = _number(track, position)
        status, event = track[position], b""
        position += status >> 7
        if status == _META:
            kind = track[position]
            size, position = _number(track, position + 1)
            if kind == _END[2]:
                return
            if size in _KEPT_META.get(kind, ()) and position + size <= len(track):
                event = bytes([_META, kind, size]) + track[position : position + size]
        elif status in (_SYSEX, _ESCAPE):
            size, position = _number(track, position)
        elif status > _SYSEX:
            size = _SYSTEM_DATA_BYTES.get(status, 0)
        else:
            running = status if status >> 7 else running
            size = 1 if running & 0xF0 in (0, _PROGRAM, _PRESSURE) else 2
            if running & 0xF0 in (_NOTE_OFF, _NOTE_ON, _PROGRAM):
                event = bytes([running, *(min(track[position + n], 127) for n in range(size))])
        position += size
        yield delta, event


def _number(track: bytes, position: int) -> tuple[int, int]:
    value = 0
    for end in range(position + 1, position + 5):
        value = value << 7 | track[end - 1] & 0x7F
        if track[end - 1] < 0x80:
            break
    return value, end


def _number_bytes(value: int) -> bytes:
    value = min(value, 0x0FFFFFFF)
    leading = (value >> shift & 0x7F | 0x80 for shift in (21, 14, 7) if value >> shift)
    return bytes([*leading, value & 0x7F])
