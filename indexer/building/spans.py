"""Dividing a video into segments."""

import math
from itertools import pairwise

import numpy as np

from shotseek.indexer.media.video import Video
from shotseek.indexer.shots.cuts import CONTEXT
from shotseek.indexer.shots.tables import ListedShot
from shotseek.indexer.structure.segments import Span

SEGMENT = 75.0
"""Seconds: long enough that seeking costs little, and short enough to share out and to lose."""
FEW_SEGMENTS = 4
"""A short video is divided into so many, so that one clip has several cores."""
SHORTEST_SEGMENT = 15.0
"""But not into pieces of fewer seconds than this."""
LEEWAY = 1 / 6
"""An edge may move by this share of a segment's length, to reach a better place."""


def spans_of(video: Video, listed: list[ListedShot] | None) -> list[Span]:
    """`listed` has the video's shots, if a table gives them."""
    return [
        Span(start, end, listed and [shot for shot in listed if shot.start < end and shot.end > start])
        for start, end in pairwise(segment_edges(video, listed))
    ]


def segment_edges(video: Video, listed: list[ListedShot] | None) -> list[float]:
    """Where segments meet: where a listed shot starts nearby, or else on a frame that is cheap to decode from."""
    if video.is_animation:  # every segment would be decoded from the first frame
        return [0.0, video.duration]
    count = max(math.ceil(video.duration / SEGMENT), min(FEW_SEGMENTS, int(video.duration / SHORTEST_SEGMENT)))
    even = np.linspace(0, video.duration, count + 1)[1:-1]
    frames = video.frame_times
    if listed:
        good = np.array([shot.start for shot in listed])
    else:
        # Decoding starts `CONTEXT` seconds before a segment, and is cheapest from one of the codec's keyframes.
        seek_points = frames.take(video.keyframe_packets - video.keyframe_packets[0], mode="clip")
        good = frames.take(np.searchsorted(frames, seek_points + CONTEXT, "right"), mode="clip")
    nearest_good = np.array([good[abs(good - time).argmin()] for time in even])
    is_near = abs(nearest_good - even) < video.duration / count * LEEWAY
    edges = np.where(is_near, nearest_good, frames[frames.searchsorted(even)])
    return sorted({0.0, *edges.tolist(), video.duration})
