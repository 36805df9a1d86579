from types import SimpleNamespace

import numpy as np
import pytest
import torch
from helpers import tone, whisper

import handful
from handful.training.corpus import build, drum_synth, effects, hand_drum, textures
from handful.training.corpus.teacher import Teacher
from handful.training.corpus.voice import Voice
from handful.training.losses import Imitation
from handful.training.recipes import sound_corpus

SOURCES = {
    **{name: lambda rng, drum=drum: lambda: drum(rng) for name, drum in drum_synth.DRUMS.items()},
    **{source.__name__: source for source in (*textures.TEXTURES, drum_synth.struck_object)},
    "hand drum": lambda rng: hand_drum.strokes(rng, 1)[0],
}


@pytest.fixture
def teacher(tmp_path):
    for part in whisper():
        part.save_pretrained(tmp_path / "whisper")
    return Teacher(str(tmp_path / "whisper"))


@pytest.mark.parametrize("name", SOURCES)
def test_synthesis_is_audible_and_seeded(name):
    def take(seed):
        rng = np.random.default_rng(seed)
        recorded = effects.Studio.random(rng, 3, 0.5).record(SOURCES[name](rng)())
        return effects.edited(rng, recorded, (-60, -40))

    for seed in range(4):
        assert 0.1 < np.abs(take(seed)).max() < 3
    np.testing.assert_array_equal(take(0), take(0))


def test_the_teacher_hears_a_take_alike_at_any_gain(teacher):
    loud, quiet, other = teacher.hear([tone(200), tone(200) / 50, tone(3000, seconds=6)])
    assert np.linalg.norm(loud - quiet) < 0.05 * np.linalg.norm(loud - other)


def test_imitation_learns_the_teachers_directions():
    torch.manual_seed(0)
    vectors = torch.randn(200, 8)
    taught = 3 + vectors @ torch.randn(8, 20)
    loss = Imitation(8, taught, directions=8)
    optimizer, before = torch.optim.Adam(loss.parameters(), 0.05), loss(vectors, taught).item()
    for _ in range(100):
        optimizer.zero_grad()
        (after := loss(vectors, taught)).backward()
        optimizer.step()
    assert after.item() < 0.02 < 0.5 < before


def test_the_recipe_trains_and_exports_from_its_shards(tmp_path, monkeypatch, examples, teacher):
    def voices(materials, rng):
        while True:
            number = rng.integers(120)
            kind = f"program {number}" if family == "notes" else f"key /{number}"
            yield Voice(kind, drum_synth.struck_object(rng))

    (tmp_path / "takes-240").mkdir()
    materials = SimpleNamespace(teacher=teacher)
    for family, module in build.FAMILIES.items():
        monkeypatch.setattr(module, "voices", voices)
        monkeypatch.setattr(module, "TAKES", 3)
        build.record(build.Shard(tmp_path / "takes-240", family, 0), materials, 240)
    monkeypatch.setattr(sound_corpus, "_VOICES_PER_BATCH", dict.fromkeys(build.FAMILIES, 4))
    settings = {"steps": 3, "shards": {}, "shard_takes": 240, "readout_voices": 50}
    result = handful.train("sound-corpus", data=tmp_path, out=tmp_path / "run", **settings)
    assert result.accuracy > 0.5
    assert handful.embed(examples / "hat", encoder=result).shape == (5, 768)
