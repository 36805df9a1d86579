"""Networks to ONNX models, checked against PyTorch."""

import logging
import tempfile
from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxruntime import quantization
from torch import Tensor, nn

from handful.encoders.choose import RUN_MODEL_NAME
from handful.encoders.onnx import open_session
from handful.encoders.tracing import BATCH, TOLERANCE, checked, traced, traced_with
from handful.errors import HandfulError
from handful.files import atomic_write
from handful.grooves.models import RUN_DRUMMER_NAME

HALF = ".half"
"""It ends the name of a weight that is stored in 16 bits."""

_QUANTIZED_TOLERANCE = 0.1


def export_encoder(
    network: nn.Module,
    examples: Tensor,
    features: str,
    folder: Path,
    *,
    stranger_similarity: float | None = None,
    eight_bit: bool = False,
) -> None:
    """Writes the run's encoder, after checking it on `examples`: three real inputs or more.

    `eight_bit` convolutions are twice as fast, but only near PyTorch's numbers, and only over the
    ranges that the examples reach. They suit a shipped model, whose examples cover everything.
    """
    model = traced(network, examples, features, stranger_similarity)
    if eight_bit:
        checked(model, network, examples)
        model = _quantized(model, examples)
    _halve_exact_weights(model.graph)
    data = checked(model, network, examples, _QUANTIZED_TOLERANCE if eight_bit else TOLERANCE)
    with atomic_write(folder / RUN_MODEL_NAME) as file:
        file.write(data)


@torch.no_grad()
def export_drummer(
    network: nn.Module,
    inputs: dict[str, tuple[Tensor, list[str]]],
    outputs: list[str],
    description: Mapping[str, object],
    folder: Path,
) -> None:
    """Writes the run's drummer, after checking it on fewer and shorter inputs than it traced."""
    model = traced_with(network, inputs, outputs, description)
    _halve_exact_weights(model.graph)
    data = model.SerializeToString()
    others = {name: x[1:, :-2] if x.ndim > 1 else x[1:] for name, (x, _) in inputs.items()}
    actual = open_session("the exported drummer", data).run(
        None, {name: x.contiguous().numpy() for name, x in others.items()}
    )
    for made, expected in zip(actual, network(*others.values()), strict=True):
        if not np.linalg.norm(made - expected.numpy()) <= TOLERANCE * expected.norm():
            raise HandfulError("the exported drummer differs from PyTorch's")
    with atomic_write(folder / RUN_DRUMMER_NAME) as file:
        file.write(data)


@torch.no_grad()
def round_to_half(network: nn.Module) -> None:
    """So that the exported file is half the size."""
    for weights in network.parameters():
        weights.copy_(weights.half())


def _quantized(model: onnx.ModelProto, examples: Tensor) -> onnx.ModelProto:
    feeds = ({"features": batch.contiguous().numpy()} for batch in examples.split(BATCH))
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, RUN_MODEL_NAME)
        # The quantizer's advice to pre-process goes to the root logger; PyTorch's export did that.
        logging.disable(logging.WARNING)
        try:
            quantization.quantize_static(
                model,
                file,
                SimpleNamespace(get_next=lambda: next(feeds, None)),
                op_types_to_quantize=["Conv", "Relu", "Add"],
                nodes_to_quantize=_convolution_nodes(model.graph),
                per_channel=True,
                # Seven-bit weights cannot overflow on processors without VNNI.
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
            )
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(file)


def _convolution_nodes(graph: onnx.GraphProto) -> list[str]:
    """The convolutions, and the sums and ReLUs that follow them."""
    names, reached = [], set[str]()
    for node in graph.node:
        if node.op_type == "Conv" or (node.op_type in ("Relu", "Add") and reached & {*node.input}):
            names.append(node.name)
            reached.update(node.output)
    return names


def _halve_exact_weights(graph: onnx.GraphProto) -> None:
    """Stores in 16 bits whatever loses nothing by it. ONNX Runtime widens it again on loading."""
    for tensor in graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.ndim >= 2:
            with np.errstate(over="ignore"):
                half = values.astype(np.float16)
            if np.array_equal(half, values):
                name = tensor.name
                tensor.CopyFrom(numpy_helper.from_array(half, name + HALF))
                cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
                graph.node.insert(0, cast)
