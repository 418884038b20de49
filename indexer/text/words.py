"""Text as search terms, queries as phrases, and where the one matches the other."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import zip_longest
from typing import NamedTuple, TypeAlias

from shotseek.common.errors import ShotseekError

Phrase: TypeAlias = tuple[str, ...]
"""Terms that must follow one another. Most phrases are one term."""

MAX_TERM_LENGTH = 64  # longer than any word
MAX_QUERY_TERMS = 200  # longer than any line of dialogue or description of a topic
SNIPPET_LENGTH = 160  # characters: two lines under a thumbnail

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, and Korean joins particles to its words.
# Each of their characters is a term, so that a word is found as a phrase.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
    "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
# Accents, and the vowel points of Hebrew and Arabic. Other scripts' marks are letters that nobody leaves out.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\ufe00-\ufe0f]")
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
_QUERY_PART = re.compile(r'"([^"]*)"|([^\s",;，、。]+)')


class Term(NamedTuple):
    text: str
    start: int
    end: int


def terms(text: str) -> list[Term]:
    """The words of `text` without case or accents, each with its place in it."""
    found = (Term(_folded(match[0]), *match.span()) for match in _term_pattern().finditer(text))
    return [term for term in found if term.text]


def phrases(words: str) -> list[Phrase]:
    """A query's parts: what stands in quotes, and each other word. No other sign has a meaning."""
    parts = (inside or bare for inside, bare in _QUERY_PART.findall(re.sub("[“”„«»]", '"', words)))
    found = dict.fromkeys(tuple(term.text for term in terms(part)) for part in parts)
    if sum(map(len, found)) > MAX_QUERY_TERMS:
        raise ShotseekError(f"the text to search for has over {MAX_QUERY_TERMS} words; shorten it")
    return [phrase for phrase in found if phrase]


def loose_phrases(description: str) -> list[Phrase]:
    """A description's first words, one by one. Where words are not spaced, each pair of characters is tried."""
    first = terms(description)[:MAX_QUERY_TERMS]
    found: list[Phrase] = []
    for term, following in zip_longest(first, first[1:]):
        if following and following.start == term.end and re.match(f"[{_UNSPACED}]", description[term.start]):
            found.append((term.text, following.text))
        elif not found or found[-1][1:] != (term.text,):
            found.append((term.text,))
    return list(dict.fromkeys(found))


def snippet(text: str, words: str) -> list[tuple[str, bool]]:
    """The stretch of `text` around its first match, as pieces of plain text, each flagged if it matches `words`."""
    found = terms(text)
    said = tuple(term.text for term in found)
    spans = sorted(
        (found[at].start, found[at + len(phrase) - 1].end)
        for phrase in phrases(words)
        for at in range(len(said))
        if said[at : at + len(phrase)] == phrase
    )
    first, first_end = spans[0] if spans else (0, 0)
    left = min(first - SNIPPET_LENGTH // 4, len(text) - SNIPPET_LENGTH)
    left = next((term.start for term in found if term.start >= left), left) if left > 0 else 0
    right = max(left + SNIPPET_LENGTH, first_end)
    if right < len(text):
        right = max((term.end for term in found if left < term.end <= right), default=right)
    pieces, done = [], left
    for start, end in spans:
        if start < right and end > done:
            pieces += [(text[done:start], False), (text[max(start, done) : end], True)]
            done = end
    pieces.append((text[done:right] + ("…" if max(done, right) < len(text) else ""), False))
    if left:
        pieces[0] = ("…" + pieces[0][0], False)
    return [piece for piece in pieces if piece[0]]


@cache
def _term_pattern() -> re.Pattern[str]:
    marks = "".join(mark for mark in map(chr, range(0x300, 0x10000)) if unicodedata.category(mark)[0] == "M")
    letter = rf"[^\W_{_UNSPACED}]"
    return re.compile(rf"(?=\w)[{_UNSPACED}][{marks}\uff9e\uff9f]*|{letter}(?:{letter}|[{marks}])*")


@lru_cache(maxsize=65536)
def _folded(word: str) -> str:
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", word).casefold()))
    return "".join(bare.translate(_UNDECOMPOSED).split())[:MAX_TERM_LENGTH]
