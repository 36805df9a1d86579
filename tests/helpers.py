import contextlib
import functools
import http.server
import io
import subprocess
import sys
import threading
from pathlib import Path

import av
import numpy as np
import pytest
import soxr
from PIL import Image

from handful.media.audio import read_audio
from handful.media.score import Meter, Part, Score, Tempo
from handful.training.pen import notation, strokes

RATE = 44_100
SHARED = Path(__file__).parents[2] / "shared" / "data"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is absent")

FORMATS = {
    "u8.wav": ("wav", "pcm_u8"),
    "s16.wav": ("wav", "pcm_s16le"),
    "s24.wav": ("wav", "pcm_s24le"),
    "f32.wav": ("wav", "pcm_f32le"),
    "f64.wav": ("wav", "pcm_f64le"),
    "s24.aiff": ("aiff", "pcm_s24be"),
    "a.flac": ("flac", "flac"),
    "a.mp3": ("mp3", "libmp3lame"),
    "a.ogg": ("ogg", "vorbis"),
    "a.opus": ("ogg", "libopus"),
    "aac.m4a": ("ipod", "aac"),
    "alac.m4a": ("ipod", "alac"),
}


def encoded(samples, rate=RATE, form="s16.wav", tags=None):
    container, codec = FORMATS[form]
    rows = np.atleast_2d(samples).astype(np.float32)
    if codec == "libopus":
        rows, rate = soxr.resample(rows.T, rate, 48_000).T, 48_000
    if codec == "vorbis":
        rows = np.broadcast_to(rows, (2, rows.shape[1]))  # FFmpeg's own encoder is stereo only.
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(rows)]
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container) as file:
        file.metadata.update(tags or {})
        stream = file.add_stream(codec, rate, {"strict": "experimental"}, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(rows), "fltp", layout)
        frame.sample_rate = rate
        file.mux(stream.encode(frame) + stream.encode(None))
    return buffer.getvalue()


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else encoded(content))
    return path


def tone(hertz=440, seconds=0.5, rate=RATE):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(int(seconds * rate)) / rate)


def samples_of(path):
    return read_audio(path, RATE)


def tree(folder):
    """The visible files under a folder, with their bytes."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.name[0] != ".")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def command(*arguments):
    return [sys.executable, "-m", "handful", *map(str, arguments)]


def run(*arguments, status=0, **options):
    result = subprocess.run(command(*arguments), capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == status, result.stderr
    return result


def symbol(name, seed=0):
    """A handwritten music symbol, dark on white."""
    rng = np.random.default_rng(seed)
    depth = strokes.drawn(rng, notation.SYMBOLS[name](rng), (0.03, 0.05))
    return Image.fromarray(~np.pad(depth, 20))


def photo(hue, seed=0):
    """Soft blobs around one colour."""
    coarse = np.random.default_rng(seed).normal(hue, 50, (16, 16, 3)).clip(0, 255)
    return Image.fromarray(coarse.astype(np.uint8)).resize((160, 120), Image.Resampling.BICUBIC)


def saved(image, form="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, form, **options)
    return buffer.getvalue()


def without_extras(*arguments):
    code = (
        "import sys; sys.modules.update(torch=None, lightning=None, transformers=None, onnx=None);"
        "from handful.cli import main; main()"
    )
    return subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True
    )


@contextlib.contextmanager
def served(folder):
    """The address of a local server for a folder."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def midi_file(*tracks, form=1, division=480):
    """Each track is the bytes of its events, without the end."""
    chunks = (track + b"\x00\xff\x2f\x00" for track in tracks)
    header = b"MThd\0\0\0\x06" + b"".join(n.to_bytes(2) for n in (form, len(tracks), division))
    return header + b"".join(b"MTrk" + len(chunk).to_bytes(4) + chunk for chunk in chunks)


def score_of(beats, pitches=60, velocities=90, *, drums=False, bpm=100, meter=(4, 4), length=0.2):
    notes = np.stack(np.broadcast_arrays(beats, length, pitches, velocities, 0), axis=1)
    return Score.of(notes, [Part(drums=drums)], [Tempo(0, bpm)], [Meter(0, *meter)])


def rock_beat(bars=4, cymbal=42, seed=0):
    """Eighths on a cymbal over a kick and a backbeat, a little loosely."""
    rng = np.random.default_rng(seed)
    bar = [(n / 2, cymbal, 60) for n in range(8)] + [(1, 38, 120), (3, 38, 120)]
    bar += [(0, 36, 85), (2 + seed % 2 / 2, 36, 85)]
    beats, pitches, velocities = np.array(
        [(4 * n + b, *rest) for n in range(bars) for b, *rest in bar]
    ).T
    loose = (beats + rng.normal(0, 0.02, len(beats))).clip(0)
    return score_of(loose, pitches, velocities + rng.integers(-6, 7, len(beats)), drums=True)


def whisper():
    import transformers

    layers = {
        "encoder_layers": 1,
        "decoder_layers": 1,
        "encoder_ffn_dim": 16,
        "decoder_ffn_dim": 16,
    }
    config = transformers.WhisperConfig(d_model=12, **layers)
    return transformers.WhisperModel(config), transformers.WhisperFeatureExtractor()
