"""An exported encoder's weights, back in a network that can be tuned."""

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from handful.encoders.base import Encoder
from handful.encoders.onnx import OnnxEncoder
from handful.errors import HandfulError
from handful.training.export import HALF
from handful.training.networks.layers import M, folded

_QUANTIZED = "_quantized"


def restored(network: M, encoder: Encoder) -> M:
    """A network with the weights that a `folded` one exported, ready to be tuned."""
    network = folded(network).train()
    weights = _exported_weights(encoder) if isinstance(encoder, OnnxEncoder) else {}
    layers = [name.removesuffix("weight") for name in network.state_dict() if "weight" in name]
    if any(f"{layer}weight" not in weights for layer in layers):
        raise HandfulError(f"{encoder.name} is not a network that this recipe can start from")
    # The exporter leaves out a bias of zeros.
    zeros = {f"{layer}bias": torch.zeros(len(weights[f"{layer}weight"])) for layer in layers}
    network.load_state_dict(zeros | weights, strict=False)
    return network


def _exported_weights(encoder: OnnxEncoder) -> dict[str, Tensor]:
    """As floats, by the names that PyTorch gave them."""
    stored = {
        tensor.name.removesuffix(HALF): torch.from_numpy(numpy_helper.to_array(tensor).copy())
        for tensor in onnx.load_from_string(encoder.model).graph.initializer
    }
    for name in [name for name in stored if name.endswith(_QUANTIZED)]:
        plain, steps = name.removesuffix(_QUANTIZED), stored[name]
        scale = stored[f"{name}_scale" if f"{name}_scale" in stored else f"{plain}_scale"]
        stored[plain] = steps * scale.reshape(-1, *[1] * (steps.ndim - 1))
    return stored
