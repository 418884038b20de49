"""Recognising a cut: a change that is large for the picture's contrast, stands out from the motion, and lasts.

Telecine and frame blending put mixed frames at a cut. The change is then measured across them, as one.
"""

from statistics import median

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.shots.moments import (
    MIN_CHANGE,
    SAME_SCENE,
    Moment,
    Transition,
    correlation,
    distance,
    edge_distance,
    index_at,
    within,
)

SURROUNDINGS = 0.25
"""Seconds either side of a cut: longer than a flash, and than animation holds a drawing."""
OVER_CALMER_SIDE = 2.5
"""A cut is this many times the largest change on its calmer side. The other side may hold a second cut."""
OVER_BUSIER_SIDE = 1.3
"""A cut is this many times the usual change on its busier side, which the start or end of a fast pan is not."""
UNRELATED = 0.2
"""Frames whose edges correlate less than this have no background in common."""
MIN_LASTING = 0.5
"""If less than this share of the change is left somewhere in the surroundings, it was a flash."""

MIXED_FRAMES = 3
"""A cut may hold this many mixed frames, or more if they fit into `SURROUNDINGS`."""
LONGEST_MIX = 0.6
"""Seconds that a cut with mixed frames may take, however low the frame rate."""
MIN_MIX_STEP = 0.1
"""The steps into and out of mixed frames change the picture by at least this share of its contrast."""
OVER_MOTION = 1.5
"""Those steps are also this many times the motion beside them."""
MAX_STRAY_LEVELS = 0.15
"""How far a mixed frame's pixels lie outside the range of the two shots, as a share of the shots' distance."""
MAX_STRAY_EDGES = 0.45
"""The same for its edges, as a share of its contrast. The edges of a third shot stray further."""
MIN_PROGRESS = 0.5
"""This share of the steps into and out of mixed frames leads from one shot to the other. Motion leads nowhere."""
MAX_PUSH_ERROR = 0.25
"""A pushed frame's squared distance from its two shots side by side, as a share of that from the nearer one."""
MAX_OLD_SHARE = 0.25
"""The new shot begins at the first frame that holds less than this share of the old one."""


def cut_ending_at(moments: list[Moment], end: int) -> Transition | None:
    """The cut whose first clean frame is `moments[end]`, with as many mixed frames as it has."""
    if end == 0:
        return None
    for start in [*_mix_starts(moments, end), end - 1]:
        # Motion adds up over a long mix and can hide it as a whole, while its first or last step still stands out.
        spans = {(start, end), (start, start + 1), (end - 1, end)}
        if any(_is_cut(moments, *span) for span in spans):
            run = moments[start : end + 1]
            return Transition(run[0].time, _first_of_new_shot(run).time, run[-1].time, strength=end - start)
    return None


def _first_of_new_shot(run: list[Moment]) -> Moment:
    old, *inner, new = run
    mostly_new = (moment for moment in inner if distance(moment, new) < MAX_OLD_SHARE * distance(old, new))
    return next(mostly_new, new)


def _mix_starts(moments: list[Moment], end: int) -> list[int]:
    """The frames, earliest first, between which and `moments[end]` there are only mixed frames."""
    new = moments[end]
    following = moments[end + 1].change if end + 1 < len(moments) else 0
    if not _ends_a_mix(new, following):
        return []
    earliest = min(end - MIXED_FRAMES - 1, index_at(moments, new.time - SURROUNDINGS))
    earliest = max(earliest, index_at(moments, new.time - LONGEST_MIX))
    starts = []
    for start in range(earliest, end - 1):
        preceding = moments[start].change if start else 0
        if _ends_a_mix(moments[start + 1], preceding):
            run = moments[start : end + 1]
            if _is_mix(run) or _is_push(run):
                starts.append(start)
    return starts


def _ends_a_mix(step: Moment, outer_change: float) -> bool:
    """Whether the step into a frame can be the first or last of a mix, given the next step away from the mix."""
    if step.change < MIN_MIX_STEP * step.contrast:
        return False
    if step.change > OVER_MOTION * outer_change:
        return True
    # Beside a shot of one frame, the next step is another cut.
    return step.change > MIN_CHANGE * step.contrast and outer_change > OVER_MOTION * step.change


def _is_mix(run: list[Moment]) -> bool:
    """Whether every inner frame is made of the first and the last: woven, blended or partly wiped.

    Each of its values then lies between theirs, so the way through it is no longer than the direct way.
    """
    old, *inner, new = run
    contrast = (old.contrast + new.contrast) / 2
    apart = distance(old, new)
    if apart < MIN_CHANGE * contrast:
        return False
    if apart - distance(inner[0], new) < MIN_PROGRESS * inner[0].change:
        return False
    if apart - distance(old, inner[-1]) < MIN_PROGRESS * new.change:
        return False
    # Gentle motion also passes through the values in between, but it stays in one scene and takes small steps.
    largest_step = max(moment.change for moment in run[1:])
    if largest_step < MIN_CHANGE * contrast and correlation(old, new) > UNRELATED:
        return False
    edges_apart = edge_distance(old, new)
    for moment in inner:
        stray_levels = (distance(old, moment) + distance(moment, new) - apart) / 2
        stray_edges = (edge_distance(old, moment) + edge_distance(moment, new) - edges_apart) / 2
        if stray_levels > MAX_STRAY_LEVELS * apart or stray_edges > MAX_STRAY_EDGES * moment.contrast:
            return False
    return True


def _is_push(run: list[Moment]) -> bool:
    """Whether the last frame pushes the first out of the picture, so fast that each step looks like a cut."""
    old, *inner, new = run
    if any(moment.change < MIN_CHANGE * moment.contrast for moment in run[1:]):
        return False
    return all(_is_pushed(moment.pixels, old.pixels, new.pixels) for moment in inner)


def _is_pushed(pixels: Array, old: Array, new: Array) -> bool:
    """Whether a glimpse is part of two others laid side by side, or one above the other."""
    limit = MAX_PUSH_ERROR * min(cv2.norm(pixels, shot, cv2.NORM_L2SQR) for shot in (old, new))
    strips = (np.concatenate(pair, axis) for pair in ((old, new), (new, old)) for axis in (0, 1))
    return any(cv2.matchTemplate(strip, pixels, cv2.TM_SQDIFF).min() < limit for strip in strips)


def _is_cut(moments: list[Moment], start: int, end: int) -> bool:
    old = moments[start]
    new = moments[end]
    steps = end - start
    change = new.change if steps == 1 else distance(old, new)
    contrast = (old.contrast + new.contrast) / 2
    if change < MIN_CHANGE * contrast:
        return False

    # At low frame rates the surroundings still hold a frame's step on either side.
    first = min(start - 1, index_at(moments, moments[start + 1].time - SURROUNDINGS))
    before = moments[max(0, first) : start + 1]
    after = max(moments[end : end + 2], within(moments, new.time, new.time + SURROUNDINGS), key=len)
    sides = [side for side in (before, after) if len(side) > 1]
    if sides and not _stands_out(old, new, steps, sides):
        return False
    if not sides and change < OVER_CALMER_SIDE * MIN_CHANGE * contrast:  # a video of two frames
        return False
    across = [(old, later) for later in after] + [(earlier, new) for earlier in before]
    return all(distance(*pair) > MIN_LASTING * change for pair in across)


def _stands_out(old: Moment, new: Moment, steps: int, sides: list[list[Moment]]) -> bool:
    """Whether the change between two frames, `steps` apart, is more than the motion beside them would make."""
    change = distance(old, new)
    usual_step = max(median(moment.change for moment in side[1:]) for side in sides)
    if change < OVER_BUSIER_SIDE * steps * usual_step:
        return False
    if any(change >= OVER_CALMER_SIDE * _largest_change(side, steps) for side in sides):
        return True
    # Things that rush past the lens change as many pixels as a cut does, but leave the background's edges in place.
    return correlation(old, new) < UNRELATED and any(_keeps_its_scene(side, steps) for side in sides)


def _pairs(side: list[Moment], steps: int) -> list[tuple[Moment, Moment]]:
    """The frames that are `steps` apart, or as far apart as the side allows."""
    steps = min(steps, len(side) - 1)
    return list(zip(side, side[steps:], strict=False))


def _largest_change(side: list[Moment], steps: int) -> float:
    return max(distance(*pair) for pair in _pairs(side, steps))


def _keeps_its_scene(side: list[Moment], steps: int) -> bool:
    return all(correlation(*pair) > SAME_SCENE for pair in _pairs(side, steps))
