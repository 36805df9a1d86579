import numpy as np
import pytest
import transformers
from helpers import RATE, tone, whisper

import handful


def spectrum(samples, rate):
    power = np.abs(np.fft.rfft(samples, 2 * rate))[:rate] ** 2
    return np.log(np.add.reduceat(power, 2 ** np.arange(5, 14)) / power.sum() + 1e-6)


def test_any_callable_is_an_encoder(examples, samples, tmp_path):
    kit = handful.teach(examples, encoder=spectrum)
    assert kit.classify(samples / "hat-6.wav")[0].label == "hat"
    kit.save(tmp_path / "kit.handful")
    with pytest.raises(handful.HandfulError, match="Python function"):
        handful.load(tmp_path / "kit.handful")
    again = handful.load(tmp_path / "kit.handful", encoder=spectrum)
    assert again.classify(samples) == kit.classify(samples)


def test_a_callable_must_give_one_length():
    with pytest.raises(handful.HandfulError, match="fixed length"):
        handful.embed((tone(), RATE), encoder=lambda samples, rate: samples)


@pytest.mark.parametrize("content", [None, b"not a model"])
def test_a_wrong_encoder_is_refused(tmp_path, content):
    if content:
        (tmp_path / "encoder.onnx").write_bytes(content)
    for choice in (tmp_path, tmp_path / "missing", f"hf:{tmp_path}"):
        with pytest.raises(handful.HandfulError):
            handful.embed((tone(), RATE), encoder=choice)


def wav2vec():
    sizes = {"hidden_size": 48, "intermediate_size": 16, "conv_dim": [8] * 7}
    config = transformers.Wav2Vec2Config(num_hidden_layers=1, **sizes)
    return transformers.Wav2Vec2Model(config), transformers.Wav2Vec2FeatureExtractor()


@pytest.mark.parametrize(("build", "length"), [(whisper, 24), (wav2vec, 96)])
def test_a_transformers_model_is_an_encoder(examples, tmp_path, build, length):
    for part in build():
        part.save_pretrained(tmp_path / "model")
    name = f"hf:{tmp_path / 'model'}"
    inputs = [(tone(seconds=seconds), RATE) for seconds in (0.002, 25)]
    assert handful.embed(inputs, encoder=name).shape == (2, length)
    kit = handful.teach({c: examples / c / f"{c}-1.wav" for c in ("hat", "bass")}, encoder=name)
    kit.save(tmp_path / "kit.handful")
    assert (
        handful.load(tmp_path / "kit.handful").classify(examples / "hat/hat-1.wav")[0].label
        == "hat"
    )
