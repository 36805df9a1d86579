import contextlib
import io
import tracemalloc
import wave

import numpy as np
import pytest
from helpers import FORMATS, RATE, SHARED, encoded, needs_shared, tone, write
from hypothesis import given, strategies

from handful.errors import UnreadableError
from handful.media import decode, pcm
from handful.media.audio import KEPT_SECONDS, Audio, read_audio


def pitch(samples):
    return np.abs(np.fft.rfft(samples, 32_000)).argmax() / 2


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("name", ["sound.WAV", "grüße 音.mp3", "no-extension"])
def test_every_format_opens_whatever_its_name(tmp_path, form, name):
    stereo = np.stack([tone(), tone()])
    samples = read_audio(write(tmp_path / name, encoded(stereo, form=form)), 16_000)
    assert pitch(samples) == 440
    assert np.abs(samples).max() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("rate", [8000, 11_025, 96_000, 192_000])
def test_any_rate_keeps_its_pitch(rate):
    assert pitch(read_audio(encoded(tone(rate=rate), rate), 16_000)) == 440


@pytest.mark.parametrize("gains", [(1, -1), (0, 1), (1, -1, 1, 0, -1, 1)])
def test_channels_never_cancel(gains):
    samples = read_audio(encoded(np.outer(gains, tone())), 16_000)
    assert np.abs(samples).max() > 0.2


def test_arrays_may_be_integers_with_channels_on_either_axis():
    stereo = np.stack([tone(), tone()])
    plain = read_audio(Audio(tone(), RATE), 16_000)
    for array in (stereo, stereo.T, (stereo.T * 32768).astype(np.int16)):
        np.testing.assert_allclose(read_audio(Audio(array, RATE), 16_000), plain, atol=1e-3)


def test_a_dc_offset_is_removed():
    assert abs(read_audio(Audio(tone() + 0.3, RATE), 16_000).mean()) < 0.01


@pytest.mark.parametrize(
    ("audio", "cause"),
    [
        (b"", "empty"),
        (b"just some text" * 50, "not audio"),
        (encoded(tone())[:44], "no samples|not audio"),
        (Audio(np.array([0.1, np.nan]), RATE), "NaN"),
        (Audio(tone(), 0), "sample rate"),
        (Audio(np.zeros((2, 2, 2)), RATE), "dimensions"),
        (Audio([], RATE), "no samples"),
        (Audio(np.ones((100, 100)), RATE), "channels"),
    ],
    ids=range(8),
)
def test_bad_audio_is_refused_with_its_cause(audio, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_audio(audio, 16_000)


def test_a_playlist_named_as_a_sound_opens_no_other_file(tmp_path):
    write(tmp_path / "other.wav", tone())
    playlist = write(tmp_path / "list.wav", b"ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(UnreadableError):
        read_audio(playlist, 16_000)


def test_junk_after_an_mp3_is_stepped_over():
    assert pitch(read_audio(encoded(tone(), form="a.mp3") + b"APETAGEX" * 40, 16_000)) == 440


def test_a_long_recording_keeps_its_loudest_part_in_bounded_memory(tmp_path):
    long = np.random.default_rng(0).normal(0, 1e-3, 8000 * 1800).astype(np.float32)
    long[8000 * 1234 :][:4000] = tone(rate=8000)
    path = write(tmp_path / "long.wav", encoded(long, 8000))
    tracemalloc.start()
    samples = read_audio(path, 16_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(samples) <= KEPT_SECONDS * 16_000
    assert np.abs(samples).max() > 0.4
    assert peak < 30e6


@given(strategies.sampled_from(list(FORMATS)), strategies.integers(0, 2**32))
def test_a_damaged_file_gives_finite_samples_or_a_clear_error(form, seed):
    rng = np.random.default_rng(seed)
    data = np.frombuffer(encoded(tone(seconds=0.2), form=form), np.uint8).copy()
    data[rng.integers(min(len(data), rng.choice([60, 10**6])), size=4)] = rng.integers(256, size=4)
    with contextlib.suppress(UnreadableError):
        assert np.isfinite(read_audio(data.tobytes(), 16_000)).all()


@needs_shared
def test_a_tag_that_is_not_utf8_does_no_harm():
    assert read_audio(SHARED / "latin1-tag.wav", 16_000).any()


@pytest.mark.parametrize("bits", [16, 24])
def test_a_short_wav_gives_the_samples_that_ffmpeg_gives(bits):
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((2, bits // 8, RATE, 0, "NONE", ""))
        file.writeframes(np.random.default_rng(0).bytes(6000))
    ((expected, _),) = decode.decoded_blocks(buffer.getvalue())
    np.testing.assert_array_equal(pcm.short_wav(buffer.getvalue())[0], expected)
