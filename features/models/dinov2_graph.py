"""DINOv2-small as an ONNX graph."""

from pathlib import Path

from safetensors.numpy import load_file

from shotseek.features.models.transformer import Architecture, GraphBuilder, float_tensor

LAYERS = 12
PATCH_VALUES = 3 * 14 * 14
"""The length of a flattened RGB patch."""
DINOV2_SMALL = Architecture(
    width=384,
    heads=6,
    activation="Gelu",
    attention_norm="norm1",
    projections=("attention.attention.query", "attention.attention.key", "attention.attention.value"),
    attention_output="attention.output.dense",
    mlp_norm="norm2",
    attention_scale="layer_scale1.lambda1",
    mlp_scale="layer_scale2.lambda1",
)


def dinov2_graph(file: Path, quantised: bool) -> bytes:
    """The serialised graph for the weights in the safetensors `file`. If `quantised`, its blocks compute in 8 bits.

    Its inputs are `patches`, (1, n, 588), and their position embeddings `places`, (1, n, 384). Its output is the
    (1, 1 + n, 384) tokens, the class token first.
    """
    weights = load_file(file)
    graph = GraphBuilder(weights, DINOV2_SMALL, quantised)
    class_token = weights["embeddings.cls_token"] + weights["embeddings.position_embeddings"][:, :1]
    tokens = graph.embed_patches("patches", "embeddings.patch_embeddings.projection")
    tokens = graph.node("Add", tokens, "places")
    tokens = graph.node("Concat", class_token, tokens, axis=1)
    for layer in range(LAYERS):
        tokens = graph.block(tokens, f"encoder.layer.{layer}")
    inputs = [
        float_tensor("patches", [1, "count", PATCH_VALUES]),
        float_tensor("places", [1, "count", DINOV2_SMALL.width]),
    ]
    return graph.serialised("dinov2", inputs, graph.normalise(tokens, "layernorm"))
