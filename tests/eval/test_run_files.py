import random

import numpy as np
import pytest

from shotseek.common.errors import ShotseekError
from shotseek.eval.qrels import Judgment, add_judgments, read_qrels
from shotseek.eval.runs import read_run, write_run


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("name", ["a.run", "a.XML"])
def test_a_written_run_keeps_its_order(tmp_path, seed, name):
    pick = random.Random(seed).choice
    scores = pick([[0], [1e9, 1e9 + 1], [0.5, 0.5 + 1e-12, -3], [np.nan, np.inf, -np.inf, 1e-60]])
    stems = ["shot", "a,b;c", '<é&">', '"q"']
    ranking = [(f"{pick(stems)}_{n}", pick(scores)) for n in range(pick([1, 40, 1100]))]
    write_run(tmp_path / name, {"1": ranking}, "my run", {"1": 0.25})
    assert read_run(tmp_path / name) == {"1": [shot for shot, _ in ranking[:1000]]}
    content = (tmp_path / name).read_text()
    if name == "a.run":
        assert (np.diff(np.array([line.split()[4] for line in content.splitlines()], np.float32)) < 0).all()
    else:
        assert 'elapsedTime="0.250"' in content


def test_a_shot_listed_twice_is_named(tmp_path):
    (tmp_path / "run").write_text("1 Q0 a 1 2 x\n1 Q0 a 2 1 x\n")
    with pytest.raises(ShotseekError, match=r"line 2: .*twice"):
        read_run(tmp_path / "run")


def test_nists_example_run(shared):
    run = read_run(shared / "formats/nist_example_run.tv2013.xml")
    assert (list(run), run["9048"][0], run["9048"][-1]) == (["9048", "9068"], "shot4324_2", "shot432_24")


def test_judgments_are_added_and_changed(tmp_path):
    path = tmp_path / "qrels"
    add_judgments(path, "1", {"a": 1})
    assert path.read_text() == "1 0 a 1\n"
    path.write_text("# mine\ntopic,iter,shot,rel\n1,0,a,1\n2,0,a,1\n")
    add_judgments(path, "1", {"a": 0, "b": 1})
    assert read_qrels(path) == {"1": {"a": Judgment(0), "b": Judgment(1)}, "2": {"a": Judgment(1)}}
    assert path.read_text().startswith("# mine\n")


@pytest.mark.parametrize(
    ("content", "shot"), [("1 0 a 1 1\n", "b"), ("1 0 a 1\n", "b\n1 0 c"), ("shot iter topic rel\na 0 1 1\n", "b")]
)
def test_judgments_that_would_spoil_the_file_are_refused(tmp_path, content, shot):
    (tmp_path / "qrels").write_text(content)
    with pytest.raises(ShotseekError):
        add_judgments(tmp_path / "qrels", "1", {shot: 1})
    assert (tmp_path / "qrels").read_text() == content


def test_a_header_does_not_hide_the_strata(tmp_path):
    (tmp_path / "qrels").write_text("topic,iter,shot,stratum,judgment\n1,0,a,2,1\n")
    assert read_qrels(tmp_path / "qrels") == {"1": {"a": Judgment(1, "2")}}
