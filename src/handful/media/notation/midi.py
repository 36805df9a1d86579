"""Standard MIDI files, read as a player would play them."""

import struct
from dataclasses import replace
from typing import Any

import numpy as np
import symusic

from handful.errors import UnreadableError
from handful.media.notation.midi_repair import may_be_misread, repaired
from handful.media.score import Meter, Part, Score, Tempo, check_note_count

_SEQUENTIAL = 2
_SMPTE = 0x8000
_REFUSALS = (RuntimeError, ValueError, IndexError, MemoryError)


def read_midi(data: bytes) -> Score:
    # A RIFF or MacBinary wrapper comes before the header.
    start = data.find(b"MThd")
    if start < 0 or len(data) < start + 14:
        raise UnreadableError("not a MIDI file, or damaged")
    size, form, _, division = struct.unpack_from(">IHHH", data, start + 4)
    if not (tracks := _tracks(data, start + 8 + size)) or not division & 0x7FFF:
        raise UnreadableError("the MIDI file is damaged: it has no tracks, or no time base")
    groups = [[track] for track in tracks] if form == _SEQUENTIAL else [tracks]
    if not division & _SMPTE:
        return _joined([_parsed(group) for group in groups], division)
    frames = 256 - (division >> 8)
    per_second = (29.97 if frames == 29 else frames) * (division & 0xFF)
    if not per_second:
        raise UnreadableError("the MIDI file is damaged: its frames have no ticks")
    return _in_beats(_joined([_parsed(group) for group in groups], per_second))


def _tracks(data: bytes, position: int) -> list[bytes]:
    """Every track, whatever number the header claims. The last may be cut short."""
    tracks: list[bytes] = []
    while (position := data.find(b"MTrk", position)) >= 0 and len(tracks) < 0xFFFF:
        end = position + 8 + int.from_bytes(data[position + 4 : position + 8])
        tracks.append(data[position + 8 : end])
        position = end
    return tracks


def _parsed(tracks: list[bytes]) -> Any:
    if not any(map(may_be_misread, tracks)):
        try:
            song = _as_song(tracks)
            if song.note_num():
                return song
        except _REFUSALS:
            pass
    try:
        return _as_song([repaired(track) for track in tracks])
    except _REFUSALS as error:
        raise UnreadableError("the MIDI file is damaged") from error


def _as_song(tracks: list[bytes]) -> Any:
    chunks = (b"MTrk" + len(track).to_bytes(4) + track for track in tracks)
    header = struct.pack(">4sIHHH", b"MThd", 6, 1, len(tracks), 480)
    return symusic.Score.from_midi(header + b"".join(chunks), sanitize_data=True)


def _joined(songs: list[Any], ticks: float) -> Score:
    """The songs one after another, with `ticks` to the beat."""
    check_note_count(sum(song.note_num() for song in songs))
    tables, parts, tempos, meters, offset = [np.zeros((0, 5))], list[Part](), [], [], 0
    for song in songs:
        for track in song.tracks:
            notes = track.notes.numpy()
            table = np.empty((len(notes["time"]), 5))
            table[:, 0], table[:, 1] = notes["time"], notes["duration"]
            table[:, 0] += offset
            table[:, 2], table[:, 3], table[:, 4] = notes["pitch"], notes["velocity"], len(parts)
            tables.append(table)
            parts.append(Part(track.name, track.program, track.is_drum))
        tempos += [Tempo((t.time + offset) / ticks, 6e7 / t.mspq) for t in song.tempos if t.mspq]
        for meter in song.time_signatures:
            meters.append(Meter((meter.time + offset) / ticks, meter.numerator, meter.denominator))
        offset += song.end() if len(songs) > 1 else 0
    table = np.concatenate(tables)
    table[:, :2] /= ticks
    times = [table[:, :2].min(initial=0), *(t.beat for t in tempos), *(m.beat for m in meters)]
    if min(times) < 0:
        raise UnreadableError("the MIDI file is damaged: its times overflow")
    return Score.of(table, parts, tempos, meters)


def _in_beats(timed: Score) -> Score:
    """SMPTE files count seconds. Their tempo events only say where the beats fall."""
    tempos, second, beat, bpm = [], 0.0, 0.0, 120.0
    for change in timed.tempos:
        second, beat, bpm = change.beat, beat + (change.beat - second) * bpm / 60, change.bpm
        tempos.append(Tempo(beat, bpm))
    clock = replace(timed, tempos=tuple(tempos))
    starts = clock.beats_at(timed.starts)
    return replace(
        clock,
        starts=starts,
        lengths=clock.beats_at(timed.starts + timed.lengths) - starts,
        meters=tuple(m._replace(beat=float(clock.beats_at(m.beat))) for m in timed.meters),
    )
