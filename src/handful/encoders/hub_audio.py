"""Transformers audio models from Hugging Face, or from a local folder."""

import hashlib

import numpy as np
import torch

from handful.arrays import Floats, unit
from handful.encoders.base import Encoder, Views, audible_samples
from handful.encoders.hub import load_pretrained
from handful.encoders.preparing import Step
from handful.encoders.sound_features import onset
from handful.errors import HandfulError
from handful.media.items import Item

_VIEW_SECONDS = 10
_SHORTEST_SECONDS = 0.1
_WHISPER_FRAMES_PER_SECOND = 50


class HubAudioEncoder(Encoder):
    """The mean over time of every layer, each scaled to the same length."""

    kind = "sound"
    threadsafe = False

    def __init__(self, model_name: str) -> None:
        self.name = f"hf:{model_name}"
        self._extractor, model = load_pretrained(model_name, "AutoFeatureExtractor", "audio")
        if not hasattr(self._extractor, "sampling_rate"):
            raise HandfulError(f"{model_name} is not an audio model, and the inputs are sounds")
        self._rate: int = self._extractor.sampling_rate
        self._is_whisper = model.config.model_type == "whisper"
        self._model = model.get_encoder() if model.config.is_encoder_decoder else model
        self._model = getattr(self._model, "audio_model", self._model).eval()
        digest = hashlib.sha256(f"1 {self._extractor.to_json_string()}".encode())
        for weights in self._model.state_dict().values():
            digest.update(weights.contiguous().numpy().tobytes())
        self.identity = digest.hexdigest()

    def steps(self) -> list[Step]:
        return [self._views]

    def _views(self, item: Item) -> Views | None:
        if (samples := audible_samples(item, self._rate)) is None:
            return None
        samples = samples[max(0, onset(samples) - self._rate // 20) :]
        samples = samples * (0.5 / np.abs(samples).max())
        samples = np.pad(samples, (0, max(0, int(_SHORTEST_SECONDS * self._rate) - len(samples))))
        parts = np.array_split(samples, -(-len(samples) // (_VIEW_SECONDS * self._rate)))
        return Views.evenly(parts)

    def forward(self, views: list[Floats]) -> Floats:
        return np.stack([np.concatenate(self._layers(samples)) for samples in views])

    @torch.inference_mode()
    def _layers(self, samples: Floats) -> list[Floats]:
        inputs = self._extractor(samples, sampling_rate=self._rate, return_tensors="pt")
        inputs.pop("attention_mask", None)
        states = self._model(**inputs, output_hidden_states=True).hidden_states
        if self._is_whisper:
            # Whisper pads everything to 30 seconds; the padding would drown a short sound.
            frames = int(np.ceil(len(samples) / self._rate * _WHISPER_FRAMES_PER_SECOND))
            states = [state[:, :frames] for state in states]
        # Spectrogram models such as CLAP give channels x frequency x time.
        means = [s[0].mean(0) if s.ndim == 3 else s[0].flatten(1).mean(1) for s in states]
        return [unit(mean.numpy()) for mean in means]
