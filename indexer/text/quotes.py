"""Quoting a shot's subtitles for a query: the best track, its matches marked, and when they are said."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from shotseek.indexer.subtitles.cues import Cue, Quote, Track, speech_of
from shotseek.indexer.text.whoosh_index import Phrase, stems
from shotseek.indexer.text.words import Term, composed, terms

SNIPPET_LENGTH = 160
"""Characters: two lines under a thumbnail."""
WORD_SECONDS = 0.8
"""How long a word is taken to last, where only its start is known."""


class _Occurrence(NamedTuple):
    start: int
    end: int
    """Places in the text."""
    phrase: int
    is_exact: bool


def quote(tracks: Sequence[Track], wanted: Sequence[Phrase]) -> Quote:
    """From the one of a shot's tracks that holds most of the phrases, so that the language never changes midway."""
    tracks = [[Cue(cue.start, cue.end, composed(cue.text)) for cue in track] for track in tracks if track]
    if not tracks:
        return Quote([], None)
    candidates = [(track, _occurrences(speech_of(track), wanted)) for track in tracks]
    track, found = max(candidates, key=lambda candidate: _merit(candidate[1]))
    if not found:
        return Quote(_snippet(speech_of(track), [], 0), None)
    focus, focus_end = _closest_together(found)
    cue_ends = list(accumulate(len(cue.text) + 1 for cue in track))
    first, last = (track[bisect_right(cue_ends, place)] for place in (focus, focus_end - 1))
    end = last.end if last.end > last.start else last.start + WORD_SECONDS
    return Quote(_snippet(speech_of(track), found, focus), first.start, end)


def _occurrences(text: str, wanted: Sequence[Phrase]) -> list[_Occurrence]:
    """In order of their starts."""
    exact_terms = terms(text)
    stem_terms = stems(text)
    found = []
    for number, phrase in enumerate(wanted):
        found += [_Occurrence(*span, number, True) for span in _spans(exact_terms, phrase.exact)]
        found += [_Occurrence(*span, number, False) for span in _spans(stem_terms, phrase.stems)]
    return sorted(found)


def _spans(said: list[Term], phrase: tuple[str, ...]) -> list[tuple[int, int]]:
    texts = tuple(term.text for term in said)
    firsts = (at for at, text in enumerate(texts) if text == phrase[0] and texts[at : at + len(phrase)] == phrase)
    return [(said[at].start, said[at + len(phrase) - 1].end) for at in firsts]


def _merit(found: list[_Occurrence]) -> tuple[int, int]:
    return len({each.phrase for each in found}), len({each.phrase for each in found if each.is_exact})


def _closest_together(found: list[_Occurrence]) -> tuple[int, int]:
    """The ends of the shortest stretch that holds every phrase that occurs, in its exact form if that does."""
    exact = {each.phrase for each in found if each.is_exact}
    best = [each for each in found if each.is_exact or each.phrase not in exact]
    count = len({each.phrase for each in best})
    latest: dict[int, int] = {}
    stretches = []
    for each in best:
        latest[each.phrase] = each.start
        if len(latest) == count:
            stretches.append((each.start - min(latest.values()), min(latest.values()), each.end))
    return min(stretches)[1:]


def _snippet(text: str, found: list[_Occurrence], focus: int) -> list[tuple[str, bool]]:
    """The text around `focus`, cut between words."""
    words = terms(text)
    left = max(0, min(focus - SNIPPET_LENGTH // 4, len(text) - SNIPPET_LENGTH))
    if left:
        left = next((word.start for word in words if word.start >= left), left)
    right = left + SNIPPET_LENGTH
    if right < len(text):
        right = max((word.end for word in words if left < word.end <= right), default=right)
    pieces = []
    done = left
    for start, end, _, _ in sorted(found, key=lambda each: (each.start, -each.end)):
        if start < right and end > done:
            pieces += [(text[done:start], False), (text[max(start, done) : end], True)]
            done = end
    pieces.append((text[done:right] + ("…" if max(done, right) < len(text) else ""), False))
    if left:
        pieces[0] = ("…" + pieces[0][0], False)
    return [piece for piece in pieces if piece[0]]
