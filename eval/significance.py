"""Whether two runs differ by more than chance."""

from collections.abc import Sequence

import numpy as np

EXACT_TOPICS = 16  # up to here, every assignment of signs is tried
BATCHES, BATCH = 100, 1000  # 100,000 trials give a p near 0.05 to within 0.002
ROUNDING = 1e-12


def randomisation_test(differences: Sequence[float]) -> float:
    """The two-sided p of a paired test: how often random signs on the topics' differences give as large a sum."""
    values = np.array([difference for difference in differences if difference], np.float64)
    observed = abs(values.sum()) - ROUNDING
    if len(values) <= EXACT_TOPICS:
        bits = np.arange(2 ** len(values))[:, None] >> np.arange(len(values)) & 1
        return float(np.mean(abs((2 * bits - 1) @ values) >= observed))
    random = np.random.default_rng(0)
    extreme = sum(
        int(np.sum(abs(random.choice([-1.0, 1.0], (BATCH, len(values))) @ values) >= observed)) for _ in range(BATCHES)
    )
    return (extreme + 1) / (BATCHES * BATCH + 1)
