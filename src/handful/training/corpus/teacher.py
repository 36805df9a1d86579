"""What Whisper hears in a take. It learned from real recordings, of which the corpus has few."""

from collections.abc import Sequence

import numpy as np
import torch
from torch.nn import functional

from handful.arrays import Floats
from handful.encoders.hub import load_pretrained
from handful.encoders.sound_features import RATE
from handful.training.corpus.effects import levelled

MODEL = "openai/whisper-tiny"

_LONGEST, _LEAD, _TAIL = 4 * RATE, RATE // 20, RATE // 4
_FFT, _HOP = 400, 160


class Teacher:
    """Runs the layers on the take alone, without the usual padding to 30 seconds."""

    def __init__(self, name: str = MODEL) -> None:
        extractor, model = load_pretrained(name, "AutoFeatureExtractor", "audio")
        self._bands = torch.from_numpy(extractor.mel_filters).float().T
        self._model = model.get_encoder().bfloat16()

    @torch.inference_mode()
    def hear(self, takes: Sequence[Floats]) -> Floats:
        """For each take, the mean over time of every layer, scaled to length 1."""
        lengths = torch.tensor([_LEAD + min(len(take), _LONGEST) for take in takes])
        # Few distinct sizes, since each new one is compiled afresh.
        batch = np.zeros((len(takes), (int(lengths.max()) // _TAIL + 2) * _TAIL), np.float32)
        for row, take, length in zip(batch, takes, lengths, strict=True):
            row[_LEAD:length] = 0.5 * levelled(take[:_LONGEST])
        model = self._model
        frames = functional.gelu(model.conv1(self._log_mel(torch.from_numpy(batch))))
        states = [functional.gelu(model.conv2(frames)).mT]
        state = states[0] + model.embed_positions.weight[: states[0].shape[1]]
        for layer in model.layers:
            state = layer(state, None)
            states.append(state)
        states[-1] = model.layer_norm(state)
        heard = (torch.arange(state.shape[1]) * 2 * _HOP <= lengths[:, None]).float()[:, None]
        means = [functional.normalize((heard @ state.float())[:, 0]) for state in states]
        return torch.cat(means, 1).numpy()

    def _log_mel(self, batch: torch.Tensor) -> torch.Tensor:
        spectra = torch.stft(batch, _FFT, _HOP, window=torch.hann_window(_FFT), return_complex=True)
        level = (self._bands @ spectra[..., :-1].abs().square()).clamp(min=1e-10).log10()
        return (level.maximum(level.amax((1, 2), keepdim=True) - 8) / 4 + 1).bfloat16()
