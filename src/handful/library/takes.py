"""A take from a microphone, cut into the sounds in it."""

import numpy as np

from handful.errors import HandfulError, UnreadableError
from handful.media.encode import encode_audio
from handful.media.items import Item
from handful.media.pauses import short_power, sounds_between_pauses
from handful.media.spectra import RATE
from handful.media.stretches import Tape, sound_of

MAX_TAKE_SECONDS = 120

_PAUSE, _LEAD, _TAIL = 0.2, 0.02, 0.09
_FAINTEST, _OVER_HISS = 1 / 50, 6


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
    # The click of the button that started the take is too faint to be an example.
    sounds = sounds_between_pauses(power, floor=_OVER_HISS * hiss, pause=_PAUSE, faintest=_FAINTEST)
    clips = (
        samples[max(0, round((a - _LEAD) * RATE)) : round((b + _TAIL) * RATE)] for a, b in sounds
    )
    return [encode_audio(clip, RATE) for clip in clips]
