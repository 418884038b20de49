"""The text index, in immutable shards. Whoosh finds the shots; they are scored here, over all shards at once."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shotseek.common.errors import ShotseekError, is_machines_fault
from shotseek.indexer.text.words import Phrase, loose_phrases, phrases, snippet, terms

with warnings.catch_warnings():  # Whoosh's source predates these warnings, which Python gives as it compiles it
    warnings.simplefilter("ignore", SyntaxWarning)
    warnings.simplefilter("ignore", DeprecationWarning)
    import whoosh.codec.whoosh3
    import whoosh.reading
    import whoosh.searching
    import whoosh.writing  # noqa: F401
    from whoosh import analysis, fields, index, query

__all__ = ["ShotText", "TextHit", "search_text", "snippet", "write_text_index"]

FIELD_WEIGHTS = {"speech": 1.0, "names": 0.5}  # a name holds for all of a video's shots, so it says less about each
K1, B = 1.2, 0.75  # BM25's usual values
USUAL_WORDS = 12  # in a shot with speech: two cues. Fixed, so that a score does not depend on the shard.


@dataclass(frozen=True)
class ShotText:
    """`shot` is the caller's number for the shot; `names` holds its file's name and title."""

    shot: int
    speech: str
    names: str


@dataclass(frozen=True)
class TextHit:
    """`shard` is a position in the list of folders that was searched."""

    shard: int
    shot: int
    score: float


def write_text_index(folder: Path, shots: Iterable[ShotText]) -> None:
    """Make one shard, in a new or empty folder."""
    searchable = {name: fields.TEXT(analyzer=analysis.SpaceSeparatedTokenizer()) for name in FIELD_WEIGHTS}
    folder.mkdir(parents=True, exist_ok=True)
    schema = fields.Schema(shot=fields.STORED, filled=fields.KEYWORD, **searchable)
    with index.create_in(str(folder), schema).writer() as writer:
        for shot in shots:
            texts = {name: " ".join(term.text for term in terms(getattr(shot, name))) for name in FIELD_WEIGHTS}
            if filled := {name: text for name, text in texts.items() if text}:
                writer.add_document(shot=int(shot.shot), filled=" ".join(filled), **filled)


def search_text(folders: Sequence[Path], words: str, *, any_word: bool = False) -> list[TextHit]:
    """Every shot whose speech or names hold all the words and quoted phrases, best first by BM25.

    With `any_word`, `words` is a description: one word of it in a shot's speech is enough, and rare words count most.
    """
    wanted = loose_phrases(words) if any_word else phrases(words)
    searched = ["speech"] if any_word else list(FIELD_WEIGHTS)
    filled = Counter[str]()
    matches: dict[tuple[Phrase, str], list[tuple[int, int, int]]] = defaultdict(list)
    for shard, folder in enumerate(folders):
        with _searcher(folder) as searcher:
            for field in searched:
                filled[field] += searcher.doc_frequency("filled", field)
                for phrase in wanted:
                    matches[phrase, field] += [(shard, *match) for match in _matches(searcher, field, phrase)]

    scores: dict[tuple[int, int], dict[Phrase, float]] = defaultdict(dict)
    for (phrase, field), found in matches.items():
        rarity = math.log(1 + (filled[field] - len(found) + 0.5) / (len(found) + 0.5))
        for shard, shot, length in found:
            score = FIELD_WEIGHTS[field] * rarity * (K1 + 1) / (1 + K1 * (1 - B + B * length / USUAL_WORDS))
            scores[shard, shot][phrase] = scores[shard, shot].get(phrase, 0) + score
    hits = [
        TextHit(*key, sum(parts.values())) for key, parts in scores.items() if any_word or len(parts) == len(wanted)
    ]
    return sorted(hits, key=lambda hit: (-hit.score, hit.shard, hit.shot))


def _searcher(folder: Path) -> Any:
    try:
        return index.open_dir(str(folder), readonly=True).searcher()
    except (index.IndexError, index.EmptyIndexError, OSError, EOFError) as error:
        if is_machines_fault(error):
            raise
        raise ShotseekError(f"the text index in {folder} cannot be read; run `shotseek check` to rebuild it") from error


def _matches(searcher: Any, field: str, phrase: Phrase) -> list[tuple[int, int]]:
    """Each shot that holds the phrase, and the number of words in its field."""
    wanted = query.Phrase(field, list(phrase)) if len(phrase) > 1 else query.Term(field, phrase[0])
    return [
        (searcher.stored_fields(doc)["shot"], searcher.doc_field_length(doc, field)) for doc in wanted.docs(searcher)
    ]
