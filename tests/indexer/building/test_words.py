"""Subtitles, titles and file names, from indexing to `find`."""

import av

from shotseek import Index
from tests.archives import build, film, still

SRT = "1\n00:00:00,100 --> 00:00:00,900\n{}\n\n2\n00:00:01,100 --> 00:00:01,900\n{}\n"


def found(index, words, *examples):
    return [hit.shot for hit in Index(index).find(*examples, text=words)]


def with_subtitles(video, subtitles, out, title):
    with av.open(video) as pictures, av.open(subtitles) as cues, av.open(out, "w") as output:
        output.metadata["title"] = title
        streams = {source: output.add_stream_from_template(source.streams[0]) for source in (pictures, cues)}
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
    index, cues = tmp_path / "index", tmp_path / "cues.srt"
    cues.write_text(SRT.format("Land ahoy", "Drop anchor"))
    video = with_subtitles(film(tmp_path / "a.mp4", 1, 2), cues, tmp_path / "Summer_trip-2019.mkv", "Été à Brest")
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
