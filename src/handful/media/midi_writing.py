"""A score to the bytes of a MIDI file."""

from typing import Any

import numpy as np
import symusic

from handful.media.score import Score

TICKS = 960


def midi_bytes(score: Score) -> bytes:
    """One track per part, with drums on channel 10."""
    song: Any = symusic.Score(TICKS)
    for tempo in score.tempos:
        song.tempos.append(symusic.Tempo(round(tempo.beat * TICKS), mspq=round(6e7 / tempo.bpm)))
    for beat, count, unit in score.meters:
        song.time_signatures.append(symusic.TimeSignature(round(beat * TICKS), count, unit))
    for number, part in enumerate(score.parts):
        notes = score.only(score.part_numbers == number)
        starts = np.maximum(np.rint(notes.starts * TICKS), 0)
        lengths = np.minimum(np.rint(notes.lengths * TICKS), _room(starts, notes.pitches))
        track: Any = symusic.Track(part.name, part.program, part.drums)
        track.notes = symusic.Note.from_numpy(
            starts.astype(np.int32),
            np.maximum(lengths, 1).astype(np.int32),
            notes.pitches.astype(np.int8),
            notes.velocities.clip(1, 127).astype(np.int8),
        )
        song.tracks.append(track)
    return bytes(song.dumps_midi())


def _room(starts: np.ndarray, pitches: np.ndarray) -> np.ndarray:
    """Ticks until the same pitch comes again. A longer note's end would cut the next one off."""
    order = np.argsort(pitches, kind="stable")
    room = np.full(len(starts), np.inf)
    room[order[:-1]] = np.where(np.diff(pitches[order]) == 0, np.diff(starts[order]) - 1, np.inf)
    return room
