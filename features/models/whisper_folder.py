"""Whisper's published weights as a model folder of CTranslate2's. Its own converter would need PyTorch."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from tokenizers import Tokenizer

from shotseek.common.arrays import Array
from shotseek.features.models.transformer import weights_under
from shotseek.features.models.whisper_graph import HEAD_WIDTH

Weights = Mapping[str, Array]


def write_whisper_folder(
    weights_file: Path, tokenizer_file: Path, generation_file: Path, folder: Path, precision: str = "int8"
) -> None:
    """`precision` is CTranslate2's name for the type in which the weights are stored."""
    weights = weights_under(weights_file, "model.")
    embeddings = weights["decoder.embed_tokens.weight"]
    heads = embeddings.shape[1] // HEAD_WIDTH
    spec = WhisperSpec(_layer_count(weights, "encoder"), heads, _layer_count(weights, "decoder"), heads)
    for name, side in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        side.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        _set_norm(side.layer_norm, weights, f"{name}.layer_norm")
        for number, layer in enumerate(side.layer):
            _set_layer(layer, weights, f"{name}.layers.{number}")
    _set_linear(spec.encoder.conv1, weights, "encoder.conv1")
    _set_linear(spec.encoder.conv2, weights, "encoder.conv2")
    spec.decoder.embeddings.weight = embeddings
    spec.decoder.projection.weight = embeddings

    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    spec.register_vocabulary([tokenizer.id_to_token(number) for number in range(len(embeddings))])
    generation = json.loads(generation_file.read_bytes())
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation["lang_to_id"].values())
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.validate()
    spec.optimize(quantization=precision)
    spec.save(str(folder))
    # Without this copy, faster-whisper would fetch a tokenizer by itself.
    shutil.copyfile(tokenizer_file, folder / "tokenizer.json")


def _layer_count(weights: Weights, side: str) -> int:
    return sum(name.startswith(side) and name.endswith("fc1.weight") for name in weights)


def _set_layer(layer: Any, weights: Weights, name: str) -> None:
    own = f"{name}.self_attn"
    _set_norm(layer.self_attention.layer_norm, weights, f"{own}_layer_norm")
    _set_linear(layer.self_attention.linear[0], weights, f"{own}.q_proj", f"{own}.k_proj", f"{own}.v_proj")
    _set_linear(layer.self_attention.linear[1], weights, f"{own}.out_proj")
    if name.startswith("decoder"):
        across = f"{name}.encoder_attn"
        _set_norm(layer.attention.layer_norm, weights, f"{across}_layer_norm")
        _set_linear(layer.attention.linear[0], weights, f"{across}.q_proj")
        _set_linear(layer.attention.linear[1], weights, f"{across}.k_proj", f"{across}.v_proj")
        _set_linear(layer.attention.linear[2], weights, f"{across}.out_proj")
    _set_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
    _set_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
    _set_linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def _set_linear(linear: Any, weights: Weights, *names: str) -> None:
    """Several layers with one input are stacked into one. Keys have no bias."""
    matrices = [weights[f"{name}.weight"] for name in names]
    no_bias = np.zeros(len(matrices[0]), np.float32)
    linear.weight = np.concatenate(matrices)
    linear.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])


def _set_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma = weights[f"{name}.weight"]
    norm.beta = weights[f"{name}.bias"]
