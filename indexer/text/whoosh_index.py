"""The text index, in immutable shards. Whoosh finds the shots; they are scored here, over all shards at once."""

import math
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from shotseek.common.errors import ShotseekError, is_machines_fault
from shotseek.indexer.text.words import Term, composed, description_parts, fold, joined_terms, query_parts, terms

with warnings.catch_warnings():  # Whoosh's source predates these warnings, which Python gives as it compiles it
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    import whoosh.codec.whoosh3
    import whoosh.reading
    import whoosh.searching
    import whoosh.writing  # noqa: F401
    from whoosh import analysis, fields, index, query
    from whoosh.lang import porter2
    from whoosh.lang.snowball.russian import RussianStemmer
    from whoosh.lang.stopwords import stoplists

SPEECH = "speech"
NAMES = "names"
FIELD_WEIGHTS = {SPEECH: 1.0, NAMES: 0.5}
"""A name holds for all of a video's shots, so it says less about each."""
STEMS = "_stems"
"""After a field's name, for the field with the stems of its words."""
INEXACT_WEIGHT = 0.5
"""Of a match of stems alone."""
K1 = 1.2
B = 0.75
"""BM25's usual values."""
FURTHER_STOP_WORDS = {"one", "would", "could", "also", "us", "someone", "something", "find", "shot", "shots"}
"""English ones that Whoosh's list lacks, and those with which TRECVID's topics begin."""
COMMON = 0.05
FEW_SHOTS = 5
"""A word of a description counts for nothing if it is in over that share of the shots with speech, and over so many."""
USUAL_WORDS = 12
"""In a shot with speech: two cues. It is fixed, so that a score does not depend on the shard."""

ShotKey: TypeAlias = tuple[int, int]
"""A shard, and a shot in it."""


class Phrase(NamedTuple):
    """Words that must follow one another. Most phrases are one word."""

    exact: tuple[str, ...]
    stems: tuple[str, ...]


@dataclass(frozen=True)
class ShotText:
    shot: int
    """The caller's number for the shot."""
    speech: Sequence[str]
    """What each subtitle track says in it."""
    names: str
    """Its file's name and title."""


@dataclass(frozen=True)
class TextHit:
    shard: int
    """A position in the list of folders that was searched."""
    shot: int
    score: float


class _Match(NamedTuple):
    is_exact: bool
    length: int
    """The number of words in its field."""


def stems(text: str) -> list[Term]:
    """The words of a composed text without their endings, by English rules in Latin script and Russian in Cyrillic."""
    return [term._replace(text=_stem(term.text, text[term.start : term.end])) for term in joined_terms(text)]


@lru_cache(maxsize=65536)
def _stem(term: str, written: str) -> str:
    if term.isascii() and term.isalpha():
        return str(porter2.stem(term)) or term
    if re.fullmatch("[а-яё]{1,64}", written.lower()):
        return fold(RussianStemmer().stem(written.lower().replace("ё", "е"))) or term
    return term


def phrases(words: str, *, is_description: bool = False) -> list[Phrase]:
    """The distinct parts of a query, or the words of a description."""
    parts = description_parts(words) if is_description else query_parts(words)
    found = (Phrase(_texts(terms(part)), _texts(stems(part))) for part in dict.fromkeys(parts))
    distinct = [phrase for phrase in dict.fromkeys(found) if phrase.exact]
    return _without_stop_words(distinct) if is_description else distinct


def _without_stop_words(words: list[Phrase]) -> list[Phrase]:
    """Those of English, and of the language that has more of them here, if one has."""
    own = {word.exact[0] for word in words}
    lists = ({*map(fold, stoplists[language])} for language in ("en", *stoplists))
    stop_words = max(lists, key=lambda each: len(each & own)) | stoplists["en"] | FURTHER_STOP_WORDS
    return [word for word in words if len(word.exact) > 1 or word.exact[0] not in stop_words]


def _texts(found: list[Term]) -> tuple[str, ...]:
    return tuple(term.text for term in found)


def write_text_index(folder: Path, shots: Iterable[ShotText]) -> None:
    """Make one shard, in a new or empty folder. Each track is a document of its own, so that no phrase joins two."""
    names = [name + suffix for name in FIELD_WEIGHTS for suffix in ("", STEMS)]
    searchable = {name: fields.TEXT(analyzer=analysis.SpaceSeparatedTokenizer()) for name in names}
    schema = fields.Schema(shot=fields.STORED, filled=fields.KEYWORD, **searchable)
    folder.mkdir(parents=True, exist_ok=True)
    with index.create_in(str(folder), schema).writer() as writer:
        for shot in shots:
            tracks = [track for text in dict.fromkeys(shot.speech) if (track := _field_values(SPEECH, text))]
            first = (tracks[0] if tracks else {}) | _field_values(NAMES, shot.names)
            if first:
                writer.add_document(shot=int(shot.shot), filled=" ".join(first.keys() & FIELD_WEIGHTS.keys()), **first)
            for track in tracks[1:]:
                writer.add_document(shot=int(shot.shot), **track)


@lru_cache(maxsize=16)
def _field_values(field: str, text: str) -> dict[str, str]:
    text = composed(text)
    exact = " ".join(_texts(terms(text)))
    return {field: exact, field + STEMS: " ".join(_texts(stems(text)))} if exact else {}


def search_text(folders: Sequence[Path], words: str, *, any_word: bool = False) -> list[TextHit]:
    """Every shot whose speech or names hold all the words and quoted phrases: exact matches first, then by BM25.

    With `any_word`, `words` is a description: one word of it in a shot's speech is enough, and rare words count most.
    """
    wanted = phrases(words, is_description=any_word)
    searched = [SPEECH] if any_word else list(FIELD_WEIGHTS)
    filled: Counter[str] = Counter()
    matches: dict[tuple[Phrase, str], dict[ShotKey, _Match]] = defaultdict(dict)
    for shard, folder in enumerate(folders):
        with _searcher(folder) as searcher:
            for field in searched:
                filled[field] += searcher.doc_frequency("filled", field)
                for phrase in wanted:
                    found = _matches(searcher, field, phrase)
                    matches[phrase, field] |= {(shard, shot): match for shot, match in found.items()}

    scores: dict[ShotKey, float] = defaultdict(float)
    matched: dict[ShotKey, set[Phrase]] = defaultdict(set)
    exactly: dict[ShotKey, set[Phrase]] = defaultdict(set)
    for (phrase, field), by_shot in matches.items():
        if any_word and len(by_shot) > max(FEW_SHOTS, COMMON * filled[field]):
            continue
        rarity = math.log(1 + (filled[field] - len(by_shot) + 0.5) / (len(by_shot) + 0.5))
        for key, match in by_shot.items():
            weight = FIELD_WEIGHTS[field] * (1 if match.is_exact else INEXACT_WEIGHT)
            scores[key] += weight * rarity * (K1 + 1) / (1 + K1 * (1 - B + B * match.length / USUAL_WORDS))
            matched[key].add(phrase)
            if match.is_exact:
                exactly[key].add(phrase)
    if not any_word:
        complete = {key: score for key, score in scores.items() if len(matched[key]) == len(wanted)}
        # An exact phrase is worth as much as the best score, so no other merit makes up for the lack of one.
        best = max(complete.values(), default=0)
        scores = {key: score + best * len(exactly[key]) for key, score in complete.items()}
    hits = [TextHit(*key, score) for key, score in scores.items()]
    return sorted(hits, key=lambda hit: (-hit.score, hit.shard, hit.shot))


def _searcher(folder: Path) -> Any:
    try:
        return index.open_dir(str(folder), readonly=True).searcher()
    except (index.IndexError, index.EmptyIndexError, OSError, EOFError) as error:
        if is_machines_fault(error):
            raise
        raise ShotseekError(f"the text index in {folder} cannot be read; run `shotseek check` to rebuild it") from error


def _matches(searcher: Any, field: str, phrase: Phrase) -> dict[int, _Match]:
    """By shot, the best match in any of its tracks."""
    found: dict[int, _Match] = {}
    for name, texts in ((field, phrase.exact), (field + STEMS, phrase.stems)):
        if name not in searcher.schema:  # format 2 has no stems, until it is next written to
            continue
        wanted = query.Phrase(name, list(texts)) if len(texts) > 1 else query.Term(name, texts[0])
        for document in wanted.docs(searcher):
            shot = searcher.stored_fields(document)["shot"]
            match = _Match(name == field, searcher.doc_field_length(document, field))
            if shot not in found or (match.is_exact == found[shot].is_exact and match.length < found[shot].length):
                found[shot] = match
    return found
