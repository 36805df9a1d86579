"""A score as one row of numbers: its line's traits, its song's, its first notes and two gates."""

import re

import numpy as np

from handful.arrays import Floats, Ints
from handful.encoders.melody import line_traits, song_traits
from handful.encoders.melody.measures import TICKS, Line, in_ticks
from handful.media.score import Score

CODED_NOTES = 96
BLOCKS = line_traits.BLOCKS | song_traits.BLOCKS

_ENDS = np.cumsum([block.size for block in BLOCKS.values()]).tolist()
PLACES = {
    name: slice(end - block.size, end)
    for (name, block), end in zip(BLOCKS.items(), _ENDS, strict=True)
}
LINE = slice(0, _ENDS[len(line_traits.BLOCKS) - 1])
SONG = slice(LINE.stop, _ENDS[-1])
CODES = slice(SONG.stop, SONG.stop + len(line_traits.NOTE_CODES) * CODED_NOTES)
HAS_LINE, IS_SONG, SIZE = range(CODES.stop, CODES.stop + 3)

_LEAD_NAMES = re.compile(r"melod|vocal|voice|vox|lead|solo|sing|canto|chant|sopran", re.IGNORECASE)


def score_features(score: Score) -> Floats | None:
    """None if it has no notes. Traits are square roots, which evens out their noise."""
    if not len(score):
        return None
    starts, pitched = in_ticks(score.starts), ~score.on_drums
    line = bass = None
    accompanied = 1.0
    if pitched.any():
        notes = (starts[pitched], TICKS * score.lengths[pitched], score.pitches[pitched])
        line = Line.outer(*notes)
        # A few double stops do not make a tune a song.
        accompanied = min(max(5 * (0.9 - len(line.starts) / len(score)), 0), 1)
        if accompanied and len(set(score.part_numbers.tolist())) == 1:
            together = np.count_nonzero(np.diff(score.starts) < 0.03) / len(score)
            accompanied = min(accompanied, max(5 * (together - 0.1), 0))
        if accompanied:
            lead, low = _lead_and_bass(score.only(pitched), starts[pitched])
            line = Line.outer(*(column[lead] for column in notes))
            bass = Line.outer(*(column[low] for column in notes), top=False)
    row = line_features(line)
    if accompanied:
        for name, values in song_traits.song_traits(score, starts, bass).items():
            row[PLACES[name]] = np.sqrt(values)
        row[IS_SONG] = accompanied
    return row


def line_features(line: Line | None) -> Floats:
    row = np.zeros(SIZE, np.float32)
    if line is not None:
        traits, codes = line_traits.line_traits(line)
        row[LINE] = np.sqrt(np.concatenate(traits))
        # 0 stands for no note.
        row[CODES].reshape(-1, CODED_NOTES)[:, : codes.shape[1]] = codes[:, :CODED_NOTES] + 1
        row[HAS_LINE] = 1
    return row


def _lead_and_bass(score: Score, starts: Ints) -> tuple[np.ndarray, np.ndarray]:
    """The notes of the part that most resembles a tune, and of the lowest that plays enough."""
    numbers, pitches = score.part_numbers, score.pitches - np.median(score.pitches)

    def distinct(values: Ints) -> Floats:
        pairs = np.unique(values * len(score.parts) + numbers)
        return np.bincount(pairs % len(score.parts), minlength=len(score.parts)).astype(float)

    notes = np.maximum(np.bincount(numbers, minlength=len(score.parts)), 1)
    height = np.bincount(numbers, pitches, len(notes)) / notes
    presence = distinct(starts // (2 * TICKS))
    named = np.array([bool(_LEAD_NAMES.search(part.name)) for part in score.parts])
    variety = np.minimum(distinct(score.pitches), 10)
    merit = presence**0.7 * (distinct(starts) / notes) ** 2 * variety * (1 + 2 * named)
    lead = numbers == np.argmax(merit / (1 + np.exp(-height / 3)))
    low = numbers == np.argmin(np.where(presence > presence.max() / 4, height, np.inf))
    if (lead & low).any():
        # One part plays both, as a piano does.
        return lead & (pitches >= np.median(pitches[lead])), low & (
            pitches <= np.median(pitches[low])
        )
    return lead, low
