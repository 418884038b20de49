"""DINOv2-small as an ONNX graph, built from its published weights so that PyTorch is never needed."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors.numpy import load_file

from shotseek.common.arrays import Array

LAYERS, HEADS, WIDTH, PATCH_VALUES = 12, 6, 384, 3 * 14 * 14
CONTRIB = "com.microsoft"
WEIGHT_LEVELS = 63  # 7 bits: with 8, AVX2's 16-bit sums of products overflow


class _Builder:
    def __init__(self, weights: dict[str, Array], quantised: bool) -> None:
        self.weights, self.quantised = weights, quantised
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def node(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [output := f"value{len(self.nodes)}"], **attributes))
        return output

    def constant(self, values: Array) -> str:
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(values), f"weight{len(self.constants)}"))
        return self.constants[-1].name

    def pair(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def standardise(self, tokens: str) -> str:
        return self.node("LayerNormalization", tokens, np.ones(WIDTH, np.float32), epsilon=1e-6)

    def linear(self, tokens: str, name: str, *, norm: str = "", scale: str = "") -> str:
        """A linear layer, with the gain of the norm before it or the layer scale after it folded in."""
        matrix, bias = self.pair(name)
        if norm:
            gain, shift = self.pair(norm)
            matrix, bias = matrix * gain, bias + matrix @ shift
        if scale:
            matrix, bias = matrix * self.weights[scale][:, None], bias * self.weights[scale]
        if not self.quantised:
            return self.node("Add", self.node("MatMul", tokens, matrix.T), bias)
        steps = np.abs(matrix).max(1).clip(1e-12) / WEIGHT_LEVELS
        codes = np.rint(matrix.T / steps).astype(np.int8)
        return self.node("DynamicQuantizeMatMul", tokens, codes, steps, "", bias, domain=CONTRIB)

    def block(self, tokens: str, at: str) -> str:
        normal = self.standardise(tokens)
        heads = [
            self.linear(normal, f"{at}.attention.attention.{role}", norm=f"{at}.norm1")
            for role in ("query", "key", "value")
        ]
        attended = self.node("MultiHeadAttention", *heads, num_heads=HEADS, domain=CONTRIB)
        change = self.linear(attended, f"{at}.attention.output.dense", scale=f"{at}.layer_scale1.lambda1")
        tokens = self.node("Add", tokens, change)
        hidden = self.linear(self.standardise(tokens), f"{at}.mlp.fc1", norm=f"{at}.norm2")
        hidden = self.node("Gelu", hidden, domain=CONTRIB)
        return self.node("Add", tokens, self.linear(hidden, f"{at}.mlp.fc2", scale=f"{at}.layer_scale2.lambda1"))


def dinov2_graph(file: Path, quantised: bool) -> bytes:
    """Inputs: `patches` (1, n, 588) and their `places` (1, n, 384). Output: (1, 1 + n, 384), the class token first."""
    weights = load_file(file)
    graph = _Builder(weights, quantised)
    places = weights["embeddings.position_embeddings"]
    kernel, bias = graph.pair("embeddings.patch_embeddings.projection")
    tokens = graph.node("Add", graph.node("MatMul", "patches", kernel.reshape(WIDTH, -1).T), bias)
    tokens = graph.node("Add", tokens, "places")
    tokens = graph.node("Concat", weights["embeddings.cls_token"] + places[:, :1], tokens, axis=1)
    for layer in range(LAYERS):
        tokens = graph.block(tokens, f"encoder.layer.{layer}")
    tokens = graph.node("LayerNormalization", tokens, *graph.pair("layernorm"), epsilon=1e-6)

    describe, floats = helper.make_tensor_value_info, onnx.TensorProto.FLOAT
    inputs = [describe("patches", floats, [1, "count", PATCH_VALUES]), describe("places", floats, [1, "count", WIDTH])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", inputs, [describe(tokens, floats, None)], graph.constants),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(CONTRIB, 1)],
        ir_version=10,
    )
    return bytes(model.SerializeToString())
