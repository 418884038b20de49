"""From ranked shots to hits: where and when each matched, and what was said there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from shotseek.common.arrays import Array
from shotseek.indexer.media.timecode import source_timecode
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.subtitles.cues import Quote
from shotseek.search.results import Hit
from shotseek.search.scoring.compound import joint_moments, joint_spans, moment_within
from shotseek.search.scoring.evidence import Moment
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.scoring.presence import checked_out, ins_and_outs
from shotseek.search.scoring.probability import CONFIDENT

LOOKED_AT = 60
"""So many of the first hits have their out points checked against the thumbnails."""
UNSAID = Quote([], None)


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


def hits_of(index: Snapshot, shots: Array, ranking: Ranking, looks_closely: bool) -> list[Hit]:
    """`shots` are numbers, the best first."""
    numbers = shots.tolist()
    quotes = [ranking.quote(shot) if ranking.quote else UNSAID for shot in numbers]
    if ranking.fusions:
        moments, spans = _where_seen(index, shots, ranking.fusions, LOOKED_AT if looks_closely else 0)
    else:
        moments, spans = _where_said(index, shots, quotes)
    # Whole columns become Python's own values at once, which is several times as quick as a value at a time.
    rows = {column: values[shots].tolist() for column, values in index.catalogue.shots.items()}
    scores = ranking.scores[shots].tolist()
    probabilities = ranking.probabilities[shots].tolist()
    shares = {name: share[shots].tolist() for name, share in ranking.shares.items()}
    hits = []
    for at, (moment, quote, (seen_from, seen_until)) in enumerate(zip(moments, quotes, spans.tolist(), strict=True)):
        source = index.sources[rows["stem"][at].decode()]
        boxes = [
            box for shares_of_side in moment.boxes if (box := source.in_pixels(shares_of_side.tolist())).w and box.h
        ]
        hit = Hit(
            rank=at + 1,
            shot=rows["id"][at].decode(),
            score=scores[at],
            path=source.file,
            start=rows["start"][at],
            end=rows["end"][at],
            time=moment.time,
            box=boxes[0] if boxes else None,
            confident=probabilities[at] >= CONFIDENT,
            channels={name: share[at] for name, share in shares.items()},
            timecode=source.timecode and source_timecode(source.timecode, source.frame_rate, moment.time),
            speech=list(quote.pieces),
            probability=probabilities[at] if ranking.is_fitted else None,
            boxes=boxes,
            transcribed=quote.is_transcribed and bool(quote.pieces),
            in_=min(seen_from, moment.time),
            out=max(seen_until, moment.time),
            frame_rate=source.frame_rate or None,
            first_timecode=source.timecode,
        )
        hits.append(hit)
    return hits


def _where_seen(index: Snapshot, shots: Array, fusions: Sequence[Fusion], looked_at: int) -> tuple[list[Moment], Array]:
    """Each shot's best moment, and the (shots, 2) seconds around it for which all targets are on screen."""
    numbers = shots.tolist()
    witnesses = [fusion.witnesses(numbers) for fusion in fusions]
    starts = index.catalogue.shots["start"][shots].tolist()
    moments = [found or Moment(start) for found, start in zip(joint_moments(witnesses, numbers), starts, strict=True)]
    times = np.array([moment.time for moment in moments])
    by_target = []
    for own in witnesses:
        spans = ins_and_outs([evidence for evidence, _ in own], shots, times, index)
        for at, (evidence, _) in enumerate(own[:looked_at]):
            spans[at, 1] = checked_out(evidence, numbers[at], moments[at], spans[at, 1], index)
        by_target.append(spans)
    together = joint_spans(by_target)
    for at, others in enumerate(zip(*witnesses[1:], strict=True)):
        moments[at] = moment_within(together[at], moments[at], others, numbers[at])
    return moments, together


def _where_said(index: Snapshot, shots: Array, quotes: Sequence[Quote]) -> tuple[list[Moment], Array]:
    """As `_where_seen`, for words alone. Where only the file's name has them, it is the whole shot."""
    spans = np.column_stack([index.catalogue.shots["start"][shots], index.catalogue.shots["end"][shots]])
    for span, quote in zip(spans, quotes, strict=True):
        if quote.time is not None and quote.end is not None:
            span[:] = quote.time, min(span[1], quote.end)
    return [Moment(start) for start in spans[:, 0].tolist()], spans
