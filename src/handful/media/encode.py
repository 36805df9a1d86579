"""Mono samples to the bytes of an audio file."""

import io

import numpy as np

from handful.arrays import Floats

_CONTAINERS = {"pcm_s16le": "wav", "libmp3lame": "mp3", "aac": "adts", "libopus": "ogg"}
_FASTEST = {
    "libmp3lame": {"compression_level": "8"},
    "aac": {"aac_coder": "fast"},
    "libopus": {"compression_level": "0"},
}


def encode_audio(
    samples: Floats, rate: int, codec: str = "pcm_s16le", bit_rate: int = 64_000
) -> bytes:
    import av

    buffer = io.BytesIO()
    with av.open(buffer, "w", format=_CONTAINERS[codec]) as container:
        stream = container.add_stream(
            codec, rate, _FASTEST.get(codec), layout="mono", bit_rate=bit_rate
        )
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
        frame.sample_rate = rate
        container.mux(stream.encode(frame) + stream.encode(None))
    return buffer.getvalue()
