"""The API as it is used from a notebook."""

import base64
import io
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from shotseek import Example, Index, ShotseekError, compare, evaluate


def test_an_example_may_take_any_form(demo):
    index = Index(demo.index)
    file = demo.folder / "examples/coffee.jpg"
    pixels = np.asarray(Image.open(file))
    box = (165, 10, 325, 380)
    mask = np.zeros(pixels.shape[:2], bool)
    mask[10:390, 165:490] = True
    forms = [Example(each, box=box) for each in (file, str(file), Image.open(file), pixels, pixels / 255)]
    found = [[(hit.shot, hit.box) for hit in index.find(each, top=3)] for each in (*forms, Example(pixels, mask=mask))]
    assert all(each == found[0] for each in found)


def test_a_video_may_be_a_string(demo):
    video = str(demo.folder / "media/at-home.mp4")
    assert Example(video, time=3) == Example(f"{video}@3")
    assert Index(demo.index).find(Example(video, time=3))[0].shot == "at-home_2"


@pytest.mark.parametrize("shown", [np.zeros(5), np.zeros((3, 50, 50)), np.zeros((0, 0, 3)), 7, None])
def test_what_is_no_picture_gets_one_line(demo, shown):
    with pytest.raises(ShotseekError) as refusal:
        Index(demo.index).find(shown)
    assert len(str(refusal.value)) < 200


def test_a_run_is_scored_as_its_file_is(demo, tmp_path):
    run = Index(demo.index).search(demo.topics, tmp_path / "run")
    qrels = demo.folder / "qrels.txt"
    assert evaluate(qrels, run).overall == evaluate(qrels, tmp_path / "run").overall
    assert len(compare(qrels, [run, tmp_path / "run"]).differences) == 1
    assert repr(run) == "<Run: 6 topics, 108 hits, 0 refused>"
    assert run.to_pandas().groupby("topic").size().tolist() == [18] * 6


def test_hits_show_as_a_sheet_and_become_a_data_frame(demo):
    hits = Index(demo.index).find(demo.folder / "examples/logo.jpg", top=8)
    sheets = (re.search(r"base64,([^\"]+)", each._repr_html_())[1] for each in (hits, hits[:1]))
    whole, first = (Image.open(io.BytesIO(base64.b64decode(sheet))) for sheet in sheets)
    assert whole.width * whole.height > 4 * first.width * first.height
    frame = hits.to_pandas()
    assert frame["shot"].tolist() == [hit.shot for hit in hits]
    assert (frame["in"] <= frame["out"]).all()
    assert pickle.loads(pickle.dumps(hits)) == hits


def test_a_search_for_words_loads_no_library_that_it_does_not_need(demo):
    code = f"import sys, shotseek.exports; shotseek.Index({str(demo.index)!r}).find(text='cat'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()
    assert "shotseek.index" in loaded
    assert not {"pandas", "opentimelineio", "scipy"} & set(loaded)
