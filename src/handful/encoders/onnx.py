"""Encoders stored as ONNX: the shipped ones, and those that `handful train` exports."""

import hashlib
import importlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from handful.arrays import Floats
from handful.encoders import mel_features, sound_features
from handful.encoders.base import Encoder, Views, audible_samples
from handful.errors import HandfulError
from handful.media.items import Item
from handful.media.kinds import Kind
from handful.media.notation import read_score

METADATA_KEY = "handful"
MELODY_TRAITS = "melody-traits-1"


@dataclass(frozen=True)
class Features:
    """`views` also gets the last dimension of the model's input."""

    kind: Kind
    views: Callable[[Item, int], Views | None]


def _pictures(item: Item, side: int) -> Views | None:
    if (samples := audible_samples(item, sound_features.RATE)) is None:
        return None
    stretches, weights = sound_features.windows(samples)
    return Views([sound_features.picture(stretch) for stretch in stretches], weights)


def _mel_seconds(item: Item, side: int) -> Views | None:
    if (samples := audible_samples(item, mel_features.RATE)) is None:
        return None
    return Views.evenly([mel_features.mel_power(x) for x in mel_features.excerpts(samples)])


def _image_features(name: str) -> Features:
    def views(item: Item, side: int) -> Views | None:
        # Work on sounds should not wait for Pillow to load.
        from handful.encoders import image_features

        array = getattr(image_features, name)(item, side)
        return None if array is None else Views.evenly([array])

    return Features("image", views)


def _score_features(module: str, name: str) -> Features:
    def views(item: Item, side: int) -> Views | None:
        measure = getattr(importlib.import_module(f"handful.encoders.melody.{module}"), name)
        array = measure(read_score(item.file()))
        return None if array is None else Views.evenly([array])

    return Features("melody", views)


# A model names its features. Users' files hold such models, so a name never changes its meaning.
FEATURES = {
    "sound-picture-1": Features("sound", _pictures),
    "mel-second-1": Features("sound", _mel_seconds),
    "ink-1": _image_features("ink_square"),
    "photo-1": _image_features("photo_square"),
    "centre-crop-1": _image_features("centre_crop"),
    MELODY_TRAITS: _score_features("features", "score_features"),
    "melody-steps-1": _score_features("steps", "one_hot_steps"),
}


class OnnxEncoder(Encoder):
    """A model that `travels` is stored in the classifiers that use it."""

    def __init__(self, name: str, model: bytes, *, travels: bool = True) -> None:
        self.name = name
        self.identity = hashlib.sha256(model).hexdigest()
        self.model = model
        self._travels = travels
        self._session = open_session(name, model)
        try:
            metadata = self._session.get_modelmeta().custom_metadata_map
            description = json.loads(metadata[METADATA_KEY])
            self.features = str(description["features"])
            stranger = description["stranger_similarity"]
            self.stranger_similarity = None if stranger is None else float(stranger)
            self.side = int(self._session.get_inputs()[0].shape[-1])
        except (LookupError, TypeError, ValueError) as error:
            raise HandfulError(f"{name} was not exported by `handful train`") from error
        if self.features not in FEATURES:
            raise HandfulError(f"{name} needs a newer Handful, with '{self.features}' features")
        self.kind = FEATURES[self.features].kind

    def prepare(self, item: Item) -> Views | None:
        return FEATURES[self.features].views(item, self.side)

    def forward(self, views: list[Floats]) -> Floats:
        vectors: Floats = self._session.run(None, {"features": np.stack(views)})[0]
        return vectors

    def packed(self) -> bytes | None:
        return self.model if self._travels else None


def open_session(name: str, model: bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Files are spread over threads, which beats spreading one small network.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    try:
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise HandfulError(f"{name} is not a usable ONNX model") from error
