"""What a song has besides its melody: instruments, drums, harmony, bass, texture and tempo."""

import numpy as np

from handful.arrays import Floats, Ints
from handful.encoders.melody.measures import (
    LEAPS,
    ROTATIONS,
    TICKS,
    VALUE_OF_GAP,
    VALUES,
    Block,
    Line,
    class_table,
    in_ticks,
    named,
    shares,
    soft_bins,
    tonic,
)
from handful.media.score import Score

# General MIDI's programs, grouped by how they are used. Each group ends at its number.
_PROGRAM_ENDS = {
    3: "piano", 5: "electric piano", 7: "clavinet", 15: "mallets and bells", 20: "organ",
    23: "accordion and harmonica", 24: "nylon guitar", 25: "steel guitar", 26: "jazz guitar",
    28: "clean electric guitar", 31: "distorted guitar", 32: "upright bass", 35: "electric bass",
    37: "slap bass", 39: "synth bass", 43: "solo strings", 49: "orchestral strings",
    51: "synth strings", 54: "voices", 55: "orchestra hits", 61: "brass", 63: "synth brass",
    67: "saxophones", 79: "woodwind", 87: "synth leads", 103: "synth pads",
    111: "folk instruments", 127: "effects",
}  # fmt: skip
_FAMILY_OF_PROGRAM = class_table(list(_PROGRAM_ENDS))
_DRUMS = {
    "kick drum": (35, 36), "snare": (38, 40), "closed hi-hat": (22, 42), "ride": (51, 53, 59),
    "side stick": (37,), "hand claps": (39,), "pedal hi-hat": (44,), "open hi-hat": (26, 46),
    "toms": (41, 43, 45, 47, 48, 50, 58), "crash cymbals": (49, 52, 55, 57), "tambourine": (54,),
    "Latin percussion": (56, *range(60, 69), *range(71, 80)), "shakers": (69, 70, 82),
}  # fmt: skip
_DRUM_OF_PITCH = np.full(128, len(_DRUMS))
for _number, _pitches in enumerate(_DRUMS.values()):
    _DRUM_OF_PITCH[list(_pitches)] = _number
_ROW_OF_DRUM = np.array([0, 1, 2, 2, 1, 1, 3, 3, 4, 4, 4, 4, 2, 4])
_SIXTEENTH_OR_TRIPLET = np.array([0, 0, 1, 1, 2, 3, 3, 3, 4, 5, 5, 6])
_CHORDS = {
    "bare fifths": (0, 7), "major chords": (0, 4, 7), "minor chords": (0, 3, 7),
    "suspended chords": (0, 5, 7), "diminished chords": (0, 3, 6),
    "dominant sevenths": (0, 4, 7, 10), "major sevenths in the chords": (0, 4, 7, 11),
    "minor seventh chords": (0, 3, 7, 10), "ninth chords": (0, 2, 3, 7, 10), "unisons": (0,),
}  # fmt: skip
_TEMPLATES = np.concatenate(
    [np.eye(12)[ROTATIONS[:, tones]].sum(axis=1) / len(tones) ** 0.5 for tones in _CHORDS.values()]
)
_TEMPOS, _DENSITIES = np.linspace(5.9, 7.7, 10), np.linspace(0, 5, 6)
_MOST_HALF_BARS = 1024

BLOCKS = {
    "families": named("instruments", ",".join(_PROGRAM_ENDS.values())),
    "family presence": Block("instruments", len(_PROGRAM_ENDS)),
    "programs": Block("instruments", 128),
    "ensemble": Block("instruments", 6),
    "drums": named("drums", ",".join([*_DRUMS, "other percussion"])),
    "drum pitches": Block("drums", 48),
    "drum pattern": Block("drums", 5 * 12),
    "drum feel": named(
        "drums",
        "drum hits on the beat, drums on the second sixteenth, drums on the second triplet, "
        "drums on the off-beat, shuffled drums, drums on the last sixteenth, ghost notes, "
        "bars of drumming that repeat exactly",
    ),
    "chords": named("harmony", ",".join(_CHORDS)),
    "root moves": named(
        "harmony",
        "held chords, chord changes by semitone, chord changes by tone, chord changes by minor "
        "third, chord changes by major third, chord changes by fourth or fifth, tritone changes",
    ),
    "song degrees": Block("harmony", 12),
    "bass leaps": named("bass", LEAPS.replace(",", " in the bass,") + " in the bass"),
    "bass values": named("bass", VALUES.replace(",", " in the bass,") + " in the bass"),
    "bass places": Block("bass", 12),
    "part leaps": Block("texture", 14),
    "part values": named("texture", VALUES.replace(",", " in the parts,") + " in the parts"),
    "part places": Block("texture", 12),
    "voicing": named("texture", "single notes, two-note chords, triads, thick chords"),
    "tempo": Block("tempo", len(_TEMPOS)),
    "pace": Block("tempo", len(_DENSITIES) + 3),
}


def song_traits(score: Score, starts: Ints, bass: Line | None) -> dict[str, Floats]:
    """By the names in `BLOCKS`. What the song lacks, such as drums, is left out."""
    drums = score.on_drums
    traits = _tempo(score)
    if drums.any():
        traits |= _drums(starts[drums], score.pitches[drums], score.velocities[drums])
    if bass is not None:
        pitched = score.only(~drums)
        traits |= _instruments(pitched, starts[~drums]) | _harmony(pitched, starts[~drums])
        traits |= _texture(pitched, starts[~drums]) | {
            "bass leaps": shares(np.minimum(np.abs(np.diff(bass.pitches)), 13), 14),
            "bass values": shares(VALUE_OF_GAP.take(bass.gaps(), mode="clip"), 11),
            "bass places": shares(_place_in_two_beats(bass.starts), 12),
        }
    return traits


def _place_in_two_beats(starts: Ints) -> Ints:
    return np.asarray((6 * (starts // TICKS) + _SIXTEENTH_OR_TRIPLET[starts % TICKS]) % 12)


def _tempo(score: Score) -> dict[str, Floats]:
    middle = score.starts[len(score) // 2]
    bpm = float(score.bpm_at(middle))
    per_second = len(score) / (1 + np.ptp(score.starts)) * bpm / 60
    in_threes = any(meter.top % 3 == 0 for meter in score.meters)
    changes = [min(len({round(t.bpm) for t in score.tempos[1:]}), 10), 5 * in_threes]
    pace = np.array([*changes, min(float(score.velocities.std()) / 3, 10)]) / 10
    return {
        "tempo": soft_bins(np.log2(bpm), _TEMPOS),
        "pace": np.concatenate([soft_bins(np.log2(per_second) - 1, _DENSITIES), pace]),
    }


def _drums(starts: Ints, pitches: Ints, velocities: Ints) -> dict[str, Floats]:
    kinds, places = _DRUM_OF_PITCH[pitches], _place_in_two_beats(starts)
    rows = _ROW_OF_DRUM[kinds]
    pattern = np.bincount(12 * rows + places, velocities + 1.0, 60).reshape(5, 12)
    # Each row counts for about the same, so that a busy hi-hat does not drown the kick.
    evened = pattern / (pattern.sum(axis=1, keepdims=True) + 0.1 * pattern.sum())
    bars = np.unique(starts // (4 * TICKS), return_inverse=True)[1]
    prints = np.bincount(bars, np.sin(starts % (4 * TICKS) * 128.0 + pitches)).round(6)
    ghosts = (velocities < 0.5 * velocities.max()).mean()
    repeated = 1 - len(np.unique(prints)) / len(prints)
    return {
        "drums": shares(kinds, len(_DRUMS) + 1),
        "drum pitches": shares((pitches - 35).clip(0, 47), 48),
        "drum pattern": evened.ravel() / 3,
        "drum feel": np.array([*shares(places % 6, 6), ghosts, repeated]),
    }


def _instruments(score: Score, starts: Ints) -> dict[str, Floats]:
    """An instrument counts by the beats in which it starts a note, not by its chords' size."""
    programs = np.array([part.program for part in score.parts])[score.part_numbers]
    beats = np.bincount(np.unique(starts // TICKS * 128 + programs) % 128, minlength=128)
    families = np.bincount(_FAMILY_OF_PROGRAM[:128], beats)
    return {
        "families": families / families.sum(),
        "family presence": np.minimum(10 * families / families.max(), 1) / 5,
        "programs": beats / beats.sum(),
        "ensemble": soft_bins(np.log2(np.count_nonzero(beats)), np.linspace(0, 4, 6)),
    }


def _harmony(score: Score, starts: Ints) -> dict[str, Floats]:
    weights = np.minimum(in_ticks(score.lengths), 2 * TICKS) + 1.0
    profile = shares(score.pitches % 12, 12, weights)
    degrees = (score.pitches - tonic(profile, int(score.pitches[0]))) % 12
    halves = np.unique((starts + 1) // (2 * TICKS), return_inverse=True)[1]
    chroma = np.bincount(12 * halves + degrees, weights, 12 * halves[-1] + 12).reshape(-1, 12)
    kinds, roots = np.divmod((chroma[:_MOST_HALF_BARS] ** 0.7 @ _TEMPLATES.T).argmax(axis=1), 12)
    return {
        "chords": shares(kinds, len(_CHORDS)),
        "root moves": shares(np.abs((np.diff(roots) + 6) % 12 - 6), 7),
        "song degrees": shares(degrees, 12, weights),
    }


def _texture(score: Score, starts: Ints) -> dict[str, Floats]:
    order = np.lexsort((-score.pitches, starts, score.part_numbers))
    parts, starts, pitches = score.part_numbers[order], starts[order], score.pitches[order]
    tops = np.flatnonzero((np.diff(starts, prepend=-1) != 0) | (np.diff(parts, prepend=-1) != 0))
    within = np.diff(parts[tops]) == 0
    return {
        "part leaps": shares(np.minimum(np.abs(np.diff(pitches[tops])[within]), 13), 14),
        "part values": shares(VALUE_OF_GAP.take(np.diff(starts[tops])[within], mode="clip"), 11),
        "part places": shares(_place_in_two_beats(starts[tops]), 12),
        "voicing": shares(np.minimum(np.diff(tops, append=len(starts)), 4) - 1, 4),
    }
