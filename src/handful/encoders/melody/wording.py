"""The aspects of music in a row of features, and what a musician would call a difference."""

import numpy as np

from handful.arrays import Floats
from handful.encoders.melody.features import BLOCKS, CODED_NOTES, CODES, PLACES, SIZE

_CODED = ("intervals", "rhythm", "timing", "phrasing", "scale")
_NOT_SHARES = ("accents", "drum feel", "repeats")

ASPECTS = {block.aspect: np.zeros(SIZE, bool) for block in BLOCKS.values()}
for _name, _block in BLOCKS.items():
    ASPECTS[_block.aspect][PLACES[_name]] = True


def without(aspect: str, row: Floats, usual: Floats) -> Floats:
    """The row as it would be if this aspect were nothing special."""
    plain = np.where(ASPECTS[aspect], usual, row)
    if aspect in _CODED:
        plain[CODES].reshape(-1, CODED_NOTES)[_CODED.index(aspect)] = 0
    return plain


def described(aspect: str, row: Floats, own: Floats, others: Floats) -> str:
    """The named trait in which `row` most sides with the `own` class's mean against the others'."""
    best, text = 0.0, f"its {aspect} as a whole"
    for name, block in BLOCKS.items():
        if block.aspect != aspect:
            continue
        for column, trait in enumerate(block.names, PLACES[name].start):
            lead, share = row[column] - others[column], float(row[column]) ** 2
            # What a tune has says more to a reader than what it lacks.
            weight = lead * (own[column] - others[column]) * (1 if lead > 0 else 0.3)
            if weight > best:
                best = weight
                if name in _NOT_SHARES:
                    text = trait if lead > 0 else f"few {trait}"
                elif share < 0.005:
                    text = f"no {trait.removeprefix('the ')}"
                else:
                    usual = float(others[column]) ** 2
                    text = f"{trait}: {share:.0%}, against {usual:.0%} in the other classes"
    return text
