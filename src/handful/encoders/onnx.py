"""Encoders stored as ONNX: the shipped ones, and those that `handful train` exports."""

import hashlib
import json
from typing import Any

import numpy as np

from handful.arrays import Floats
from handful.encoders.base import Encoder
from handful.encoders.features import FEATURES
from handful.encoders.preparing import Step
from handful.errors import HandfulError

METADATA_KEY = "handful"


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

    def steps(self) -> list[Step]:
        return FEATURES[self.features].steps(self.side)

    def forward(self, views: list[Floats]) -> Floats:
        vectors: Floats = self._session.run(None, {"features": np.array(views)})[0]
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
