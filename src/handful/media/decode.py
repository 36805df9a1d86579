"""Audio files to blocks of samples, one row per channel."""

import io
import itertools
import os
import wave
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import numpy as np

from handful.arrays import Floats
from handful.errors import UnreadableError

MIN_RATE, MAX_RATE = 1_000, 1_536_000
MAX_CHANNELS = 64

_BLOCK_SECONDS = 8
_BLOCK_VALUES = 1 << 21
_OPEN_OPTIONS = {
    # FFmpeg's default probing decodes a short file several times over.
    "probesize": "32",
    "analyzeduration": "0",
    # A playlist named .wav must not make FFmpeg open other files or the network.
    "format_whitelist": "wav,w64,aiff,caf,au,flac,wv,ape,mp3,aac,ogg,mov,matroska,asf,amr",
}


def check_shape(channels: int, rate: float) -> None:
    if not MIN_RATE <= rate <= MAX_RATE:
        raise UnreadableError(f"sample rate {rate} is outside {MIN_RATE} to {MAX_RATE} Hz")
    if channels > MAX_CHANNELS:
        raise UnreadableError(f"{channels} channels are more than the limit of {MAX_CHANNELS}")


def _block_length(channels: int, rate: float) -> int:
    return min(int(_BLOCK_SECONDS * rate), _BLOCK_VALUES // channels)


def split_blocks(channels: Floats, rate: float) -> Iterator[tuple[Floats, float]]:
    check_shape(len(channels), rate)
    step = _block_length(len(channels), rate)
    for start in range(0, channels.shape[1], step):
        yield channels[:, start : start + step], rate


def file_blocks(file: Path | bytes) -> Iterator[tuple[Floats, float]]:
    """A few seconds at a time, each with its sample rate."""
    plain = _short_pcm(file)
    return split_blocks(*plain) if plain else _decoded_blocks(file)


def _short_pcm(file: Path | bytes) -> tuple[Floats, int] | None:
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


def stated_seconds(file: Path | bytes) -> float:
    """The length that a file claims, or 0. It is good enough for a progress bar."""
    try:
        with _open(file) as container:
            stream = container.streams.audio[0]
            return float((stream.duration or 0) * (stream.time_base or 0))
    except (av.FFmpegError, OSError, IndexError):
        return 0


def _open(file: Path | bytes) -> "av.container.InputContainer":
    # The prefix keeps a name such as "http:kick.wav" a file name.
    handle = io.BytesIO(file) if isinstance(file, bytes) else f"file:{os.fspath(file)}"
    return av.open(handle, "r", container_options=_OPEN_OPTIONS)


def _decoded_blocks(file: Path | bytes) -> Iterator[tuple[Floats, float]]:
    try:
        with _open(file) as container:
            if not container.streams.audio:
                raise UnreadableError("the file has no audio track")
            for (_, channels, rate), frames in itertools.groupby(_frames(container), _form):
                check_shape(channels, rate)
                for block in _joined(frames, _block_length(channels, rate)):
                    yield block, rate
    except (FileNotFoundError, PermissionError) as error:
        raise UnreadableError(str(error.strerror).lower()) from error
    except (av.FFmpegError, OSError) as error:
        size = len(file) if isinstance(file, bytes) else file.stat().st_size
        cause = "not audio in a known format, or damaged" if size else "the file is empty"
        raise UnreadableError(cause) from error


def _form(frame: av.AudioFrame) -> tuple[str, int, int]:
    return frame.format.name, frame.layout.nb_channels, frame.sample_rate


def _frames(container: "av.container.InputContainer") -> Iterator[av.AudioFrame]:
    """Decoded frames. Like a player, it steps over a stray bad packet, such as a trailing tag."""
    stream = container.streams.audio[0]
    if stream.codec_context is None:
        raise UnreadableError("the audio is in a codec that cannot be decoded")
    stream.codec_context.thread_count = 1
    good = bad = 0
    for packet in container.demux(stream):
        try:
            frames = stream.decode(packet)
        except av.InvalidDataError:
            bad += 1
            continue
        good += len(frames)
        yield from frames
    if bad > max(1, good // 10) or (bad and not good):
        raise UnreadableError(f"the audio is damaged: {bad} packets cannot be decoded")
    if not good:
        raise UnreadableError("the file holds no samples")


def _joined(frames: Iterable[av.AudioFrame], length: int) -> Iterator[Floats]:
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        while queue.samples >= length and (block := queue.read(length)):
            yield _frame_channels(block)
    if block := queue.read():
        yield _frame_channels(block)


def _frame_channels(frame: av.AudioFrame) -> Floats:
    values = frame.to_ndarray()
    return as_float(values if frame.format.is_planar else values.reshape(frame.samples, -1).T)


def as_float(samples: np.ndarray) -> Floats:
    if samples.dtype.kind == "f":
        with np.errstate(over="ignore"):  # What overflows is refused later, by name.
            return samples.astype(np.float32, copy=False)
    half = 2.0 ** (8 * samples.itemsize - 1)
    scaled: Floats = np.multiply(samples, 1 / half, dtype=np.float32, order="C")
    return scaled - 1 if samples.dtype.kind == "u" else scaled
