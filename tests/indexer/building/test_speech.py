"""The `speech` extractor, with the real Whisper at its smallest size."""

import shutil
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.speech import RATE, joined_sentences, landings, sound_in, word_error_rate, write_talk
from shotseek import Index, ShotseekError
from shotseek.features.speech import voices
from shotseek.features.speech.whisper import Word, _without_loops
from shotseek.indexer.subtitles.cues import Cue
from shotseek.indexer.subtitles.files import read_subtitles
from shotseek.transcripts import Transcript
from tests.archives import build, film, still

SENTENCES = 12


@pytest.fixture(scope="module")
def spoken(shared):
    return joined_sentences(shared / "speech", SENTENCES)


@pytest.fixture(scope="module")
def heard(spoken, speech_model, tmp_path_factory):
    """A folder with an index of a talk, a silent film and a still."""
    home = tmp_path_factory.mktemp("speech")
    film(home / "media/silent.mp4", 1)
    still(home / "media/p.png", 2)
    write_talk(spoken[0], home / "media/talk.mp4")
    build(home / "media", home / "index", add="speech", speech_model=speech_model, jobs=2)
    return home


def test_every_sentence_is_there_once_and_where_it_is_said(heard, spoken):
    sound, sentences = spoken
    index = Index(heard / "index")
    transcript = index.transcript(heard / "media/talk.mp4")
    assert (transcript.machine_made, transcript.language) == (True, "en")
    for start, end, text in sentences:
        own = " ".join(line.text for line in transcript.lines if start - 0.3 <= line.start < end - 0.3)
        assert 0.6 < len(own) / len(text) < 1.4, own
    assert word_error_rate(" ".join(each.text for each in sentences), " ".join(x.text for x in transcript.lines)) < 0.3
    errors = landings(index, sound, sentences)
    assert len(errors) >= 5
    assert max(errors) < 1


def test_a_transcript_is_searched_like_subtitles_and_marked(heard, cli):
    index = Index(heard / "index")
    (hit,) = index.find(text='"greek state"')
    assert hit.transcribed
    assert ("Greek state", True) in hit.speech
    assert [(file.subtitles, file.transcribed) for file in index.files()] == [(False, False)] * 2 + [(False, True)]
    assert "(machine-made)" in cli("find", "--text", "party", "--index", heard / "index").stdout


@pytest.mark.parametrize("suffix", [".srt", ".vtt"])
def test_a_written_transcript_reads_back(heard, cli, tmp_path, suffix):
    out, talk = tmp_path / f"talk{suffix}", heard / "media/talk.mp4"
    assert "machine-made" in cli("transcript", talk, "--out", out, "--index", heard / "index").stderr
    lines = Index(heard / "index").transcript(talk).lines
    (track,) = read_subtitles(out).tracks
    assert [cue.text for cue in track] == [line.text for line in lines]
    assert [cue.start for cue in track] == pytest.approx([line.start for line in lines], abs=0.001)
    out.write_text("my own corrections")
    assert "--overwrite" in cli("transcript", talk, "--out", out, "--index", heard / "index", status=1).stderr


@pytest.mark.parametrize("form", ["srt", "vtt"])
def test_text_that_looks_like_markup_stays_text(tmp_path, form):
    text = "<i>a</i> & 00:00:01,000 --> 00:00:02,000"
    (file := tmp_path / f"a.{form}").write_text(getattr(Transcript([Cue(3600, 3601, text)], True, "en"), form)())
    ((cue,),) = read_subtitles(file).tracks
    assert (cue.start, cue.text.replace("\u2060", "")) == (3600, text)


def test_what_has_no_transcript_says_why(heard, archive):
    with pytest.raises(ShotseekError, match="no speech"):
        Index(heard / "index").transcript(heard / "media/silent.mp4")
    with pytest.raises(ShotseekError, match="--add speech --index"):
        Index(archive.index).transcript(archive.media / "a.mp4")
    with pytest.raises(ShotseekError, match="name one video"):
        Index(archive.index).transcript(archive.media)


def test_music_and_noise_give_no_words(shared, speech_model, tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 10 * RATE).astype(np.float32)
    sound = np.concatenate([sound_in(shared / "films/bunny.mp4"), noise, 0 * noise])
    build(write_talk(sound, tmp_path / "a.mp4"), tmp_path / "index", add="speech", speech_model=speech_model)
    assert not Index(tmp_path / "index").files()[0].transcribed


def test_subtitles_take_a_transcripts_place_while_they_are_there(spoken, speech_model, tmp_path):
    talk, index = write_talk(spoken[0][: 7 * RATE], tmp_path / "talk.mp4"), tmp_path / "index"
    (subtitles := talk.with_suffix(".srt")).write_text("1\n00:00:01,000 --> 00:00:02,000\nwalrus\n")
    build(talk, index, add="speech", speech_model=speech_model)
    assert (len(Index(index).find(text="walrus")), Index(index).find(text="party")) == (1, [])
    assert not Index(index).transcript(talk).machine_made
    subtitles.unlink()
    build(talk, index)
    assert (Index(index).find(text="walrus"), len(Index(index).find(text="party"))) == ([], 1)
    assert build(talk, index).unchanged == 1
    build((), index, drop="speech")
    assert Index(index).find(text="party") == []


def test_an_interrupted_transcript_is_resumed(heard, speech_model, tmp_path):
    talk, index = shutil.copy(heard / "media/talk.mp4", tmp_path), tmp_path / "index"
    build(talk, index)
    before = set(index.glob("parts/*"))
    shares = []

    def stop(share):
        shares.append(share)
        if share:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build((), index, add="speech", speech_model=speech_model, progress=stop)
    assert 0 < shares[-1] < 1
    (passage,) = set(index.glob("parts/*")) - before
    written = set()
    build((), index, add="speech", speech_model=speech_model, progress=lambda _: written.add(passage.stat().st_ino))
    assert len(written) == 1
    assert len(set(index.glob("parts/*")) - before) == 1
    assert Index(index).transcript(talk) == Index(heard / "index").transcript(heard / "media/talk.mp4")


def test_utterances_do_not_depend_on_where_blocks_meet(spoken, monkeypatch):
    whole = list(voices.find_utterances([spoken[0]]))
    monkeypatch.setattr(voices, "BLOCK", 23)
    in_blocks = list(voices.find_utterances(np.array_split(spoken[0], 500)))
    assert all(earlier.end <= later.start for earlier, later in pairwise(in_blocks))
    for start, end in whole:
        assert any(each.start <= (start + end) / 2 <= each.end for each in in_blocks)
    assert voices.spoken_seconds(in_blocks) == pytest.approx(voices.spoken_seconds(whole), rel=0.05)


@pytest.mark.parametrize("seed", range(5))
def test_windows_hold_each_utterance_once_and_fit_whisper(seed):
    edges = np.cumsum(np.random.default_rng(seed).exponential(6, 200).clip(0.3, voices.LONGEST_UTTERANCE))
    utterances = [voices.Utterance(*pair) for pair in edges.reshape(-1, 2).tolist()]
    windows = voices.into_windows(utterances)
    assert [utterance for window in windows for utterance in window] == utterances
    assert max(voices.spoken_seconds(window) + voices.GAP * (len(window) - 1) for window in windows) < 30


def test_a_loop_is_cut_to_its_first_round():
    words = [Word(0, 0, f" {text}") for text in ("so no no I am here " + "I am here " * 5).split()]
    assert "".join(word.text for word in _without_loops(words)) == " so no no I am here"
