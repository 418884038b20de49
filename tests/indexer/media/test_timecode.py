from itertools import product

import pytest

from shotseek.indexer.media.timecode import source_timecode

NTSC = 30000 / 1001


@pytest.mark.parametrize(
    ("start", "rate", "seconds", "expected"),
    [
        ("10:00:00:00", 25, 61.16, "10:01:01:04"),
        ("23:59:59:24", 25, 0.04, "00:00:00:00"),
        ("00:00:00:00", NTSC, 3603.6, "01:00:00:00"),
        ("00:00:00;00", NTSC, 3600, "01:00:00;00"),
        ("00:00:59;29", NTSC, 0.033, "00:01:00;02"),
        ("00:09:59;29", NTSC, 0.033, "00:10:00;00"),
        ("01:00:59;59", 2 * NTSC, 0.017, "01:01:00;04"),
        ("01:00:00:00", 24000 / 1001, 1.001, "01:00:01:00"),
    ],
)
def test_known_time_codes(start, rate, seconds, expected):
    assert source_timecode(start, rate, seconds) == expected


def test_drop_frame_code_agrees_with_counting():
    clock = product(range(12), range(60), range(30))
    labels = [f"00:{m:02}:{s:02};{f:02}" for m, s, f in clock if s or f >= 2 or m % 10 == 0]
    for first in 0, 1801:
        assert [source_timecode(labels[first], NTSC, n / NTSC) for n in range(len(labels) - first)] == labels[first:]
