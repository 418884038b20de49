"""Whisper's encoder as an ONNX graph. On a processor, that takes little more than half the time of CTranslate2's."""

from pathlib import Path

from shotseek.features.models.transformer import CONTRIB, Architecture, GraphBuilder, float_tensor, weights_under

HEAD_WIDTH = 64
"""In every size of Whisper."""
SPECTROGRAM = [1, 80, 3000]
"""The input's shape: the mel bands of 30 s."""


def encoder_graph(file: Path) -> bytes:
    """From the `spectrogram` to (1, 1500, width) tokens. Most of it computes in 8 bits."""
    weights = weights_under(file, "model.encoder.")
    width = len(weights["conv1.bias"])
    architecture = Architecture(
        width=width,
        heads=width // HEAD_WIDTH,
        activation="Gelu",
        attention_norm="self_attn_layer_norm",
        projections=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
        attention_output="self_attn.out_proj",
        mlp_norm="final_layer_norm",
        mlp_layers=("fc1", "fc2"),
        norm_epsilon=1e-5,
        quantises_mlp_output=False,
    )
    graph = GraphBuilder(weights, architecture, quantised=True)
    frames = "spectrogram"
    for name, stride in (("conv1", 1), ("conv2", 2)):
        frames = graph.node("Conv", frames, *graph.weight_and_bias(name), pads=[1, 1], strides=[stride])
        frames = graph.node("Gelu", frames, domain=CONTRIB)
    tokens = graph.node("Add", graph.node("Transpose", frames, perm=[0, 2, 1]), weights["embed_positions.weight"])
    for layer in range(sum(name.endswith("fc1.weight") for name in weights)):
        tokens = graph.block(tokens, f"layers.{layer}")
    inputs = [float_tensor("spectrogram", SPECTROGRAM)]
    return graph.serialised("whisper-encoder", inputs, graph.normalise(tokens, "layer_norm"))
