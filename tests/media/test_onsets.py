import numpy as np
import pytest
from beats import BAR, RATE, played
from helpers import encoded

from handful import Audio
from handful.media import stretches
from handful.media.onsets import find_onsets


@pytest.mark.parametrize("form", ["s16.wav", "a.mp3", "a.flac"])
def test_hits_are_found_on_the_recordings_own_clock(form):
    samples, events = played(BAR * 2)
    times, _ = find_onsets(encoded(samples, RATE, form))
    np.testing.assert_allclose(times, sorted({start for start, *_ in events}), atol=0.005)


def test_loudness_is_in_decibels_and_a_hit_on_the_first_sample_counts():
    hit = played(["snare"])[0][RATE // 5 :]
    times, loudness = find_onsets(Audio(np.concatenate([hit, hit / 10]), RATE))
    np.testing.assert_allclose(times, [0, len(hit) / RATE], atol=0.005)
    assert loudness[0] - loudness[1] == pytest.approx(20, abs=1)


def test_noise_and_silence_have_no_onsets():
    noise = np.random.default_rng(0).normal(size=20 * RATE) / 10
    for samples in (noise, noise + 0.5, noise[:9], np.zeros(RATE), np.r_[np.zeros(RATE), noise]):
        assert len(find_onsets(Audio(samples, RATE))[0]) == 0


def test_onsets_do_not_depend_on_where_stretches_fall(monkeypatch):
    audio = Audio(played(BAR * 10)[0], RATE)
    whole = find_onsets(audio)
    monkeypatch.setattr(stretches, "STRETCH_SECONDS", 7)
    np.testing.assert_allclose(find_onsets(audio), whole, atol=1e-4)
