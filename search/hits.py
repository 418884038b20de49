"""From ranked shots to hits: where and when each matched, and what was said there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from shotseek.common.arrays import Array
from shotseek.indexer.media.timecode import source_timecode
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.subtitles.cues import Quote
from shotseek.search.results import Hit
from shotseek.search.scoring.compound import joint_moments
from shotseek.search.scoring.evidence import Moment
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.scoring.probability import CONFIDENT


@dataclass
class Ranking:
    """A topic's verdict on every shot. Each array is (shots,)."""

    scores: Array
    allowed: Array
    probabilities: Array
    is_fitted: bool = True
    """As `Estimate.is_fitted`."""
    shares: dict[str, Array] = field(default_factory=dict)
    """What each channel gave to the scores."""
    fusions: Sequence[Fusion] = ()
    """One for each target."""
    quote: Callable[[int], Quote] | None = None


def hits_of(index: Snapshot, shots: Array, ranking: Ranking) -> list[Hit]:
    """`shots` are numbers, the best first."""
    numbers = shots.tolist()
    moments = joint_moments(ranking.fusions, numbers) if ranking.fusions else [None] * len(numbers)
    placed = zip(numbers, moments, strict=True)
    return [_hit(index, rank, shot, moment, ranking) for rank, (shot, moment) in enumerate(placed, 1)]


def _hit(index: Snapshot, rank: int, shot: int, moment: Moment | None, ranking: Ranking) -> Hit:
    shots = index.catalogue.shots
    source = index.source_of(shot)
    start = float(shots["start"][shot])
    quote = ranking.quote(shot) if ranking.quote else Quote([], None)
    if moment is None:
        moment = Moment(start if quote.time is None else quote.time)
    boxes = [box for shares in moment.boxes if (box := source.in_pixels(shares.tolist())).w and box.h]
    probability = float(ranking.probabilities[shot])
    return Hit(
        rank=rank,
        shot=shots["id"][shot].decode(),
        score=float(ranking.scores[shot]),
        path=source.file,
        start=start,
        end=float(shots["end"][shot]),
        time=moment.time,
        box=boxes[0] if boxes else None,
        confident=probability >= CONFIDENT,
        channels={name: float(share[shot]) for name, share in ranking.shares.items()},
        timecode=source.timecode and source_timecode(source.timecode, source.frame_rate, moment.time),
        speech=quote.pieces,
        probability=probability if ranking.is_fitted else None,
        boxes=boxes,
        transcribed=quote.is_transcribed and bool(quote.pieces),
    )
