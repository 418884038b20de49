"""The sizes of Whisper that can be used, and their files."""

from typing import NamedTuple

from shotseek.common.errors import ShotseekError
from shotseek.features.models.catalogue import Model

TOKENIZER_HASH = "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"


class WhisperFiles(NamedTuple):
    weights: Model
    tokenizer: Model
    generation: Model
    """Its settings for decoding, such as which attention heads follow the time."""


def _files(size: str, megabytes: int, revision: str, weights_hash: str, generation_hash: str) -> WhisperFiles:
    name = f"whisper-{size}"
    weights = Model(
        name, "speech", f"openai/{name}", "model.safetensors", weights_hash, "Apache-2.0", revision, megabytes, name
    )
    return WhisperFiles(
        weights,
        weights.companion("tokenizer", "tokenizer.json", TOKENIZER_HASH),
        weights.companion("generation", "generation_config.json", generation_hash),
    )


SIZES = {
    "tiny": _files(
        "tiny",
        151,
        "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
        "a5d5325911f16e74001a72fa13d6e208eee51548f994646de1f4b4cc8b35b512",
    ),
    "base": _files(
        "base",
        290,
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
        "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
    ),
    "small": _files(
        "small",
        967,
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
        "71565b8ef50d0bf7a1193ed4bbed195b94e70c18894d81bba2f1233dcec3ab53",
    ),
}


def whisper_files(size: str) -> WhisperFiles:
    if size not in SIZES:
        raise ShotseekError(f"there is no speech model {size!r}: choose {', '.join(SIZES)}")
    return SIZES[size]
