"""Whether two runs differ by more than chance."""

from collections.abc import Sequence

import numpy as np

EXACT_TOPICS = 16
"""With up to this many differing topics, every assignment of signs is tried."""
TRIALS = 100_000
"""With more topics, this many random assignments give a p near 0.05 to within 0.002."""
BATCH_SIZE = 1000
"""Trials are drawn this many at a time, which bounds the memory."""
ROUNDING = 1e-12
"""Measures that differ by no more than this are equal but for floating-point error."""


def randomisation_test(differences: Sequence[float]) -> float:
    """The two-sided p of a paired test: how often random signs on the topics' differences give as large a sum."""
    values = np.array([difference for difference in differences if difference], np.float64)
    observed = abs(values.sum()) - ROUNDING
    if len(values) <= EXACT_TOPICS:
        bits = (np.arange(2 ** len(values))[:, None] >> np.arange(len(values))) & 1
        signs = 2 * bits - 1  # (assignments, topics)
        return float(np.mean(abs(signs @ values) >= observed))
    random = np.random.default_rng(0)
    extreme = 0
    for _ in range(TRIALS // BATCH_SIZE):
        signs = random.choice([-1.0, 1.0], (BATCH_SIZE, len(values)))
        extreme += int(np.sum(abs(signs @ values) >= observed))
    # The observed assignment counts as one more trial, so that p is never 0.
    return (extreme + 1) / (TRIALS + 1)
