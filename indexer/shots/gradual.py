"""Recognising the middle of a dissolve, a fade or a wipe.

In the middle of a dissolve or fade, a frame is the mean of two unrelated frames before and after it. In a wipe, each
pixel switches once from one shot to the other, at a time of its own. Under a pan pixels keep changing, and a passer-by
changes them twice and leaves the rest of the picture as it was.
"""

from dataclasses import dataclass
from math import isclose
from statistics import median

import cv2
import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.shots.moments import (
    MIN_CHANGE,
    NOISE,
    SAME_SCENE,
    Moment,
    Transition,
    correlation,
    distance,
    edge_energy,
    is_blank,
    strongest,
    within,
)

DISSOLVE_REACHES = (0.25, 0.75)
"""The seconds before and after a frame at which to look for the two shots of a quick and of a slow dissolve."""
WIPE_REACHES = (0.25, 0.5, 0.75)
"""The same for wipes, which must fit between the two frames. They include those for dissolves."""
MAX_LOPSIDEDNESS = 0.3
"""The two must be about equally far from the frame, which they are not at the ends of a video."""
MAX_BLEND_ERROR = 0.4
"""The middle frame's distance from their mean, as a share of their own distance. A cut gives 0.5, and motion more."""
MAX_BLEND_ENERGY = 0.85
"""The energy of the middle frame's edges, as a share of the two shots' mean. A dissolve gives 0.5, and a pan 1."""
MIN_COLOUR_CHANGE = 0.1
"""In a dissolve between blank pictures, at least this share of the change is in their colour."""

MAX_WIPE_STEP = 0.4
"""A step that makes more than this share of the whole change is a cut."""
MAX_WIPE_CORRELATION = 0.3
"""If the edges before and after correlate better than this, part of the picture has stayed or come back."""
CELLS = (8, 6)
"""The columns and rows of the grid in which a wipe's pixels are pooled."""
BLANK_LEVELS = 2 * NOISE
"""A cell's contrast or change is put down to noise up to this many levels."""
MAX_KEPT_CELLS = 0.2
"""The share of cells that a wipe may leave as they were, as under a logo or a ticker."""
SWITCH_TIME = 0.04
"""Seconds in which a pixel switches. Softer wipes are found as dissolves."""
DRIFT_PARTS = 12
"""In one such part of a window, a wipe's front moves by several pixels and a drifting camera by about one."""
OVER_OTHER_STEPS = 2
"""A cell has switched if its pixels' largest steps are this many times their largest at any other time."""
MIN_SWITCH_SHARE = 0.5
"""Under a drifting camera, those steps must also make this share of the cell's change from the old shot to the new."""
MIN_SWITCHED_CELLS = 0.5
"""The share of cells that must have switched. In the others, the shots' own motion may hide the switch."""
STRAY_SWITCHES = 0.01
"""This share of the earliest and of the latest switches is put down to motion, and does not lengthen the wipe."""
MAX_RATE_OUTSIDE = 0.25
"""Before and after a wipe, pixels switch at less than this share of the rate within it. A passer-by keeps going."""
PAN_PARTS = 8
"""A pan loses its edges within one such part of its way across the picture. A wipe keeps most of them."""
MIN_STEADINESS = 0.4
"""The usual correlation of edges across such a part of a wipe."""


@dataclass(frozen=True, slots=True)
class Window:
    """The frames around one, of which the first and last differ enough to be two shots."""

    moments: list[Moment]
    middle: Moment
    reach: float
    """Seconds either side of the middle."""
    apart: float
    """The distance between the first frame and the last."""

    @property
    def old(self) -> Moment:
        return self.moments[0]

    @property
    def new(self) -> Moment:
        return self.moments[-1]

    @property
    def switch_frames(self) -> int:
        """`SWITCH_TIME` in frames: at least one, and no more than the window spans."""
        steps = len(self.moments) - 1
        return min(max(1, round(SWITCH_TIME * steps / (self.new.time - self.old.time))), steps)


@dataclass(frozen=True, slots=True)
class _Cells:
    """Two pictures compared on the grid of `CELLS`. Each array is (rows, columns)."""

    difference: Array
    """The mean distance of the pixels, in levels."""
    replaced: Array
    """bool: the pictures show different things."""
    kept: Array
    """bool: they show the same thing. Blank borders are neither replaced nor kept."""
    textured: Array
    """bool: both have edges."""


def changing_windows(moments: list[Moment], middle: Moment) -> list[Window]:
    """The windows around a frame that may hold a gradual transition. A static camera has none."""
    windows = []
    for reach in WIPE_REACHES:
        around = within(moments, middle.time - reach, middle.time + reach)
        old = around[0]
        new = around[-1]
        apart = distance(old, new)
        if apart < MIN_CHANGE * (old.contrast + new.contrast):
            continue
        if isclose(middle.time - old.time, new.time - middle.time, rel_tol=MAX_LOPSIDEDNESS):
            windows.append(Window(around, middle, reach, apart))
    return windows


def dissolve_in(windows: list[Window]) -> Transition | None:
    """The dissolve or fade around the windows' middle frame. Its ends are not sought, so it is given no length."""
    return strongest(_dissolve(window) for window in windows if window.reach in DISSOLVE_REACHES)


def wipe_in(windows: list[Window], moments: list[Moment]) -> Transition | None:
    """The wipe around the windows' middle frame. It is strongest at the frame that is half wiped."""
    return strongest(_wipe(window, moments) for window in windows if _is_half_way(window))


def _dissolve(window: Window) -> Transition | None:
    mean = cv2.addWeighted(window.old.pixels, 0.5, window.new.pixels, 0.5, 0)
    margin = MAX_BLEND_ERROR * window.apart - cv2.norm(window.middle.pixels, mean, cv2.NORM_L1)
    if margin <= 0 or _is_one_scene(window) or _keeps_its_edges(window):
        return None
    time = window.middle.time
    return Transition(time, time, time, strength=margin)


def _keeps_its_edges(window: Window) -> bool:
    """Whether the middle frame is as sharp as the ends, as in a slow pan over shaded surfaces."""
    if is_blank(window.old) and is_blank(window.new):
        return False
    return edge_energy(window.middle) > MAX_BLEND_ENERGY * (edge_energy(window.old) + edge_energy(window.new)) / 2


def _is_one_scene(window: Window) -> bool:
    """Whether only the light has changed. Blank pictures can be told apart by nothing but their colour."""
    if is_blank(window.old) and is_blank(window.new):
        colour_change = cv2.norm(window.old.pixels[..., 1:], window.new.pixels[..., 1:], cv2.NORM_L1)
        return colour_change < MIN_COLOUR_CHANGE * window.apart
    return correlation(window.old, window.new) >= SAME_SCENE


def _is_half_way(window: Window) -> bool:
    """Whether the middle frame is about half way between two unrelated pictures, and no cut leads there."""
    from_old = distance(window.old, window.middle)
    to_new = distance(window.middle, window.new)
    if not isclose(from_old, to_new, rel_tol=MAX_LOPSIDEDNESS):
        return False
    if correlation(window.old, window.new) > MAX_WIPE_CORRELATION:
        return False
    changes = [moment.change for moment in window.moments[1:]]
    largest_step = np.convolve(changes, np.ones(window.switch_frames)).max()
    return bool(largest_step <= MAX_WIPE_STEP * window.apart)


def _wipe(window: Window, moments: list[Moment]) -> Transition | None:
    context = _context(window, moments)
    if max(correlation(context[0], window.new), correlation(window.old, context[-1])) > MAX_WIPE_CORRELATION:
        return None
    cells = _compare_cells(window.old, window.new)
    if np.count_nonzero(cells.kept) >= MAX_KEPT_CELLS * np.count_nonzero(cells.kept | cells.replaced):
        return None
    if wipe := _sweep(window, context, _steps(context, window.switch_frames), cells.replaced, min_switch=0):
        return wipe

    # A drifting camera hides the switches among its own steps, but the front outruns it. These longer steps make
    # people look like fronts too, so a cell counts only if one step takes it most of the way between two textures.
    stride = max(window.switch_frames, round(len(window.moments) / DRIFT_PARTS))
    min_switch = np.where(cells.textured, MIN_SWITCH_SHARE * cells.difference, np.inf)
    return _sweep(window, context, _steps_beyond_drift(context, stride), cells.replaced, min_switch)


def _sweep(
    window: Window, context: list[Moment], steps: Array, replaced: Array, min_switch: Array | float
) -> Transition | None:
    """The wipe, if the context's `steps` show a front that crosses the replaced cells within the window.

    A cell has not switched unless its pixels' largest steps exceed `min_switch` levels.
    """
    stride = len(context) - len(steps)
    in_window = slice(context.index(window.old), context.index(window.new) - stride + 1)
    switches, switch_size = _switches(steps, in_window, stride, replaced, min_switch)
    if not switches.size:
        return None

    outliers = int(STRAY_SWITCHES * switches.size)
    sweep = slice(switches[outliers], switches[-1 - outliers] + 1)
    run = context[sweep.start : sweep.stop + stride]
    if not run[0].time < window.middle.time < run[-1].time:
        return None
    if _keeps_going(steps >= switch_size, sweep) or _is_pan(run) or _is_shifted(window.old, window.new):
        return None
    done = np.count_nonzero(switches + stride / 2 < context.index(window.middle))
    return Transition(run[0].time, window.middle.time, run[-1].time, strength=int(min(done, switches.size - done)))


def _context(window: Window, moments: list[Moment]) -> list[Moment]:
    """The frames within twice the window's reach that no cut separates from it."""
    around = within(moments, window.middle.time - 2 * window.reach, window.middle.time + 2 * window.reach)
    cuts = [index for index in range(1, len(around)) if around[index].change > MAX_WIPE_STEP * window.apart]
    first = max((index for index in cuts if around[index].time <= window.old.time), default=0)
    stop = min((index for index in cuts if around[index].time > window.new.time), default=len(around))
    return around[first:stop]


def _pooled(levels: Array) -> Array:
    """(rows, columns) float32: the mean of each cell of a (height, width) array."""
    return cv2.resize(levels.astype(np.float32), CELLS, interpolation=cv2.INTER_AREA)


def _channel_mean(levels: Array) -> Array:
    return cv2.transform(levels, np.full((1, 3), 1 / 3))


def _compare_cells(old: Moment, new: Moment) -> _Cells:
    old_contrast = _pooled(_channel_mean(np.abs(old.edges)))
    new_contrast = _pooled(_channel_mean(np.abs(new.edges)))
    contrast = (old_contrast + new_contrast) / 2
    difference = _pooled(_channel_mean(cv2.absdiff(old.pixels, new.pixels)))
    replaced = difference > contrast + BLANK_LEVELS
    kept = ~replaced & (contrast > BLANK_LEVELS)
    return _Cells(difference, replaced, kept, textured=np.minimum(old_contrast, new_contrast) > NOISE)


def _steps(moments: list[Moment], stride: int) -> Array:
    """(frames - stride, height, width) uint8: how far each pixel is from itself `stride` frames later, in levels."""
    height, width, _ = moments[0].pixels.shape
    rows = np.concatenate([moment.pixels for moment in moments])
    differences = cv2.absdiff(rows[stride * height :], rows[: -stride * height])
    return _channel_mean(differences).reshape(-1, height, width)


def _steps_beyond_drift(moments: list[Moment], stride: int) -> Array:
    """Like `_steps`, but a level that the pixel or one of its neighbours had before counts as no change."""
    height, width, _ = moments[0].pixels.shape
    earlier = np.concatenate([moment.pixels for moment in moments[:-stride]])
    later = np.concatenate([moment.pixels for moment in moments[stride:]])
    neighbourhood = np.ones((3, 3), np.uint8)
    above = cv2.subtract(later, cv2.dilate(earlier, neighbourhood))
    below = cv2.subtract(cv2.erode(earlier, neighbourhood), later)
    return _channel_mean(cv2.add(above, below)).reshape(-1, height, width)


def _switches(
    steps: Array, in_window: slice, stride: int, replaced: Array, min_switch: Array | float
) -> tuple[Array, float]:
    """The step at which each pixel switches, sorted, and the usual size of a switch in levels.

    Only pixels that switch once, and in the window, are listed. None are unless enough of the replaced cells do so.
    """
    largest = steps[in_window].max(axis=0)
    switch = (in_window.start + steps[in_window].argmax(axis=0)).astype(np.int16)
    elsewhere = np.abs(np.arange(len(steps), dtype=np.int16)[:, None, None] - switch) > stride
    threshold = OVER_OTHER_STEPS * ((steps * elsewhere).max(axis=0) + NOISE)
    switched_cells = replaced & (_pooled(largest) > np.maximum(_pooled(threshold), min_switch))
    if np.count_nonzero(switched_cells) < MIN_SWITCHED_CELLS * np.count_nonzero(replaced):
        return np.empty(0, int), 0
    in_those_cells = cv2.resize(switched_cells.astype(np.uint8), largest.shape[::-1], interpolation=cv2.INTER_NEAREST)
    counted = in_those_cells > 0
    return np.sort(switch[counted & (largest > threshold)]), float(np.median(largest[counted]))


def _keeps_going(switching: Array, sweep: slice) -> bool:
    """Whether the front moves before or after the sweep too. `switching` is (steps, height, width) bool."""
    rates = switching.sum(axis=(1, 2))
    limit = MAX_RATE_OUTSIDE * rates[sweep].mean()
    return any(np.median(side) > limit for side in (rates[: sweep.start], rates[sweep.stop :]) if side.size)


def _is_shifted(old: Moment, new: Moment) -> bool:
    """Whether one frame is the other moved by up to half its size, as after a slow pan."""
    if is_blank(old) or is_blank(new):
        return False
    height, width, _ = new.edges.shape
    padded = np.pad(new.edges, ((height // 2, height // 2), (width // 2, width // 2), (0, 0)))
    shared = cv2.matchTemplate(padded.astype(np.float32), old.edges.astype(np.float32), cv2.TM_CCORR).max()
    return bool(shared > SAME_SCENE * (edge_energy(old) * edge_energy(new)) ** 0.5)


def _is_pan(run: list[Moment]) -> bool:
    """Whether the texture travels with the front, as when the camera passes from a dark wall to a bright one."""
    if is_blank(run[0]) and is_blank(run[-1]):
        return False
    stride = max(1, round(len(run) / PAN_PARTS))
    return median(map(correlation, run, run[stride:])) < MIN_STEADINESS
