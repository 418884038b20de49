"""SigLIP's two towers, as an ONNX graph each. A search by description then loads only the one for text."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx

from shotseek.features.models.transformer import Architecture, GraphBuilder, float_tensor, weights_under

LAYERS = 12
PATCH_VALUES = 3 * 16 * 16
"""The length of a flattened RGB patch."""
SIGLIP_BASE = Architecture(
    width=768,
    heads=12,
    activation="FastGelu",
    attention_norm="layer_norm1",
    projections=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    attention_output="self_attn.out_proj",
    mlp_norm="layer_norm2",
)


def picture_graph(file: Path, quantised: bool) -> bytes:
    """From `patches`, (1, 196, 768), to the picture's (1, 1, 768) vector. If `quantised`, it computes in 8 bits."""
    weights = weights_under(file, "vision_model.")
    graph = GraphBuilder(weights, SIGLIP_BASE, quantised)
    tokens = graph.embed_patches("patches", "embeddings.patch_embedding")
    tokens = graph.standardise(_encoded(graph, tokens))

    # The head pools the tokens by attention, with one learned query. Its three projections are stored as one.
    for part in ("weight", "bias"):
        thirds = np.split(weights[f"head.attention.in_proj_{part}"], 3)
        weights |= {f"{role}.{part}": third for role, third in zip(("query", "key", "value"), thirds, strict=True)}
    query = weights["head.probe"] @ weights["query.weight"].T + weights["query.bias"]
    keys = graph.linear(tokens, "key", norm="post_layernorm")
    values = graph.linear(tokens, "value", norm="post_layernorm")
    graph.quantised = False  # one token is left, which costs nothing
    pooled = graph.linear(graph.attend(graph.node("Identity", query), keys, values), "head.attention.out_proj")
    vector = graph.mlp(pooled, "head", "layernorm")
    return graph.serialised("siglip-pictures", [float_tensor("patches", [1, "count", PATCH_VALUES])], vector)


def text_graph(file: Path, quantised: bool) -> bytes:
    """From the numbers of a text's `tokens`, (1, 64), to its (1, 768) vector."""
    weights = weights_under(file, "text_model.")
    graph = GraphBuilder(weights, replace(SIGLIP_BASE, quantises_mlp_output=False), quantised)
    # Half precision halves what a first query has to load.
    tokens = graph.node("Gather", weights["embeddings.token_embedding.weight"].astype(np.float16), "tokens")
    tokens = _encoded(graph, graph.node("Cast", tokens, to=onnx.TensorProto.FLOAT))
    last = graph.node("Squeeze", graph.node("Gather", tokens, np.array([-1]), axis=1), np.array([1]))
    vector = graph.linear(graph.normalise(last, "final_layer_norm"), "head", exact=True)
    numbers = onnx.helper.make_tensor_value_info("tokens", onnx.TensorProto.INT64, [1, "count"])
    return graph.serialised("siglip-text", [numbers], vector)


def _encoded(graph: GraphBuilder, tokens: str) -> str:
    tokens = graph.node("Add", tokens, graph.weights["embeddings.position_embedding.weight"])
    for layer in range(LAYERS):
        tokens = graph.block(tokens, f"encoder.layers.{layer}")
    return tokens
