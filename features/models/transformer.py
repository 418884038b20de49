"""Building a transformer as an ONNX graph from its published weights, so that PyTorch is never needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors import safe_open

from shotseek.common.arrays import Array

CONTRIB = "com.microsoft"
"""The domain of ONNX Runtime's own fused operators."""
MAX_WEIGHT_CODE = 63
"""Quantised weights use 7 of their 8 bits, because with all 8 the 16-bit sums of products overflow on AVX2."""


@dataclass(frozen=True)
class Architecture:
    """A model's sizes, and what its publisher calls the weights within a block."""

    width: int
    """The length of a token."""
    heads: int
    activation: str
    """One of ONNX Runtime's own operators."""
    attention_norm: str
    projections: tuple[str, str, str]
    """The query, the key and the value."""
    attention_output: str
    mlp_norm: str
    mlp_layers: tuple[str, str] = ("mlp.fc1", "mlp.fc2")
    norm_epsilon: float = 1e-6
    attention_scale: str = ""
    """The layer scale after attention, if the model has one."""
    mlp_scale: str = ""
    quantises_mlp_output: bool = True
    """If not, the MLP's second layer stays in float, for a model in which a few of its inputs dwarf the rest."""


class GraphBuilder:
    """Collects a graph's nodes and constants. Methods that add to it take and return the names of tensors."""

    def __init__(self, weights: Mapping[str, Array], architecture: Architecture, quantised: bool) -> None:
        """If `quantised`, the linear layers compute in 8 bits."""
        self.weights = weights
        self.architecture = architecture
        self.quantised = quantised
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def node(self, kind: str, *inputs: str | Array, **attributes: Any) -> str:
        """Add an operator with one output. Inputs that are arrays become constants."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def weight_and_bias(self, name: str) -> tuple[Array, Array]:
        """A layer without a bias gets one of zeros."""
        weight = self.weights[f"{name}.weight"]
        return weight, self.weights.get(f"{name}.bias", np.zeros(len(weight), np.float32))

    def embed_patches(self, patches: str, name: str) -> str:
        """The convolution `name`, for patches that are flattened already. It is never quantised."""
        kernel, bias = self.weight_and_bias(name)
        return self.node("Add", self.node("MatMul", patches, kernel.reshape(len(kernel), -1).T), bias)

    def normalise(self, tokens: str, name: str) -> str:
        return self.node(
            "LayerNormalization", tokens, *self.weight_and_bias(name), epsilon=self.architecture.norm_epsilon
        )

    def standardise(self, tokens: str) -> str:
        """Layer normalisation without its gain and shift, which `linear` folds into the next layer."""
        ones = np.ones(self.architecture.width, np.float32)
        return self.node("LayerNormalization", tokens, ones, epsilon=self.architecture.norm_epsilon)

    def linear(self, tokens: str, name: str, *, norm: str = "", scale: str = "", exact: bool = False) -> str:
        """The linear layer `name`, which stays in float if it must be `exact`.

        The layer norm `norm` before it, or the layer scale `scale` after it, is folded in.
        """
        matrix, bias = self.weight_and_bias(name)  # (outputs, inputs) and (outputs,)
        if norm:
            gain, shift = self.weight_and_bias(norm)
            bias = bias + matrix @ shift
            matrix = matrix * gain
        if scale:
            matrix = matrix * self.weights[scale][:, None]
            bias = bias * self.weights[scale]
        if exact or not self.quantised:
            return self.node("Add", self.node("MatMul", tokens, matrix.T), bias)
        steps = np.abs(matrix).max(1).clip(1e-12) / MAX_WEIGHT_CODE  # one quantisation step for each output
        codes = np.rint(matrix.T / steps).astype(np.int8)
        no_zero_point = ""
        return self.node("DynamicQuantizeMatMul", tokens, codes, steps, no_zero_point, bias, domain=CONTRIB)

    def attend(self, queries: str, keys: str, values: str) -> str:
        return self.node("MultiHeadAttention", queries, keys, values, num_heads=self.architecture.heads, domain=CONTRIB)

    def block(self, tokens: str, layer: str) -> str:
        """One transformer block, whose weights' names start with `layer`: attention, then the MLP."""
        names = self.architecture
        standardised = self.standardise(tokens)
        norm = f"{layer}.{names.attention_norm}"
        attended = self.attend(*(self.linear(standardised, f"{layer}.{role}", norm=norm) for role in names.projections))
        residual = self.linear(
            attended, f"{layer}.{names.attention_output}", scale=_within(layer, names.attention_scale)
        )
        return self.mlp(self.node("Add", tokens, residual), layer, names.mlp_norm)

    def mlp(self, tokens: str, layer: str, norm: str) -> str:
        """The tokens with what the MLP of `layer` adds to them, after its layer norm `norm`."""
        first, second = (f"{layer}.{name}" for name in self.architecture.mlp_layers)
        hidden = self.linear(self.standardise(tokens), first, norm=f"{layer}.{norm}")
        hidden = self.node(self.architecture.activation, hidden, domain=CONTRIB)
        scale = _within(layer, self.architecture.mlp_scale)
        residual = self.linear(hidden, second, scale=scale, exact=not self.architecture.quantises_mlp_output)
        return self.node("Add", tokens, residual)

    def serialised(self, name: str, inputs: Sequence[onnx.ValueInfoProto], output: str) -> bytes:
        model = helper.make_model(
            helper.make_graph(self._nodes, name, inputs, [float_tensor(output, None)], self._constants),
            opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid(CONTRIB, 1)],
            ir_version=10,
        )
        return bytes(model.SerializeToString())

    def _constant(self, values: Array) -> str:
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(values), f"weight{len(self._constants)}"))
        return self._constants[-1].name


def float_tensor(name: str, shape: Sequence[int | str] | None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)


def _within(layer: str, name: str) -> str:
    return f"{layer}.{name}" if name else ""


def weights_under(file: Path, prefix: str) -> dict[str, Array]:
    """The weights in a safetensors file whose names start so, without that start. No others are read."""
    with safe_open(file, "numpy") as weights:
        names = [name for name in weights.offset_keys() if name.startswith(prefix)]
        return {name.removeprefix(prefix): weights.get_tensor(name) for name in names}
