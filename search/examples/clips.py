"""Clips as examples: frames spread over an action, or a few differing frames of a person or thing."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import chain, takewhile

import cv2
import numpy as np

from shotseek.common.arrays import Array, Picture
from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.features.glance import glance
from shotseek.indexer.media.probing import Video, probe, probe_quickly
from shotseek.indexer.media.video import frames_on_screen
from shotseek.indexer.structure.takes import Sample, Take, read_takes
from shotseek.search.examples.loading import load_example
from shotseek.search.topics.topic import Example

LONGEST_CLIP = 60
"""Seconds. All of it is decoded while the user waits."""
SAMPLE_SIDE = 480
"""The longer side, in pixels, at which a clip is looked through."""
ACTION_STEP = 0.8
"""Seconds between the frames that stand for an action."""
MOST_ACTION_FRAMES = 8
MOST_VIEWS = 4
"""Of a person or thing, from one clip."""
SMALLEST_FOLLOWED = 8
"""Pixels of a sample."""
STILL_FOLLOWED = 0.4
"""If the box's content correlates less than this with what it held a sample before, the target is lost."""
SAME_VIEW = 0.9
"""Views that correlate this well add nothing to each other."""


def action_frames(example: Example) -> list[Picture]:
    """Evenly spread over a clip, which a video without a time is as a whole. A single picture is its own one frame."""
    if example.video is None or (example.end is None and example.time is not None):
        return [load_example(example).picture]
    video = probe(example.video) if example.end is None else probe_quickly(example.video)
    takes = _takes(video, example.time or 0, example.end or video.duration)
    samples = list(chain.from_iterable(take.samples for take in takes))
    count = int(np.clip(round((samples[-1].time - samples[0].time) / ACTION_STEP), 1, MOST_ACTION_FRAMES))
    return [samples[int((stretch + 0.5) * len(samples) / count)].picture for stretch in range(count)]


def later_views(example: Example, box: Box | None) -> list[Example]:
    """The frames of a clip's first shot that differ most from its first frame and from each other.

    `box` is the target in the first frame. It is followed for as long as it can be, and marked in each.
    """
    if example.end is None or example.video is None:
        return []
    video = probe_quickly(example.video)
    samples = _first_shot(_takes(video, example.time or 0, example.end))
    height, width = samples[0].grey.shape
    scale = width / video.width
    boxes = list(_followed(samples, box.scaled(scale))) if box else [Box(0, 0, width, height)] * len(samples)
    chosen = _most_different(
        np.array([glance(sample.grey, place) for sample, place in zip(samples, boxes, strict=False)])
    )
    return [Example(example.source, samples[at].time, box=box and boxes[at].scaled(1 / scale)) for at in chosen]


def _takes(video: Video, start: float, end: float) -> Iterator[Take]:
    if not 0 < end - start <= LONGEST_CLIP:
        raise ShotseekError(
            f"the clip of {video.path} is {end - start:g} s long: give up to {LONGEST_CLIP} s, "
            f"as in {video.path.name}@{start:g}-{start + 5:g}"
        )
    with closing(frames_on_screen(video, start)) as frames:
        first = next(frames)
        shown = chain([first], takewhile(lambda frame: frame.time < end, frames))
        yield from read_takes(shown, first.time, max(end, first.time + 0.01), None, SAMPLE_SIDE)


def _first_shot(takes: Iterator[Take]) -> list[Sample]:
    first = next(takes)
    return first.samples + [
        sample for take in takewhile(lambda take: not take.after_cut, takes) for sample in take.samples
    ]


def _followed(samples: Sequence[Sample], box: Box) -> Iterator[Box]:
    """The box in each sample, from the first until the target is lost."""
    yield box
    if min(box.w, box.h) < SMALLEST_FOLLOWED:
        return
    tracker = cv2.TrackerCSRT.create()
    tracker.init(samples[0].picture, [round(side) for side in box])
    before = glance(samples[0].grey, box)
    for sample in samples[1:]:
        is_found, found = tracker.update(sample.picture)
        now = glance(sample.grey, Box(*found))
        if not is_found or now @ before < STILL_FOLLOWED:
            return
        yield Box(*found)
        before = now


def _most_different(glances: Array) -> list[int]:
    """Each is the one least like all that were taken before it, of which the first glance is one."""
    chosen = [0]
    for _ in range(MOST_VIEWS - 1):
        likeness = (glances @ glances[chosen].T).max(1)
        likeness[chosen] = 1
        if likeness.min() >= SAME_VIEW:
            break
        chosen.append(int(likeness.argmin()))
    return sorted(chosen[1:])
