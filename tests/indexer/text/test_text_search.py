import random
import subprocess
import sys
import unicodedata

import pytest

from shotseek.common.errors import ShotseekError
from shotseek.indexer.subtitles.cues import Cue
from shotseek.indexer.text.quotes import quote
from shotseek.indexer.text.whoosh_index import ShotText, phrases, search_text, write_text_index

SPEECH = [
    "The Café in Łódź is closed",
    "Closed, the café? Don't say NOT that",
    "明日は東京に行きます",
    "Доброе УТРО, Straße",
    "मुझे हिन्दी पसंद है",
    "the title: a* (mug)",
    "",
]


@pytest.fixture(scope="module")
def shard(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    write_text_index(
        folder, [ShotText(n, [said], "" if said else "summer_holiday.mp4") for n, said in enumerate(SPEECH)]
    )
    for path in [*folder.iterdir(), folder]:
        path.chmod(0o555)
    yield folder
    folder.chmod(0o755)


@pytest.mark.parametrize(
    ("words", "shots"),
    [
        ("CAFE closed", {0, 1}),
        ("cafe\u0301 lodz", {0}),
        ('"is closed"', {0}),
        ("“closed the cafe”", {1}),
        ('"cafe closed"', set()),
        ("don’t", {1}),
        ("NOT cafe", {1}),
        ("cafe OR mug", set()),
        ("caf*", set()),
        ('title:a* "(mug', {5}),
        ("東京", {2}),
        ("京東", set()),
        ("утро strasse", {3}),
        ("हिन्दी", {4}),
        ("ह", set()),
        ("holiday", {6}),
        ('* ""', set()),
    ],
)
def test_queries(shard, words, shots):
    before = shard.stat().st_mtime_ns
    assert {hit.shot for hit in search_text([shard], words)} == shots
    assert shard.stat().st_mtime_ns == before


def test_a_description_goes_by_its_rare_words_and_ignores_names(shard):
    hits = search_text([shard], "the holiday mug", any_word=True)
    assert [hit.shot for hit in hits] == [5]
    assert [hit.shot for hit in search_text([shard], "東京タワー", any_word=True)] == [2]


@pytest.mark.parametrize("seed", range(3))
def test_shards_find_what_a_scan_finds_and_score_as_one(tmp_path, seed):
    chance = random.Random(seed)
    shots = [ShotText(n, [" ".join(chance.choices("abcd", k=chance.randint(0, 9)))], "x") for n in range(300)]
    parts = {"whole": shots, "first": shots[:20], "none": [], "rest": shots[20:]}
    for name, part in parts.items():
        write_text_index(tmp_path / name, part)
    for _ in range(12):
        phrase, word = " ".join(chance.choices("abcd", k=chance.randint(1, 4))), chance.choice("abcd")
        whole, split = (
            {hit.shot: hit.score for hit in search_text([tmp_path / name for name in names], f'"{phrase}" {word}')}
            for names in (["whole"], ["first", "none", "rest"])
        )
        assert set(whole) == {shot.shot for shot in shots if phrase in shot.speech[0] and word in shot.speech[0]}
        assert split == pytest.approx(whole)


def test_a_missing_shard_says_what_to_do(tmp_path):
    with pytest.raises(ShotseekError, match="check"):
        search_text([tmp_path], "a")


@pytest.mark.parametrize(
    ("words", "shots"),
    [
        ("survivor", [1, 0]),
        ("survivors", [0, 1]),
        ("captains log", [3, 2]),
        ("captain's log", [2, 3]),
        ('"captains log"', [3, 2]),
        ("dont obrien", [4]),
        ("погода", [5]),
        ("hello bonjour", [6]),
        ('"hello bonjour"', []),
    ],
)
def test_other_forms_of_a_word_come_after_the_exact_one(tmp_path, words, shots):
    said = [
        "Survivors",
        "one survivor" + " and so on" * 30,
        "Captain’s log",
        "the captains log it all",
        "Don't, O'Brien",
    ]
    tracks = [*([text] for text in said), ["о погоде"], ["hello", "bonjour"]]
    write_text_index(tmp_path, [ShotText(number, speech, "") for number, speech in enumerate(tracks)])
    assert [hit.shot for hit in search_text([tmp_path], words)] == shots


@pytest.mark.parametrize("word", ["바다", "ガンダム", "Việt", "ёжик", "ἀρχή", "क़लम", "கொடு", "أحمد"])
def test_composed_and_decomposed_words_are_equal(tmp_path, word):
    forms = [unicodedata.normalize(form, word) for form in ("NFC", "NFD")]
    write_text_index(tmp_path, [ShotText(number, [], form) for number, form in enumerate(forms)])
    for form in forms:
        first, second = search_text([tmp_path], form)
        assert first.score == second.score


def snippet(text, words):
    return quote([[Cue(0, 1, text)]], phrases(words)).pieces


def test_a_quote_is_from_one_track_and_of_the_moment_when_the_words_are_said():
    english = [Cue(1, 2, "The end."), Cue(3, 4, "Of all the"), Cue(4, 5, "survivors")]
    french = [Cue(1, 2, "La fin."), Cue(3, 5, "De tous les survivants")]
    found = quote([french, english], phrases("the survivor"))
    assert (found.time, "".join(piece for piece, _ in found.pieces)) == (3, "The end. Of all the survivors")
    assert found.pieces[-1] == ("survivors", True)


def test_snippets():
    assert snippet("<b>The Café</b> is shut", '"the cafe" SHUT') == [
        ("<b>", False),
        ("The Café", True),
        ("</b> is ", False),
        ("shut", True),
    ]
    before, match, after = snippet("word " * 200 + "needle" + " word" * 200, "needle")
    assert match == ("needle", True)
    assert before[0].startswith("…word") and after[0].endswith("word…") and len(before[0] + after[0]) < 170


def test_whoosh_warns_nobody_on_its_first_use(tmp_path):
    script = f"""
import pathlib, sys, warnings
import shotseek.indexer.text.words
sys.pycache_prefix = {str(tmp_path)!r}
warnings.simplefilter("always", SyntaxWarning)
from shotseek.indexer.text.whoosh_index import *
write_text_index(pathlib.Path("shard"), [ShotText(1, ["a b"], "c")])
assert search_text([pathlib.Path("shard")], '"a b"')
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
