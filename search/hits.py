"""From ranked shots to hits: where and when each matched, and what was said there."""

from shotseek.common.arrays import Array
from shotseek.indexer.media.timecode import source_timecode
from shotseek.search.results import Hit
from shotseek.search.scoring.fusion import Fusion
from shotseek.search.session import State
from shotseek.search.words import Quotes


def hits_of(
    state: State, shots: Array, scores: Array, sure: Array, shares: dict[str, Array], lead: Fusion | None, words: str
) -> list[Hit]:
    index, quotes, hits = state.index, Quotes(state.index, words), []
    table = index.catalogue.shots
    moments = lead.moments(shots.tolist()) if lead else [None] * len(shots)
    for rank, (shot, moment) in enumerate(zip(shots.tolist(), moments, strict=True), 1):
        source, start, end = index.source_of(shot), float(table["start"][shot]), float(table["end"][shot])
        speech, spoken = quotes.of(shot) if words else ([], None)
        time = moment.time if moment else start if spoken is None else spoken
        box = source.in_pixels(moment.box.tolist()) if moment and moment.box is not None else None
        hits.append(
            Hit(
                rank,
                table["id"][shot].decode(),
                float(scores[shot]),
                source.file,
                start,
                end,
                time,
                box if box and box.w and box.h else None,
                bool(sure[shot]),
                {name: float(share[shot]) for name, share in shares.items()},
                source.timecode and source_timecode(source.timecode, source.frame_rate, time),
                speech,
            )
        )
    return hits
