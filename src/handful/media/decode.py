"""Audio files through FFmpeg to blocks of samples, one row per channel."""

import io
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import av

from handful.arrays import Floats
from handful.errors import UnreadableError
from handful.media.pcm import as_float, block_length, check_shape

_OPEN_OPTIONS = {
    # FFmpeg's default probing decodes a short file several times over.
    "probesize": "32",
    "analyzeduration": "0",
    # A playlist named .wav must not make FFmpeg open other files or the network.
    "format_whitelist": "wav,w64,aiff,caf,au,flac,wv,ape,mp3,aac,ogg,mov,matroska,asf,amr",
}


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


def decoded_blocks(file: Path | bytes) -> Iterator[tuple[Floats, float]]:
    try:
        with _open(file) as container:
            if not container.streams.audio:
                raise UnreadableError("the file has no audio track")
            for (_, channels, rate), frames in itertools.groupby(_frames(container), _form):
                check_shape(channels, rate)
                for block in _joined(frames, block_length(channels, rate)):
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
