import struct

import numpy as np
import pytest
from helpers import RATE, samples_of, tone, write

import handful
from handful.grooves.hits import Hit
from handful.grooves.kit import VOICES
from handful.grooves.playback import choose_kit, rendered


def played(drum, kit=None):
    return rendered([Hit(0.5, 1, drum, 100)], 1, choose_kit(kit)[0])


def strongest_hertz(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * RATE / len(samples)


def soundfont():
    """One kit, whose kick is a 200 Hz sample tuned up an octave."""

    def chunk(name, body):
        return name + len(body).to_bytes(4, "little") + body

    def table(form, *rows):
        return b"".join(struct.pack("<" + form, *row) for row in rows)

    samples = (tone(200, rate=22_050) * 30_000).astype("<i2")
    tables = {
        b"phdr": table("20x3H12x", (0, 128, 0), (0, 0, 1)),
        b"pbag": table("2H", (0, 0), (1, 0)),
        b"pgen": table("Hh", (41, 0)),
        b"inst": table("20xH", (0,), (1,)),
        b"ibag": table("2H", (0, 0), (3, 0)),
        b"igen": table("Hh", (43, 36 << 8 | 36), (51, 12), (53, 0)),
        b"shdr": table("20x5IBb2xH", (0, len(samples), 0, 0, 22_050, 36, 0, 1)),
    }
    lists = chunk(b"LIST", b"sdta" + chunk(b"smpl", samples.tobytes()))
    lists += chunk(b"LIST", b"pdta" + b"".join(chunk(*pair) for pair in tables.items()))
    return chunk(b"RIFF", b"sfbk" + lists)


@pytest.mark.parametrize("drum", VOICES)
def test_each_built_in_drum_starts_on_time(drum):
    samples = played(drum)
    assert not samples[: RATE // 2].any()
    assert 0.1 < np.abs(samples[RATE // 2 :][:500]).max() < 1


def test_a_closed_hat_stops_an_open_one():
    ringing = [Hit(0, 0, "open hat", 100)]
    choked = rendered([*ringing, Hit(0.2, 0, "pedal hat", 30)], 1)
    assert (
        np.abs(choked[RATE // 2 :]).max() < 0.01 * np.abs(rendered(ringing, 1)[RATE // 2 :]).max()
    )


def test_own_samples_are_found_by_name_or_by_folder(tmp_path):
    write(tmp_path / "BD 01.wav", tone(300))
    write(tmp_path / "Snares" / "38.wav", tone(700))
    heard = [strongest_hertz(played(drum, tmp_path)) for drum in ("kick", "snare", "side stick")]
    assert heard == pytest.approx([300, 700, 700], abs=3)
    assert np.array_equal(played("ride", tmp_path), played("ride"))
    with pytest.raises(handful.HandfulError, match="is an input"):
        handful.groove("x.x.").save_audio(tmp_path / "BD 01.wav", kit=tmp_path)


def test_a_soundfont_plays_its_kit_and_a_damaged_one_is_named(tmp_path):
    file = write(tmp_path / "kit.sf2", soundfont())
    assert strongest_hertz(played("kick", file)) == pytest.approx(400, abs=3)
    for cut in (0, 30, -20, -70):
        with pytest.raises(handful.HandfulError, match="damaged"):
            played("kick", write(tmp_path / f"{cut}.sf2", soundfont()[:cut]))


@pytest.mark.parametrize("name", ["a.wav", "a.MP3"])
def test_the_audio_lasts_the_whole_bar(tmp_path, name):
    handful.groove("x...x...........", bpm=60).save_audio(tmp_path / name)
    assert len(samples_of(tmp_path / name)) > 3.95 * RATE
