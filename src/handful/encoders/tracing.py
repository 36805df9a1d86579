"""A PyTorch network to an ONNX encoder that is checked against it."""

import json
import logging
import warnings
from collections.abc import Mapping

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from handful.encoders.onnx import METADATA_KEY, OnnxEncoder
from handful.errors import HandfulError

BATCH, TOLERANCE = 32, 1e-3


def traced(
    network: nn.Module, examples: Tensor, features: str, stranger_similarity: float | None
) -> onnx.ModelProto:
    description = {"features": features, "stranger_similarity": stranger_similarity}
    inputs = {"features": (examples[:2].contiguous(), ["batch"])}
    return traced_with(network, inputs, ["vectors"], description)


def traced_with(
    network: nn.Module,
    inputs: dict[str, tuple[Tensor, list[str]]],
    outputs: list[str],
    description: Mapping[str, object],
) -> onnx.ModelProto:
    """Each input is an example, with names for its first dimensions, which may vary."""
    network.eval().to(memory_format=torch.contiguous_format)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        program = torch.onnx.export(
            network,
            tuple(example for example, _ in inputs.values()),
            input_names=list(inputs),
            output_names=outputs,
            dynamic_shapes=tuple(dict(enumerate(names)) for _, names in inputs.values()),
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter notes stack traces, with the paths of the machine that it ran on.
    for parts in ([graph], graph.node, graph.value_info, graph.input, graph.output):
        for part in parts:
            del part.metadata_props[:]
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(description)})
    return model


@torch.no_grad()
def checked(
    model: onnx.ModelProto, network: nn.Module, examples: Tensor, tolerance: float = TOLERANCE
) -> bytes:
    """The model's bytes, if its error on the examples is a small enough share of the vectors."""
    data: bytes = model.SerializeToString()
    encoder, batches = OnnxEncoder("the exported encoder", data), examples.split(BATCH)
    expected = torch.cat([network(batch) for batch in batches]).numpy()
    actual = np.concatenate([encoder.forward(list(batch.numpy())) for batch in batches])
    error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
    if not error <= tolerance:
        raise HandfulError(f"the exported encoder differs from PyTorch's by {error:.1%}")
    return data
