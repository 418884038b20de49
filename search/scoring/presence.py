"""When within its shot a target is on screen."""

from collections.abc import Sequence

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.common.boxes import Box
from shotseek.common.stretches import Stretches
from shotseek.features.glance import glance
from shotseek.features.pictures import decode_jpeg
from shotseek.indexer.evidence.channel import Scale
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.search.scoring.evidence import Evidence, Moment

STILL_THERE = {Scale.VERIFIED: 0.15, Scale.ABSOLUTE: 0.5, Scale.RELATIVE: 0.7}
"""A unit shows the target if it has this share of the lead that its shot's best has over a usual shot."""
BRIDGED = 2.0
"""Seconds for which a target may be hidden without having left."""
NEAR_EDGE = 0.5
"""Faces are looked for only so often, so a target that is seen within this of a cut is there up to the cut."""
UNCHANGED = 0.6
"""A box whose content correlates so well with what it held before still shows the same."""
MOST_LOOKS = 12
"""Thumbnails for one hit."""


def stretches_on_screen(evidence: Evidence, shots: Array, index: Snapshot) -> Stretches:
    """All that show what each of these shots shows at its best. Their groups are the shots."""
    if not evidence.matches or evidence.matches[0].units.spans is None:
        return Stretches(shots, index.catalogue.shots["start"][shots], index.catalogue.shots["end"][shots]).joined(0)
    units = evidence.matches[0].units
    places, unit_of = units.of_shots(shots)
    shot_of = shots[places]
    is_there = _matches(evidence, shot_of, unit_of)
    if units is index.catalogue.keyframe_units:
        is_there = is_there[_last_witness(evidence, unit_of, is_there, index)]
    return Stretches(shot_of[is_there], *np.asarray(units.spans)[unit_of[is_there]].T).joined(BRIDGED)


def ins_and_outs(witnesses: Sequence[Evidence], shots: Array, times: Array, index: Snapshot) -> Array:
    """(n, 2): for each shot, the stretch around its time in which its witness sees the target, or else all of it."""
    whole = np.column_stack([index.catalogue.shots["start"][shots], index.catalogue.shots["end"][shots]])
    spans = whole.copy()
    for evidence in {id(each): each for each in witnesses}.values():
        own = np.flatnonzero([each is evidence for each in witnesses])
        stretches = stretches_on_screen(evidence, shots[own], index)
        nearest = stretches.nearest(shots[own], times[own])
        spans[own[nearest >= 0]] = np.column_stack(stretches[1:])[nearest[nearest >= 0]]
    return np.where(abs(spans - whole) <= NEAR_EDGE, whole, spans)


def checked_out(evidence: Evidence, shot: int, moment: Moment, out: float, index: Snapshot) -> float:
    """The out point of a verified object, brought forward to where the thumbnails show that it has gone.

    Later keyframes hold only what has changed, so the index alone cannot tell an object that rests from one that left.
    """
    if evidence.channel.scale is not Scale.VERIFIED:
        return out
    catalogue = index.catalogue
    own = catalogue.keyframe_units.of_shot(shot)
    keyframes = own.start + np.flatnonzero(catalogue.keyframe_spans[own, 0] < out)
    matched = keyframes[_matches(evidence, np.full(len(keyframes), shot), keyframes)]
    if not len(matched) or matched[-1] == keyframes[-1]:
        return out
    last = int(matched[-1])
    boxes = max(evidence.matches, key=lambda each: each.scores[last]).instances(last)
    looked_at = np.unique(np.linspace(last, keyframes[-1], MOST_LOOKS).round().astype(int))
    glances = np.array([_glance(thumbnail, boxes[0]) for thumbnail in index.thumbnails(looked_at)])
    gone = looked_at[1:][glances[1:] @ glances[0] < UNCHANGED]
    return max(moment.time, float(catalogue.keyframe_spans[gone[0], 0])) if len(gone) else out


def _matches(evidence: Evidence, shots: Array, units: Array) -> Array:
    """(n,) bool, for some units and their shots."""
    scale = evidence.channel.scale
    best = evidence.best
    usual = np.median(best[~np.isnan(best)]) if scale is Scale.RELATIVE and not np.isnan(best).all() else 0
    least = np.minimum(best[shots], usual + STILL_THERE[scale] * (best[shots] - usual))
    return np.asarray(np.fmax.reduce([each.scores[units] for each in evidence.matches]) >= least)


def _last_witness(evidence: Evidence, keyframes: Array, is_there: Array, index: Snapshot) -> Array:
    """For each of some whole shots' keyframes, the place of the last at or before it about which the channel knows."""
    is_view = index.catalogue.keyframes["view"][keyframes]
    if evidence.channel.scale is Scale.VERIFIED:  # the others hold only what has changed
        is_known = is_view | is_there
    else:
        is_known = is_view | ~np.isnan(evidence.matches[0].scores[keyframes])
    return np.maximum.accumulate(np.where(is_known, np.arange(len(keyframes)), 0))


def _glance(thumbnail: bytes, box: Array) -> Array:
    grey = cv2.cvtColor(decode_jpeg(thumbnail), cv2.COLOR_BGR2GRAY)
    return glance(grey, Box(*box.clip(-1, 2).tolist()).scaled(max(grey.shape)))
