"""A take from a microphone, cut into the sounds in it."""

import numpy as np

from handful.errors import HandfulError, UnreadableError
from handful.fewshot.finding.lessons import STEP, short_power
from handful.media.encode import encode_audio
from handful.media.items import Item
from handful.media.spectra import RATE
from handful.media.stretches import Tape, merged, sound_of

MAX_TAKE_SECONDS = 120

_PAUSE, _LEAD, _TAIL = 0.2, 0.02, 0.1
_FAINTEST, _RANGE, _OVER_HISS = 1 / 50, 1 / 1000, 6


def split_take(take: Item, *, at_pauses: bool = True) -> list[bytes]:
    """A WAV file for each sound between pauses. A steady sound is left whole."""
    try:
        samples = Tape(sound_of(take)).cut(0, MAX_TAKE_SECONDS * RATE)
    except UnreadableError as error:
        raise HandfulError(f"{take.name}: {error}") from error
    if not samples.any():
        raise HandfulError("the recording is silent. Is the microphone muted?")
    power = short_power(samples)
    hiss = float(np.quantile(power, 0.1))
    if not at_pauses or power.max() < _OVER_HISS**2 * hiss:
        return [encode_audio(samples, RATE)]
    loud = np.flatnonzero(power >= max(power.max() * _RANGE, _OVER_HISS * hiss)) * (STEP / RATE)
    clips = (
        samples[max(0, round((start - _LEAD) * RATE)) : round((end - _PAUSE + _TAIL) * RATE)]
        for start, end in merged((time, time + _PAUSE) for time in loud.tolist())
    )
    # The click of the button that started the take is no example.
    heard = (clip for clip in clips if short_power(clip).max() >= power.max() * _FAINTEST)
    return [encode_audio(clip, RATE) for clip in heard]
