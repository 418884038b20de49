"""Turning the OpenCV Zoo's block-quantised files into graphs that ONNX Runtime can optimise."""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

from shotseek.common.arrays import Array


def runnable_graph(file: Path) -> bytes:
    """The file's graph with float weights, the picture as its only input, and any height and width."""
    model = onnx.load(file)
    graph = model.graph
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = []
    for node in graph.node:
        if node.op_type == "DequantizeLinear":
            codes, scales, zero_points = (weights[name] for name in node.input)
            blocks = codes.reshape(scales.size, -1).astype(np.float32)
            values = (blocks - zero_points.reshape(-1, 1)) * scales.reshape(-1, 1)
            weights[node.output[0]] = values.reshape(codes.shape)
        elif node.op_type == "Reshape" and node.input[0] in weights:
            weights[node.output[0]] = weights[node.input[0]].reshape(weights[node.input[1]])
        elif node.op_type == "PRelu":
            nodes += _unbranched_prelu(node, weights)
        else:
            nodes.append(node)
    used = sorted({name for node in nodes for name in node.input} & weights.keys())
    value_info = onnx.helper.make_tensor_value_info
    rebuilt = onnx.helper.make_graph(
        nodes,
        graph.name,
        [value_info(graph.input[0].name, onnx.TensorProto.FLOAT, [1, 3, "height", "width"])],
        [value_info(output.name, onnx.TensorProto.FLOAT, None) for output in graph.output],
        [numpy_helper.from_array(weights[name], name) for name in used],
    )
    return bytes(onnx.helper.make_model(rebuilt, opset_imports=model.opset_import, ir_version=10).SerializeToString())


def _unbranched_prelu(node: onnx.NodeProto, weights: dict[str, Array]) -> list[onnx.NodeProto]:
    """PReLU(x) = a·x + (1 - a)·ReLU(x), as two 1×1 depthwise convolutions whose kernels are added to `weights`.

    ONNX Runtime's own PReLU branches on every value, and takes longer than all of SFace's convolutions together.
    """
    values, slope_name = node.input
    out = node.output[0]
    slopes = weights[slope_name].reshape(-1, 1, 1, 1)
    weights[f"{out}.a"] = slopes
    weights[f"{out}.b"] = 1 - slopes
    return [
        onnx.helper.make_node("Relu", [values], [f"{out}.positive"]),
        onnx.helper.make_node("Conv", [values, f"{out}.a"], [f"{out}.all"], group=len(slopes)),
        onnx.helper.make_node("Conv", [f"{out}.positive", f"{out}.b"], [f"{out}.rest"], group=len(slopes)),
        onnx.helper.make_node("Add", [f"{out}.all", f"{out}.rest"], [out]),
    ]
