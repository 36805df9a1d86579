"""Audio files and arrays to mono samples, in bounded memory."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr
from numpy.typing import ArrayLike

from handful.arrays import Floats
from handful.errors import UnreadableError
from handful.media.pcm import as_float, check_shape, short_wav, split_blocks

KEPT_SECONDS = 128

# Sums of squares must still fit a 32-bit float.
_LOUDEST = 1e14


@dataclass(frozen=True, eq=False)
class Audio:
    """Samples with their rate: `Audio(samples, 44100)`, mono or with channels on either axis."""

    samples: ArrayLike
    rate: float

    def channels(self) -> Floats:
        """The samples as floats, one row per channel."""
        try:
            samples = np.asarray(self.samples)
        except ValueError as error:
            raise UnreadableError("the samples are not a regular array") from error
        if samples.dtype.kind not in "iuf" or samples.ndim not in (1, 2):
            raise UnreadableError("samples must be numbers, in one or two dimensions")
        if samples.size == 0:
            raise UnreadableError("the array holds no samples")
        rows = np.atleast_2d(samples)
        rows = rows.T if rows.shape[0] > rows.shape[1] else rows
        check_shape(len(rows), self.rate)
        return as_float(rows)


def read_audio(audio: Path | bytes | Audio, rate: int) -> Floats:
    """Mono samples at `rate`, without leading digital silence or a DC offset.

    Of a recording longer than `KEPT_SECONDS`, loud stretches from all over it are kept.
    """
    blocks = _resampled(_sounding(mono_blocks(audio)), rate)
    kept = _thinned(blocks, KEPT_SECONDS * rate)
    return kept[0] if len(kept) == 1 else np.concatenate([np.zeros(0, np.float32), *kept])


def stream_audio(audio: Path | bytes | Audio, rate: int) -> Iterator[Floats]:
    """All of a recording as mono samples at `rate`, a block at a time, on its own clock."""
    for native, group in itertools.groupby(mono_blocks(audio), lambda block: block[1]):
        stream = soxr.ResampleStream(native, rate, 1, quality="MQ")
        for block, _ in group:
            yield stream.resample_chunk(np.ascontiguousarray(block))
        yield stream.resample_chunk(np.zeros(0, np.float32), last=True)


def mono_blocks(audio: Path | bytes | Audio) -> Iterator[tuple[Floats, float]]:
    """A few seconds at a time, each with its sample rate."""
    for channels, rate in _blocks(audio):
        if not -_LOUDEST < channels.min() <= channels.max() < _LOUDEST:
            raise UnreadableError("some samples are NaN, infinite or absurdly large")
        yield _mix_down(channels), rate


def _blocks(audio: Path | bytes | Audio) -> Iterator[tuple[Floats, float]]:
    if isinstance(audio, Audio):
        return split_blocks(audio.channels(), audio.rate)
    if plain := short_wav(audio):
        return split_blocks(*plain)
    # Loading FFmpeg takes a tenth of a short command's time.
    from handful.media.decode import decoded_blocks

    return decoded_blocks(audio)


def _mix_down(channels: Floats) -> Floats:
    """The mean of the channels, after flipping any that would cancel the loudest."""
    if len(channels) == 1:
        mono: Floats = channels[0]
        return mono
    energy = np.array([channel @ channel for channel in channels])
    agreement = channels @ channels[energy.argmax()]
    opposed = agreement < -0.5 * np.sqrt(energy) * np.sqrt(energy.max())
    # The first channel keeps its sign, so that blocks join whichever channel is loudest in each.
    mono = (np.where(opposed != opposed[0], -1, 1) / len(channels)).astype(np.float32) @ channels
    return mono


def _sounding(blocks: Iterator[tuple[Floats, float]]) -> Iterator[tuple[Floats, float]]:
    for block, rate in blocks:
        # A block that never moves is silent too, at whatever level it sits.
        if block[0] != block[-1] or block.min() != block.max():
            yield block[0 if block[0] else np.argmax(block != 0) :], rate
            yield from blocks


def _resampled(blocks: Iterable[tuple[Floats, float]], rate: int) -> Iterator[Floats]:
    for native, group in itertools.groupby(blocks, lambda block: block[1]):
        stream = soxr.ResampleStream(native, rate, 1, quality="MQ")
        # Silence on both sides lets the filter ring out, as it would in a padded file.
        margin = np.zeros(round(native / 100), np.float32)
        samples = (block for block, _ in group)
        first = next(samples)
        offset = _dc_offset(first, native)
        held = np.concatenate([margin, first - offset])
        for block in samples:
            yield stream.resample_chunk(held)
            held = block - offset
        yield stream.resample_chunk(np.concatenate([held, margin]), last=True)


def _dc_offset(samples: Floats, rate: float) -> float:
    """The typical level of a twentieth of a second. A plain mean would follow one lopsided hit."""
    size = int(rate / 20)
    if (count := len(samples) // size) < 5:
        return 0.0
    return (
        float(np.sort(samples[: count * size].reshape(count, size).sum(axis=1))[count // 2]) / size
    )


def _thinned(blocks: Iterable[Floats], limit: int) -> list[Floats]:
    """All blocks or, past `limit` samples, the loudest of each equal stretch."""
    kept: dict[int, Floats] = {}
    span = 1
    for position, block in enumerate(blocks):
        _keep_louder(kept, position // span, block)
        if sum(map(len, kept.values())) > limit:
            span *= 2
            crowded, kept = kept, {}
            for stretch, survivor in crowded.items():
                _keep_louder(kept, stretch // 2, survivor)
    return list(kept.values())


def _keep_louder(kept: dict[int, Floats], stretch: int, block: Floats) -> None:
    if stretch not in kept or block @ block > kept[stretch] @ kept[stretch]:
        kept[stretch] = block
