"""Media and saving, through HTTP and the API beneath it."""

import io
import shutil
from concurrent.futures import ThreadPoolExecutor

import av
import pytest

import shotseek
from shotseek import Example, ShotseekError, Target
from shotseek.judging import Judging
from shotseek.search.topics.files import read_topics
from shotseek.search.topics.topic import Topic
from shotseek.web.scratch import Scratch
from tests import clips


def test_video_answers_range_requests(server, demo):
    answer = server.http.get("/media/video?file=at-home", headers={"Range": "bytes=100-199"})
    assert answer.status_code == 206
    assert answer.content == (demo.folder / "media/at-home.mp4").read_bytes()[100:200]


def test_a_clip_holds_its_shot_and_no_other(odd_server):
    (hit,) = odd_server.http.post("/api/search", json={"text": "walrus"}).json()["hits"]
    with av.open(io.BytesIO(odd_server.http.get("/media/clip", params={"shot": hit["shot"]}).content)) as clip:
        assert [clips.number_of(frame.to_ndarray(format="bgr24")) for frame in clip.decode(video=0)] == list(range(50))


def test_a_long_shot_is_converted_in_pieces(odd_server):
    plans = [odd_server.http.get(f"/api/playback?shot=long_1&time={time}").json() for time in (0, 40, 70)]
    assert [plan["span"] for plan in plans] == [[0, 35], [35, 70], [35, 70]]
    assert not plans[0]["direct"]
    assert odd_server.http.get("/media/video?file=long").status_code == 400
    assert odd_server.http.get("/media/clip?shot=still").status_code == 400


def test_an_unplugged_file_keeps_its_thumbnails(odd_server):
    video = odd_server.folder / "media/long.mkv"
    away = video.rename(odd_server.folder / "away")
    try:
        assert "Connect its drive" in odd_server.http.get("/api/playback?shot=long_1").text
        assert odd_server.http.get("/media/thumbnail?shot=long_1").content.startswith(b"\xff\xd8")
        assert [file["id"] for file in odd_server.http.get("/api/library").json()["files"] if file["offline"]] == [
            "long"
        ]
    finally:
        away.rename(video)


def test_a_saved_topic_gives_the_same_hits_wherever_it_is_moved(server, demo, tmp_path):
    upload = server.http.post("/api/uploads", content=(demo.folder / "examples/motorcycle.jpg").read_bytes()).json()
    examples = [{"source": upload, "box": [20, 20, 300, 200]}, {"source": {"file": "at-home", "time": 3}}]
    query = {"targets": [{"examples": examples, "type": "location"}]}
    hits = server.http.post("/api/search", json=query).json()["hits"]
    topic = server.http.post("/api/topics", json=query).json()["topic"]
    shutil.copy(server.folder / "shotseek-topics.toml", tmp_path)
    shutil.copytree(server.folder / "shotseek-topics-pictures", tmp_path / "shotseek-topics-pictures")
    saved = read_topics(tmp_path / "shotseek-topics.toml")[-1]
    assert all(example.source.is_relative_to(tmp_path) for example in saved.targets[0].examples)
    run = shotseek.Index(demo.index).search(tmp_path / "shotseek-topics.toml")
    assert [hit.shot for hit in run.hits[topic]] == [hit["shot"] for hit in hits]


def test_saving_keeps_what_is_there_and_never_reuses_a_number(demo, tmp_path):
    topics, qrels = tmp_path / "mine.toml", tmp_path / "mine.txt"
    topics.write_text('# by hand\n[[topic]]\nnumber = 3\ntext = "cat"\n')
    qrels.write_text("7 0 at-home_1 1\n")
    judging, target = Judging(topics, qrels), Target((Example(demo.folder / "examples/cat.jpg"),))
    with ThreadPoolExecutor(4) as pool:
        numbers = list(pool.map(lambda words: judging.save_topic(Topic("", (target,), words=words)), "abcdabcd"))
    assert sorted(map(int, numbers[:4])) == [8, 9, 10, 11]
    assert numbers[4:] == numbers[:4]
    judging.save_grades("8", {"at-home_2": 0})
    assert topics.read_text().startswith("# by hand\n")
    assert qrels.read_text() == "7 0 at-home_1 1\n8 0 at-home_2 0\n"
    with pytest.raises(ShotseekError, match="has no topic"):
        judging.save_grades("12", {"at-home_2": 0})


@pytest.mark.parametrize("names", [("new.xml", "new.txt"), ("same", "same"), ("notes", "new.txt"), ("new", "notes")])
def test_files_that_cannot_be_added_to_are_refused_at_the_start(tmp_path, names):
    (tmp_path / "notes").write_text("Dear all,\nthese are my notes.\n")
    with pytest.raises(ShotseekError):
        Judging(*(tmp_path / name for name in names))


def test_scratch_drops_what_was_used_longest_ago(tmp_path):
    scratch = Scratch(tmp_path / "scratch", megabytes=1)
    first, second, again, third = (
        scratch.keep(key, lambda path: path.write_bytes(bytes(400_000))) for key in (b"1", b"2", b"1", b"3")
    )
    assert again == first
    assert set(scratch.folder.iterdir()) == {first, third}
    assert scratch.find(second.name) is None
