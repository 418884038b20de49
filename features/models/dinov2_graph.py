"""DINOv2-small as an ONNX graph, built from its published weights so that PyTorch is never needed."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors.numpy import load_file

from shotseek.common.arrays import Array

LAYERS = 12
"""The number of transformer blocks in DINOv2-small."""
HEADS = 6
"""The number of attention heads in a block."""
WIDTH = 384
"""The length of a token."""
PATCH_VALUES = 3 * 14 * 14
"""The length of a flattened RGB patch."""
CONTRIB = "com.microsoft"
"""The domain of ONNX Runtime's own fused operators."""
MAX_WEIGHT_CODE = 63
"""Quantised weights use 7 of their 8 bits, because with all 8 the 16-bit sums of products overflow on AVX2."""


class _Builder:
    """Collects a graph's nodes and constants. Methods that add to it take and return the names of tensors."""

    def __init__(self, weights: dict[str, Array], quantised: bool) -> None:
        self.weights = weights
        self.quantised = quantised
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def node(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        """Add an operator with one output. Inputs that are arrays become constants."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, values: Array) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(values), f"weight{len(self.constants)}"))
        return self.constants[-1].name

    def weight_and_bias(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def standardise(self, tokens: str) -> str:
        """Layer normalisation without its gain and shift, which `linear` folds into the next layer."""
        return self.node("LayerNormalization", tokens, np.ones(WIDTH, np.float32), epsilon=1e-6)

    def linear(self, tokens: str, name: str, *, norm: str = "", scale: str = "") -> str:
        """The linear layer `name`. The layer norm `norm` before it, or layer scale `scale` after it, is folded in."""
        matrix, bias = self.weight_and_bias(name)  # (outputs, inputs) and (outputs,)
        if norm:
            gain, shift = self.weight_and_bias(norm)
            bias = bias + matrix @ shift
            matrix = matrix * gain
        if scale:
            matrix = matrix * self.weights[scale][:, None]
            bias = bias * self.weights[scale]
        if not self.quantised:
            return self.node("Add", self.node("MatMul", tokens, matrix.T), bias)
        steps = np.abs(matrix).max(1).clip(1e-12) / MAX_WEIGHT_CODE  # one quantisation step for each output
        codes = np.rint(matrix.T / steps).astype(np.int8)
        no_zero_point = ""
        return self.node("DynamicQuantizeMatMul", tokens, codes, steps, no_zero_point, bias, domain=CONTRIB)

    def block(self, tokens: str, layer: str) -> str:
        """One transformer block, whose weights' names start with `layer`: attention, then the MLP."""
        normalised = self.standardise(tokens)
        projections = [
            self.linear(normalised, f"{layer}.attention.attention.{role}", norm=f"{layer}.norm1")
            for role in ("query", "key", "value")
        ]
        attended = self.node("MultiHeadAttention", *projections, num_heads=HEADS, domain=CONTRIB)
        residual = self.linear(attended, f"{layer}.attention.output.dense", scale=f"{layer}.layer_scale1.lambda1")
        tokens = self.node("Add", tokens, residual)

        hidden = self.linear(self.standardise(tokens), f"{layer}.mlp.fc1", norm=f"{layer}.norm2")
        hidden = self.node("Gelu", hidden, domain=CONTRIB)
        residual = self.linear(hidden, f"{layer}.mlp.fc2", scale=f"{layer}.layer_scale2.lambda1")
        return self.node("Add", tokens, residual)


def dinov2_graph(file: Path, quantised: bool) -> bytes:
    """The serialised graph for the weights in the safetensors `file`. If `quantised`, its blocks compute in 8 bits.

    Its inputs are `patches`, (1, n, 588), and their position embeddings `places`, (1, n, 384). Its output is the
    (1, 1 + n, 384) tokens, the class token first.
    """
    weights = load_file(file)
    graph = _Builder(weights, quantised)
    class_token = weights["embeddings.cls_token"] + weights["embeddings.position_embeddings"][:, :1]
    kernel, bias = graph.weight_and_bias("embeddings.patch_embeddings.projection")
    tokens = graph.node("Add", graph.node("MatMul", "patches", kernel.reshape(WIDTH, -1).T), bias)
    tokens = graph.node("Add", tokens, "places")
    tokens = graph.node("Concat", class_token, tokens, axis=1)
    for layer in range(LAYERS):
        tokens = graph.block(tokens, f"encoder.layer.{layer}")
    tokens = graph.node("LayerNormalization", tokens, *graph.weight_and_bias("layernorm"), epsilon=1e-6)

    inputs = [
        helper.make_tensor_value_info("patches", onnx.TensorProto.FLOAT, [1, "count", PATCH_VALUES]),
        helper.make_tensor_value_info("places", onnx.TensorProto.FLOAT, [1, "count", WIDTH]),
    ]
    outputs = [helper.make_tensor_value_info(tokens, onnx.TensorProto.FLOAT, None)]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(CONTRIB, 1)],
        ir_version=10,
    )
    return bytes(model.SerializeToString())
