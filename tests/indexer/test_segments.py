from types import SimpleNamespace

import numpy as np
import pytest

from shotseek.indexer.building.spans import SEGMENT, segment_edges
from shotseek.indexer.shots.cuts import CONTEXT


def video(frames, keyframes):
    times = np.arange(frames + 1) / 25
    return SimpleNamespace(
        frame_times=times, duration=times[-1], keyframe_packets=np.array(keyframes), is_animation=False
    )


@pytest.mark.parametrize("seed", range(30))
def test_segments_cover_the_video_and_meet_on_frames(seed):
    random = np.random.default_rng(seed)
    frames = int(10 ** random.uniform(0, 5))
    edges = segment_edges(made := video(frames, range(0, frames, random.integers(1, 3000))), None)
    assert (edges[0], edges[-1]) == (0, made.duration)
    assert np.isin(edges, made.frame_times).all()
    assert 0 < np.diff(edges).min() <= np.diff(edges).max() <= 1.35 * SEGMENT


def test_a_minute_has_work_for_four_cores_and_each_starts_decoding_at_a_keyframe():
    assert segment_edges(video(1500, range(0, 1500, 100)), None) == pytest.approx(
        [0, 12 + CONTEXT, 28 + CONTEXT, 44 + CONTEXT, 60], abs=0.05
    )
