"""Subtitles, titles and file names, from indexing to `find`."""

from dataclasses import replace

import av
import pytest

from shotseek import Index
from shotseek.indexer.derived.publish import publish
from shotseek.indexer.storage.manifest_file import read_manifest
from shotseek.indexer.storage.store import Store
from tests.archives import build, files_in, film, still
from tests.indexer.text.test_streams import ROLL_UP, captioned, typed

SRT = "1\n00:00:00,100 --> 00:00:00,900\n{}\n\n2\n00:00:01,100 --> 00:00:01,900\n{}\n"


def found(index, words, *examples):
    return [hit.shot for hit in Index(index).find(*examples, text=words)]


def with_subtitles(video, subtitles, out, title):
    with av.open(video) as pictures, av.open(subtitles) as text, av.open(out, "w") as output:
        output.metadata["title"] = title
        streams = {source: output.add_stream_from_template(source.streams[0]) for source in (pictures, text)}
        for source, stream in streams.items():
            for packet in (packet for packet in source.demux() if packet.size):
                packet.stream = stream
                output.mux(packet)
    return out


def test_subtitles_come_change_and_go_without_decoding(archive, spy, tmp_path):
    sidecar = archive.media / "a.en.SRT"
    sidecar.write_text(SRT.format("Un café noir", "The noir café is shut"))
    (archive.media / "b.vtt").write_text("WEBVTT\n\n00:01.200 --> 00:01.800\nNo café here\n")
    assert build(archive.media, archive.index).indexed == 0
    assert set(found(archive.index, "CAFE")) == {"a_1", "a_2", "b_2"}
    assert found(archive.index, "cafe", still(tmp_path / "example.png", 4))[0] == "b_2"
    assert found(archive.index, "shut", tmp_path / "example.png") == ["a_2"]
    (hit,) = Index(archive.index).find(text='"cafe noir"')
    assert (hit.shot, hit.speech) == ("a_1", [("Un ", False), ("café noir", True)])
    assert found(archive.index, '(shut*: "') == ["a_2"]

    sidecar.write_text(SRT.format("Tea", "More tea"))
    build(archive.media, archive.index)
    assert (found(archive.index, "cafe"), found(archive.index, "more")) == (["b_2"], ["a_2"])
    sidecar.write_text("not subtitles")
    assert list(build(archive.media, archive.index).skipped) == [str(sidecar)]
    sidecar.unlink()
    assert build(archive.media, archive.index).skipped == {}
    assert found(archive.index, "tea") == []
    assert spy.decoded() == set()

    archive.media.rename(tmp_path / "unplugged")
    build(tmp_path / "example.png", archive.index)
    assert found(archive.index, "cafe") == ["b_2"]


def test_embedded_subtitles_titles_and_names(tmp_path):
    index, stream = tmp_path / "index", tmp_path / "cues.srt"
    stream.write_text(SRT.format("Land ahoy", "Drop anchor"))
    video = with_subtitles(film(tmp_path / "a.mp4", 1, 2), stream, tmp_path / "Summer_trip-2019.mkv", "Été à Brest")
    build(video, index)
    video.with_suffix(".srt").write_text(SRT.format("Terre", "Mouillez"))
    build(video, index)
    first, second = "Summer_trip-2019_1", "Summer_trip-2019_2"
    assert [found(index, words) for words in ("ahoy terre", "anchor", "ete brest", "summer 2019", "trip mouillez")] == [
        [first],
        [second],
        [first, second],
        [first, second],
        [second],
    ]


def test_when_nothing_matches_the_files_without_text_are_counted(archive, cli):
    (archive.media / "a.srt").write_text(SRT.format("Tea", "More tea"))
    build(archive.media, archive.index)
    assert "3 of the 4 files searched have no text" in cli("find", "--text", "coffee", "--index", archive.index).stderr


def test_subtitles_that_cannot_be_used_get_a_notice_once_and_stay_in_info(archive, cli):
    (archive.media / "a.en.sup").write_bytes(b"PG")
    (archive.media / "a.smi").write_text("<SAMI>")
    (archive.media / "b.srt").write_text(SRT.replace("00:00:0", "00:30:0"))
    notices = build(archive.media, archive.index).subtitle_notices
    causes = ["holds pictures", "format that is not read", "after its video has ended"]
    assert [cause in notice for cause, notice in zip(causes, notices, strict=True)] == [True] * 3
    assert build(archive.media, archive.index).subtitle_notices == []
    assert all(notice in cli("info", "--index", archive.index).stdout for notice in notices)


def test_subtitles_may_follow_the_tapes_time_code(tmp_path):
    video = film(tmp_path / "tape.mov", 1, 2, tags={"timecode": "10:00:00:00"})
    video.with_suffix(".srt").write_text(SRT.format("Tea", "Coffee").replace("00:00:0", "10:00:0"))
    build(video, tmp_path / "index")
    (hit,) = Index(tmp_path / "index").find(text="coffee")
    assert (hit.shot, hit.time) == ("tape_2", pytest.approx(1.1))


def test_text_from_an_earlier_reader_is_read_again_without_describing(tmp_path):
    video, index = captioned(tmp_path / "a.ts", "libx264", {5: ROLL_UP + typed("tangerine")}), tmp_path / "index"
    video.with_suffix(".srt").write_text(SRT.format("Tea", "Coffee"))
    build(video, index)
    # As if the version before had found nothing.
    manifest = read_manifest(index)
    (source,) = manifest.sources
    spec = replace(manifest.extractors["subtitles"], version=0)
    reading = replace(source.readings["subtitles"], spec=spec.key, part=None)
    extractors = manifest.extractors | {"subtitles": spec}
    earlier = replace(manifest, extractors=extractors, sources=[replace(source, readings={"subtitles": reading})])
    publish(Store(index), manifest, earlier)
    assert found(index, "tangerine") == found(index, "tea") == []
    parts = files_in(index / "parts")
    assert build(still(tmp_path / "p.png", 1), index).indexed == 1
    assert found(index, "tangerine") == found(index, "tea") == ["a_1"]
    assert parts.items() <= files_in(index / "parts").items()
