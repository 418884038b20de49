"""However a video is divided into segments, its takes make the same shots."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pytest

from shotseek.indexer.shots.cuts import CONTEXT, find_cuts
from shotseek.indexer.shots.tables import ListedShot
from shotseek.indexer.structure.takes import LONGEST_TAKE, SAMPLE_STEP, TICK, read_takes
from tests.clips import dissolve, pan, scene


@dataclass
class Frame:
    time: float
    glimpse: np.ndarray

    def picture(self, _):
        return self.glimpse


def footage(chance):
    """Frames of brief, long, moving and still shots, with cuts and dissolves between them; and the edges of frames."""
    pictures = []
    for _ in range(6):
        shot = pan(int(chance.integers(1000)), int(chance.choice([1, 3, 8, 20, 45, 150])), (64, 36), chance.integers(2))
        blend = min(len(pictures), len(shot)) >= 20 and chance.random() < 0.5
        pictures = dissolve(pictures, shot, chance.choice([1, 3, 12])) if blend else pictures + shot
    steps = chance.choice([[0.04], [0.1], [0.02, 0.04, 0.5]][chance.integers(3)], len(pictures))
    times = np.append(0, steps.cumsum()).tolist()
    return list(map(Frame, times, pictures)), times


def takes_in_segments(chance, frames, times, listed, edges=None):
    cuts = find_cuts((frame.time, frame.glimpse) for frame in frames)
    at_cuts = [times[times.index(cut) + step] for cut in cuts for step in (-1, 0, 1) if chance.random() < 0.3]
    takes = []
    for start, end in pairwise(sorted({0, *(edges or chance.choice(times, 3).tolist() + at_cuts), times[-1]})):
        seen = [frame for frame in frames if start - CONTEXT <= frame.time < end + CONTEXT]
        shots = listed and [shot for shot in listed if shot.start < end and shot.end > start]
        takes += read_takes(seen, start, end, shots, 64)
    for take in takes:
        assert take.samples and all(take.start - TICK <= sample.time < take.end for sample in take.samples)
        assert take.still or take.samples[-1].time - take.start < LONGEST_TAKE + SAMPLE_STEP
        assert not any(take.samples[0].time < cut - TICK and cut + TICK < take.end for cut in cuts)
    return takes, cuts


@pytest.mark.parametrize("seed", range(40))
def test_detected_shots(seed):
    chance = np.random.default_rng(seed)
    frames, times = footage(chance)
    takes, cuts = takes_in_segments(chance, frames, times, None)
    assert [take.start for take in takes if take.after_cut] == [0, *cuts]
    assert [take.end for take in takes] == [*(take.start for take in takes[1:]), times[-1]]


@pytest.mark.parametrize("seed", range(40))
def test_listed_shots_with_gaps(seed):
    chance = np.random.default_rng(seed)
    frames, times = footage(chance)
    # A table of time codes need not agree with the frames, and can list a shot in which no frame begins.
    moments = [*chance.choice(times, 8).tolist(), *chance.uniform(0, times[-1], 4 * (seed % 2)).round(2).tolist()]
    spans = [(start, end) for start, end in pairwise(sorted(moments)) if end - start > 0.005 and chance.random() < 0.7]
    listed = [ListedShot(f"s{number}", *span) for number, span in enumerate(spans)]
    edges = [0, *(start for start, _ in spans[2:3])] if seed % 2 else None  # segments meet where such shots start
    takes, _ = takes_in_segments(chance, frames, times, listed, edges)
    assert list(dict.fromkeys(take.listed for take in takes)) == [shot.id for shot in listed]
    for shot in listed:
        own = [take for take in takes if take.listed == shot.id]
        assert own[0].after_cut
        assert [shot.start, *(take.end for take in own)] == pytest.approx(
            [*(take.start for take in own), shot.end], abs=2e-3
        )


@pytest.mark.parametrize("overlap", [1, 2, 3, 20])
def test_frames_that_show_two_shots_are_not_sampled(overlap):
    old = scene(1, (64, 36))
    new = scene(2, (64, 36))
    fronts = [64 * (step + 1) // (overlap + 1) for step in range(overlap)]
    pictures = [old] * 40 + [np.hstack([new[:, :front], old[:, front:]]) for front in fronts] + [new] * 40
    frames = [Frame(number / 25, picture) for number, picture in enumerate(pictures)]
    first, second = read_takes(frames, 0, len(frames) / 25, None, 64)
    assert all(sample.picture is old for sample in first.samples)
    assert all(sample.picture is new for sample in second.samples)
