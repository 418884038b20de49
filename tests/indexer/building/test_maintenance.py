"""`remove` and `check`."""

import os
import shutil

import pytest

from shotseek import Index, ShotseekError, check_index, remove_files
from shotseek.indexer.storage.manifest_file import read_manifest
from shotseek.indexer.storage.parts import read_sources
from tests.archives import build, build_all_but_publish, contents, files_in, film, ids, still, top


def spoil(file, *, silently=False):
    """Change a byte. A failing disk does it silently, and a program leaves a new time."""
    status, content = file.stat(), bytearray(file.read_bytes())
    content[len(content) // 2] ^= 0xFF
    file.write_bytes(content)
    if silently:
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def source_of(index, stem):
    return next(source for source in read_manifest(index).sources if source.stem == stem)


def test_nothing_is_left_of_a_removed_file(archive):
    video, picture = (archive.media / "a.mp4").rename(archive.media / "secret.mp4"), archive.media / "q.png"
    video.with_suffix(".srt").write_text("1\n00:00:00,100 --> 00:00:00,900\nclandestine\n")
    video.with_suffix(".vtt").write_text("no subtitles")
    build(archive.media, archive.index)
    index, learned = Index(archive.index), read_manifest(archive.index).derived.training
    traces = [b"secret", b"clandestine", *map(index.thumbnail, ["a_1", "a_2", "q"])]

    def found():
        everything = b"".join(content for _, content in files_in(archive.index).values())
        return [trace in everything for trace in traces]

    assert all(found())
    picture.unlink()
    assert remove_files([video, picture], archive.index) == [picture, video]
    assert not any(found())
    assert learned
    assert not any((archive.index / "derived" / each.folder).exists() for each in learned.values())
    assert {source.stem for part in archive.index.glob("parts/*") for source in read_sources(part)} == {"b", "p"}
    assert ids(archive.index) == ["b_1", "b_2", "p"]
    assert top(archive.index, 5).shot == "p"
    assert video.exists()


def test_removing_a_folder_takes_unfinished_work_too(archive):
    build_all_but_publish(film(archive.media / "c.mp4", 7), archive.index)
    with pytest.raises(ShotseekError, match="nothing in the index is from"):
        remove_files([archive.media / "a.mp4", archive.media / "a"], archive.index)
    assert len(remove_files(archive.media, archive.index)) == 5
    assert ids(archive.index) == []
    assert [*archive.index.glob("parts/*"), *archive.index.glob("derived/*")] == []


def test_a_sound_index_is_left_as_it_is(archive):
    before = files_in(archive.index / "derived")
    checkup = check_index(archive.index)
    # Three segments, each with its structure and the evidence of three extractors.
    assert (checkup.parts, checkup.rebuilt, checkup.lost, checkup.absent) == (12, False, [], [])
    assert files_in(archive.index / "derived") == before


@pytest.mark.parametrize("kind", ["training", "shard", "channel-sift", "channel-text", "summary", "all"])
@pytest.mark.parametrize("mender", ["check", "index"])
def test_derived_files_are_rebuilt(archive, tmp_path, kind, mender):
    example = still(tmp_path / "example.png", 2)
    before, parts = contents(archive.index, example), files_in(archive.index / "parts")
    if kind == "all":
        shutil.rmtree(archive.index / "derived")
        with pytest.raises(ShotseekError, match="shotseek check"):
            Index(archive.index)
    else:
        largest = max(archive.index.glob(f"derived/{kind}-*/*"), key=lambda file: file.stat().st_size)
        spoil(largest, silently=mender == "check")
    assert check_index(archive.index).rebuilt if mender == "check" else build(archive.media, archive.index).unchanged
    assert not check_index(archive.index).rebuilt
    assert contents(archive.index, example) == before
    assert len(Index(archive.index).find(text="b")) == 2
    assert files_in(archive.index / "parts") == parts


def test_a_damaged_part_costs_its_file_until_it_is_indexed_again(archive, spy):
    before = ids(archive.index)
    video = (archive.media / "a.mp4").rename(archive.media / "a new name.mp4")
    build(archive.media, archive.index)
    spoil(archive.index / f"parts/{source_of(archive.index, 'a').parts[0]}.h5", silently=True)
    assert check_index(archive.index).lost == [str(video)]
    assert ids(archive.index) == before[2:]
    assert "damaged" in Index(archive.index).info().skipped[str(video)]
    assert build(archive.media, archive.index).indexed == 1
    assert ids(archive.index) == before
    assert check_index(archive.index).lost == []
    assert Index(archive.index).info().skipped == {}


def test_index_replaces_parts_that_are_deleted_or_overwritten(archive, spy):
    (archive.media / "b.srt").write_text("1\n00:00:00,100 --> 00:00:00,900\nahoy\n")
    build(archive.media, archive.index)
    before = ids(archive.index)
    (archive.index / f"parts/{source_of(archive.index, 'p').parts[0]}.h5").unlink()
    spoil(archive.index / f"parts/{source_of(archive.index, 'b').readings['subtitles'].part}.h5")
    assert build(archive.media, archive.index).skipped == {}
    assert spy.decoded() == {"p.png", "q.png"}
    assert ids(archive.index) == before
    assert [hit.shot for hit in Index(archive.index).find(text="ahoy")] == ["b_1"]
