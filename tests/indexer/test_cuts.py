import cv2
import numpy as np
import pytest

from shotseek.indexer.media.video import decode, probe
from shotseek.indexer.shots.cuts import CONTEXT, LATENCY, CutDetector, find_cuts
from tests.clips import SIZE, dissolve, pan, scene, write_video

BLACK, WHITE = np.zeros_like(scene(0)), np.full_like(scene(0), 255)


@pytest.fixture
def glimpses(tmp_path):
    def through_a_file(frames, rate=25):
        video = probe(write_video(tmp_path / "shots.mp4", frames, rate=rate))
        return [(frame.time, frame.glimpse) for frame in decode(video)]

    return through_a_file


ROWS, COLUMNS = np.mgrid[: SIZE[1], : SIZE[0]]
WIPES = {
    "left": COLUMNS,
    "up": -ROWS,
    "diagonal": COLUMNS + ROWS,
    "doors": abs(COLUMNS - SIZE[0] / 2),
    "iris": np.hypot(COLUMNS - SIZE[0] / 2, ROWS - SIZE[1] / 2),
    "clock": np.arctan2(COLUMNS - SIZE[0] / 2, ROWS - SIZE[1] / 2),
    "blinds": COLUMNS % 40,
}
"""For each shape of wipe, the order in which the pixels switch."""


def wipe(first, second, overlap, shape):
    order = WIPES[shape]
    fronts = np.quantile(order, (np.arange(overlap) + 1) / (overlap + 1))
    pairs = zip(first[-overlap:], second, fronts, strict=False)
    wiped = [np.where(order[..., None] <= front, new, old) for old, new, front in pairs]
    return first[:-overlap] + wiped + second[overlap:]


def blend(first, second, shares):
    """Two shots that overlap in frames which hold these shares of the second."""
    overlap = len(shares)
    pairs = zip(first[-overlap:], second, shares, strict=False)
    blended = [cv2.addWeighted(old, 1 - share, new, share, 0) for old, new, share in pairs]
    return first[:-overlap] + blended + second[overlap:]


def telecined(film):
    """3:2 pulldown: five frames for every four, two of them woven from the fields of different pictures."""
    fields = [picture for number, picture in enumerate(film) for _ in range(2 + number % 2)]
    pairs = zip(fields[::2], fields[1::2], strict=False)
    return [np.where(ROWS[..., None] % 2, bottom, top) for top, bottom in pairs]


def frame_blended(film, rate):
    """Film of 24 frames a second at another rate, each frame mixed from the two nearest."""
    numbers, shares = np.divmod(np.arange(0, len(film) - 1, 24 / rate), 1)
    pairs = zip(numbers.astype(int), shares, strict=True)
    return [cv2.addWeighted(film[number], 1 - share, film[number + 1], share, 0) for number, share in pairs]


def cuts_in(frames, rate=25):
    """The boundaries in pictures that skip the codec, as frame numbers."""
    small = (cv2.resize(frame, (64, 36), interpolation=cv2.INTER_AREA) for frame in frames)
    stream = ((number / rate, cv2.cvtColor(frame, cv2.COLOR_BGR2YUV)) for number, frame in enumerate(small))
    return [round(time * rate) for time in find_cuts(stream)]


def letterboxed(frame):
    return cv2.copyMakeBorder(frame, 40, 40, 20, 20, cv2.BORDER_CONSTANT)


@pytest.mark.parametrize("look", [np.copy, letterboxed, lambda frame: frame // 8], ids=["plain", "letterboxed", "dark"])
def test_cuts_are_found_to_the_frame(glimpses, look):
    frames = pan(1, 30) + pan(2, 4) + pan(3, 41) + pan(4, 5)
    assert find_cuts(glimpses(list(map(look, frames)))) == [1.2, 1.36, 3]


@pytest.mark.parametrize("rate", [1, 2, 5, 60])
def test_any_frame_rate(glimpses, rate):
    assert find_cuts(glimpses(pan(1, 30) + pan(2, 30), rate)) == [30 / rate]


@pytest.mark.parametrize("length", [1, 3])
@pytest.mark.parametrize("flash", [lambda _: WHITE, lambda _: BLACK, lambda frame: cv2.add(frame, WHITE // 3)])
def test_a_flash_is_no_cut(glimpses, flash, length):
    frames = pan(1, 60)
    frames[30 : 30 + length] = map(flash, frames[30 : 30 + length])
    assert find_cuts(glimpses(frames)) == []


@pytest.mark.parametrize("speed", [1, 2, 4, 8, 16, 32])
def test_a_pan_that_starts_and_stops_dead_is_no_cut(glimpses, speed):
    moving = pan(1, 40, speed=speed)
    assert find_cuts(glimpses([moving[0]] * 25 + moving + [moving[-1]] * 25)) == []


def test_animation_that_holds_its_drawings_has_no_cuts(glimpses):
    assert find_cuts(glimpses([frame for frame in pan(1, 25, speed=6) for _ in range(3)][2:-2])) == []


def test_a_change_of_light_is_no_dissolve(glimpses):
    assert find_cuts(glimpses(dissolve([scene(1)] * 50, [scene(1) // 3] * 50, 25))) == []


@pytest.mark.parametrize("overlap", [5, 12, 25, 50])
@pytest.mark.parametrize("second", [scene(2), BLACK], ids=["dissolve", "fade"])
def test_a_dissolve_gives_one_boundary_in_its_middle(glimpses, second, overlap):
    frames = dissolve([scene(1)] * (40 + overlap), [second] * (40 + overlap), overlap)
    assert find_cuts(glimpses(frames)) == pytest.approx([(40 + overlap / 2) / 25], abs=0.1 + overlap / 200)


def test_a_blank_picture_that_brightens_is_one_shot(glimpses):
    assert find_cuts(glimpses([np.full_like(BLACK, 20 + 2 * number) for number in range(100)])) == []


@pytest.mark.parametrize("rate", [None, 25, 30, 60], ids=["telecine", "25", "30", "60"])
def test_converted_film_keeps_its_cuts_and_its_brief_shot(glimpses, rate):
    film = pan(1, 25) + pan(2, 25) + pan(3, 25) + pan(4, 4) + pan(5, 26)
    stream = glimpses(frame_blended(film, rate), rate) if rate else glimpses(telecined(film), 30)
    assert find_cuts(stream) == pytest.approx(np.array([25, 50, 75, 79]) / 24, abs=0.05)


@pytest.mark.parametrize("seed", range(30))
def test_mixed_frames_in_any_proportion_are_one_boundary(seed):
    random = np.random.default_rng(seed)
    shares = np.sort(random.random(random.integers(1, 4)))
    frames = blend(pan(seed, 30, speed=seed % 2), pan(seed + 100, 30), shares)
    [cut] = cuts_in(frames, random.choice([12, 25, 60]))
    assert 30 - len(shares) <= cut <= 30


@pytest.mark.parametrize("seed", range(30))
def test_a_real_shot_of_a_few_frames_stays(seed):
    length = 1 + seed % 5
    assert cuts_in(pan(seed, 30) + pan(seed + 100, length) + pan(seed + 200, 30)) == [30, 30 + length]


def test_a_brief_shot_whose_brightness_lies_between_its_neighbours_stays():
    assert cuts_in([scene(1) // 4] * 30 + [scene(2) // 4 + 90] + [scene(3) // 4 + 180] * 30) == [30, 31]


@pytest.mark.parametrize(("shape", "overlap"), [("left", 2), ("iris", 5), ("up", 12), ("clock", 36)])
def test_a_wipe_is_one_boundary(glimpses, shape, overlap):
    frames = wipe(pan(1, 40 + overlap), pan(2, 40 + overlap), overlap, shape)
    assert find_cuts(glimpses(frames)) == pytest.approx([(40 + overlap / 2) / 25], abs=0.1 + overlap / 200)


@pytest.mark.parametrize("seed", range(42))
def test_wipes_of_any_shape_and_length(seed):
    random = np.random.default_rng(seed)
    rate = int(random.choice([12, 25, 50]))
    overlap = int(random.integers(2, 1.5 * rate))
    shape = list(WIPES)[seed % len(WIPES)]
    speeds = random.integers(2, size=2)
    shots = (pan([seed, shot], 2 * rate + overlap, speed=speed) for shot, speed in enumerate(speeds))
    cuts = cuts_in(wipe(*shots, overlap, shape), rate)
    assert all(2 * rate <= cut <= 2 * rate + overlap for cut in cuts)
    # A front that barely outruns the camera may be missed, but no wipe is ever a shot of its own.
    may_be_missed = speeds.any() and (rate == 50 or shape == "blinds")
    assert len(cuts) == 1 or (may_be_missed and not cuts)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_quick_push_is_one_boundary(glimpses, axis):
    both = np.concatenate([scene(1), scene(2)], axis)
    side = scene(1).shape[axis]
    pushed = [both.take(np.arange(side) + side * third // 3, axis) for third in (1, 2)]
    assert find_cuts(glimpses([scene(1)] * 30 + pushed + [scene(2)] * 30)) == [32 / 25]


@pytest.mark.parametrize("seed", range(20))
def test_a_passer_by_is_no_wipe(seed):
    random = np.random.default_rng(seed)
    width = int(random.integers(30, 100))
    figure = scene(seed + 100)[:, :width] // random.choice([1, 8])
    frames = [scene(seed)] * 30
    for left in range(0, SIZE[0] + width, random.integers(2, 12)):
        stage = cv2.copyMakeBorder(frames[0], 0, 0, width, width, cv2.BORDER_CONSTANT)
        stage[:, left : left + width] = figure
        frames.append(stage[:, width:-width])
    assert cuts_in(frames + frames[:30]) == []


@pytest.mark.parametrize("seed", range(20))
def test_a_slow_or_short_pan_is_neither_wipe_nor_dissolve(seed):
    random = np.random.default_rng(seed)
    moving = pan(seed, random.integers(15, 70), speed=random.integers(1, 6))
    still = random.choice([0, 30])
    assert cuts_in(moving[:1] * still + moving + moving[-1:] * still, random.choice([12, 25, 60])) == []


@pytest.mark.parametrize("speed", [5, 8, 16])
def test_a_pan_from_a_dark_wall_to_a_bright_one_is_no_wipe(glimpses, speed):
    wall = np.hstack([scene(1) // 4, scene(2) // 4 + 170])
    moving = [wall[:, left : left + SIZE[0]] for left in range(0, SIZE[0] + 1, speed)]
    assert find_cuts(glimpses([moving[0]] * 30 + moving + [moving[-1]] * 30)) == []


@pytest.mark.parametrize("seed", range(5))
def test_a_cut_is_found_while_things_rush_past_the_lens(glimpses, seed):
    random = np.random.default_rng(seed)
    frames = pan(seed, 30) + pan(seed + 100, 30)
    for frame in frames:
        top = random.integers(SIZE[1] - 24)
        frame[top : top + 24] //= 4
    assert find_cuts(glimpses(frames)) == [1.2]


@pytest.mark.parametrize(("seed", "rate"), [(0, 25), (1, 10), (2, 3), (3, 25), (4, 50)])
def test_segments_agree_with_a_full_pass_and_reports_come_in_time(glimpses, seed, rate):
    random, frames = np.random.default_rng(seed), pan(0, 40)
    for shot in range(1, 10):
        following = pan(shot, random.integers(12, 50), speed=int(random.choice([0, 0, 1, 5])))
        overlap = random.integers(1, 12)
        joins = [
            frames + following,
            dissolve(frames, following, overlap),
            wipe(frames, following, overlap, random.choice(list(WIPES))),
            blend(frames, following, [random.random()]),
        ]
        frames = joins[random.integers(len(joins))]
    stream = glimpses(frames, rate)
    whole, detector, reported = find_cuts(stream), CutDetector(), []
    assert len(whole) >= 3
    for time, glimpse in stream:
        reported += detector.push(time, glimpse)
        assert reported == [cut for cut in whole if cut <= time - LATENCY]
    for start in np.arange(0, stream[-1][0], 1.3):
        part = find_cuts(entry for entry in stream if start - CONTEXT <= entry[0] <= start + 1.3 + CONTEXT)
        assert [cut for cut in part if start <= cut < start + 1.3] == [
            cut for cut in whole if start <= cut < start + 1.3
        ]
