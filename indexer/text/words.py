"""Text as search terms, and the parts of a query."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import zip_longest
from typing import NamedTuple

from shotseek.common.errors import ShotseekError

MAX_TERM_LENGTH = 64
"""Terms are cut to this many characters, which is longer than any word."""
MAX_QUERY_TERMS = 200
"""The most terms in a query, which is more than any line of dialogue or description of a topic has."""

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
    "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
"""The ranges in which each character is a term of its own, so that a word is found as a phrase.

Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces, and Korean joins particles to its words.
"""
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670\ufe00-\ufe0f]")
"""Marks that people leave out: accents, and Hebrew and Arabic vowel points. Other scripts' marks act as letters."""
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"})
"""Plain spellings of the letters that Unicode does not decompose into a letter and an accent."""
_APOSTROPHES = ("'", "’", "`", "´")
"""The characters that people type for an apostrophe."""
_ENDINGS = ("s", "t", "d", "m", "ll", "re", "ve")
"""What follows the apostrophe in English possessives and contractions."""
_QUERY_PART = re.compile(r'"([^"]*)"|([^\s",;，、。]+)')
"""A phrase in quotes (group 1), or a bare word (group 2)."""


class Term(NamedTuple):
    """A folded word, and the character offsets at which it stands in the original text."""

    text: str
    start: int
    end: int


def composed(text: str) -> str:
    """The text in Unicode's NFC form. macOS decomposes letters, which would make several terms of a Korean syllable."""
    return unicodedata.normalize("NFC", text)


def terms(text: str) -> list[Term]:
    """The words of a text in `composed` form, without case or accents, each with its place in the text."""
    found = (Term(fold(match[0]), *match.span()) for match in _term_pattern().finditer(text))
    return [term for term in found if term.text]


def joined_terms(text: str) -> list[Term]:
    """As `terms`, but a word is not divided where people leave out an apostrophe: "Captain's" is "captains"."""
    joined: list[Term] = []
    for term in terms(text):
        if joined and _continues_word(text, joined[-1], term):
            before = joined[-1]
            joined[-1] = Term(before.text + term.text, before.start, term.end)
        else:
            joined.append(term)
    return joined


def _continues_word(text: str, before: Term, term: Term) -> bool:
    """Whether the two terms are one word around an apostrophe, as in "don't" and "O'Brien"."""
    follows_apostrophe = text[before.end : term.start] in _APOSTROPHES
    return follows_apostrophe and (term.text in _ENDINGS or before.text == "o")


def query_parts(words: str) -> list[str]:
    """Split a query into its quoted phrases and its other words. No other punctuation is an operator."""
    plainly_quoted = re.sub("[“”„«»]", '"', composed(words))
    parts = [phrase or word for phrase, word in _QUERY_PART.findall(plainly_quoted)]
    if sum(len(terms(part)) for part in dict.fromkeys(parts)) > MAX_QUERY_TERMS:
        raise ShotseekError(f"the text to search for has over {MAX_QUERY_TERMS} words; shorten it")
    return parts


def description_parts(description: str) -> list[str]:
    """A description's first words, one by one. Where words are not spaced, each pair of characters is tried."""
    description = composed(description)
    first = joined_terms(description)[:MAX_QUERY_TERMS]
    parts = []
    covered = 0
    for term, following in zip_longest(first, first[1:]):
        is_paired = following and following.start == term.end and re.match(f"[{_UNSPACED}]", description[term.start])
        end = following.end if is_paired else term.end
        if end > covered:
            parts.append(description[term.start : end])
            covered = end
    return parts


@cache
def _term_pattern() -> re.Pattern[str]:
    """Matches one character of an unspaced script, or a run of other letters and digits, with any combining marks."""
    marks = "".join(mark for mark in map(chr, range(0x300, 0x10000)) if unicodedata.category(mark)[0] == "M")
    letter = rf"[^\W_{_UNSPACED}]"
    return re.compile(rf"(?=\w)[{_UNSPACED}][{marks}\uff9e\uff9f]*|{letter}(?:{letter}|[{marks}])*")


@lru_cache(maxsize=65536)
def fold(word: str) -> str:
    """The word without case or accents."""
    # Decomposing can give capitals, and case folding can give composed letters, so the word is decomposed twice.
    lower_case = unicodedata.normalize("NFKD", word).casefold()
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", lower_case))
    return "".join(bare.translate(_UNDECOMPOSED).split())[:MAX_TERM_LENGTH]
