"""Samples that need no decoder, as floats with one row per channel."""

import io
import os
import wave
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from handful.arrays import Floats
from handful.errors import UnreadableError

MIN_RATE, MAX_RATE = 1_000, 1_536_000
MAX_CHANNELS = 64

_BLOCK_SECONDS = 8
_BLOCK_VALUES = 1 << 21


def check_shape(channels: int, rate: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise UnreadableError(f"sample rate {rate} is outside {MIN_RATE} to {MAX_RATE} Hz")
    if channels > MAX_CHANNELS:
        raise UnreadableError(f"{channels} channels are more than the limit of {MAX_CHANNELS}")


def block_length(channels: int, rate: float) -> int:
    return min(int(_BLOCK_SECONDS * rate), _BLOCK_VALUES // channels)


def split_blocks(channels: Floats, rate: float) -> Iterator[tuple[Floats, float]]:
    check_shape(len(channels), rate)
    step = block_length(len(channels), rate)
    for start in range(0, channels.shape[1], step):
        yield channels[:, start : start + step], rate


def short_wav(file: Path | bytes) -> tuple[Floats, int] | None:
    """A short, whole, 16- or 24-bit WAV, as most of a library is. It needs no decoding.

    FFmpeg gives the same samples, but takes ten times as long to make sure of what they are.
    """
    try:
        with wave.open(io.BytesIO(file) if isinstance(file, bytes) else os.fspath(file)) as reader:
            channels, width, rate, frames, *_ = reader.getparams()
            count = frames * channels
            if width not in (2, 3) or not 0 < count <= _BLOCK_VALUES:
                return None
            data = reader.readframes(frames)
    except (wave.Error, EOFError, OSError, RuntimeError):
        return None
    if len(data) != count * width:
        return None
    if width == 2:
        values = np.frombuffer(data, "=i2")
    else:
        values = np.ndarray(count, "<i4", b"\0" + data, strides=3) & ~0xFF
    return as_float(values.reshape(frames, channels).T), rate


def as_float(samples: np.ndarray) -> Floats:
    if samples.dtype.kind == "f":
        with np.errstate(over="ignore"):  # What overflows is refused later, by name.
            return samples.astype(np.float32, copy=False)
    half = 2.0 ** (8 * samples.itemsize - 1)
    scaled: Floats = np.multiply(samples, 1 / half, dtype=np.float32, order="C")
    return scaled - 1 if samples.dtype.kind == "u" else scaled
