"""The limit on the size of a problem, for the methods that compare every pair of tracks."""

from shotseek.common.errors import ShotseekError
from shotseek.indexer.clustering.problem import Problem


def refuse_above(limit: int, problem: Problem, name: str) -> None:
    """Refuse a problem with more than `limit` tracks. `name` is the clusterer's, for the message."""
    if len(problem.vectors) > limit:
        raise ShotseekError(
            f"The {name} clusterer compares every pair of tracks, so it takes at most {limit:,}, "
            f"and there are {len(problem.vectors):,}. Use c1c, or a smaller index."
        )
