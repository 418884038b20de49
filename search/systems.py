"""The table of systems. A system is data: channels and weights for each type of topic, and how scores are joined."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from shotseek.common.arrays import Array
from shotseek.indexer.evidence.channel import Channel
from shotseek.search import normalising
from shotseek.search.topics.topic import TopicType


@dataclass(frozen=True)
class Recipe:
    weights: Mapping[str, float]
    """By channel. The recipe applies where the index has its first channel, and the examples suit that."""
    expansion: Mapping[str, float] = field(default_factory=dict)
    """The weights of the channels that are asked again, with the first hits as examples."""
    diffusion: Mapping[str, float] = field(default_factory=dict)
    """The weights of the channels by which the first hits then pass their scores on to their likes."""
    reranking: Mapping[str, float] = field(default_factory=dict)
    """The weights of the channels that take a closer look at the best shots, between those two steps."""
    shortlist: int = 0
    """How many shots get that look."""


@dataclass(frozen=True)
class System:
    recipes: Mapping[TopicType, tuple[Recipe, ...]]
    """For each type, the first that applies is used. If none does, the last is."""
    normalised: Callable[[Channel[Any], Array, Array], Array]
    """From a channel's (examples, shots) scores, and the examples' weights, to the scores that are weighed."""
    confidence_gain: float = 0.0
    """How much a channel's weight grows with its confidence on this query."""
    admits_plugins: bool = False
    """Whether channels that are in no recipe join with weights of their own."""
    has_probabilities: bool = False
    """Whether the models of probability were fitted on this system's scores."""
    masked: bool = True
    """Whether an example's mask is heeded."""
    masks_people: bool = False
    """Whether people are taken out of the examples of a place."""
    reads_text: bool = False
    """Whether a topic's description is looked for in the subtitles."""
    norm: int = 1
    """Of the classical distances: 1 for L1, 2 for L2."""
    keyframe_rate: float | None = None
    """Keyframes a second, at most."""
    most_keyframes: int | None = None
    """Of one shot."""


# Fitted by benchmarks/fit_fusion.py. The weight of `gist`, which few indexes have, was chosen beside the others.
THING = Recipe(
    {"whole": 13.0, "patches": 7.9, "sift": 9.2, "gist": 15.0},
    {"whole": 10.3, "patches": 8.4, "sift": 10.1, "gist": 15.0},
    {"whole": 10.9},
)
PLACE = Recipe({"whole": 7.7, "patches": 11.1, "sift": 0.8}, {"whole": 3.5, "patches": 6.8, "sift": 2.3})
PLAIN_THING = Recipe({"sift": 14.5, "rgb": 0.9, "colour": 1.0, "bow": 1.2}, {"sift": 10.6, "rgb": 1.8})
PLAIN_PLACE = Recipe({"sift": 12.5, "rgb": 0.1, "colour": 2.0, "lbp": 3.0}, {"sift": 3.7, "rgb": 3.6})
PERSON = Recipe({"face": 1.0})
CHARACTER = Recipe(
    {"whole": 0.1, "patches": 1.6, "sift": 3.9, "gist": 15.0},
    {"patches": 3.9, "sift": 4.0, "gist": 15.0},
    reranking={"patches": 18.1},
    shortlist=90,
)
HUMAN_CHARACTER = replace(CHARACTER, weights={"face": 6.0, "whole": 0.1, "patches": 1.6, "sift": 3.9})
CLASSIC_PERSON = Recipe(
    {"classic-face": 19.3, "whole": 0.1, "patches": 1.2, "rgb": 1.0}, {"whole": 11.4, "patches": 2.8}
)

_FRAME = {"colour": 1.0, "lbp": 1.0, "bow": 1.0}
_NII_PERSON = (Recipe({"facial-points": 300.0, "face-lbp": 300.0, **_FRAME}), Recipe(_FRAME))
_NII1 = System(
    {kind: (Recipe(_FRAME),) for kind in TopicType} | {TopicType.PERSON: _NII_PERSON, TopicType.CHARACTER: _NII_PERSON},
    normalising.sigmoid_of_z,
    masked=False,
    most_keyframes=50,
)

SYSTEMS = {
    "default": System(
        {
            TopicType.PERSON: (PERSON, CLASSIC_PERSON, CHARACTER, PLAIN_THING),
            TopicType.CHARACTER: (HUMAN_CHARACTER, CLASSIC_PERSON, CHARACTER, PLAIN_THING),
            TopicType.OBJECT: (THING, PLAIN_THING),
            TopicType.LOCATION: (PLACE, PLAIN_PLACE),
        },
        normalising.calibrated,
        confidence_gain=1.0,
        admits_plugins=True,
        has_probabilities=True,
        masks_people=True,
        reads_text=True,
    ),
    "nii1": _NII1,
    "nii1-l2": replace(_NII1, norm=2),
    # The histogram's similarity is 1 - L1/2. Its channel gives -L1, and the constant changes no ranking.
    "nii2": System(
        {kind: (Recipe({"glocal": 1.0, "rgb": 0.5}),) for kind in TopicType},
        normalising.summed,
        keyframe_rate=0.4,
    ),
}
