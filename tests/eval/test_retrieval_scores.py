import json
import random
import runpy

import numpy as np
import pytest
import pytrec_eval
from scipy.stats import permutation_test

from shotseek.common.errors import ShotseekError
from shotseek.eval.measures import inferred_ap, measure, precision_recall
from shotseek.eval.qrels import Judgment, read_qrels
from shotseek.eval.runs import write_run
from shotseek.eval.significance import randomisation_test
from shotseek.evaluation import evaluate


def write(path, content):
    path.write_text(content)
    return path


@pytest.mark.parametrize(
    ("run", "options", "output"), [("results.test", [], "out.test.aq"), ("results.trunc", ["-M100"], "out.test.aqcM")]
)
def test_nists_fixtures(shared, cli, run, options, output):
    folder = shared / "formats/trec_eval"
    ours = cli("eval", folder / "qrels.test", folder / run, "-q", *options).stdout.splitlines()
    theirs = (folder / output).read_text().splitlines()
    topics = {line.split()[1] for line in theirs}
    assert {line for line in ours if line.split()[1] in topics} <= set(theirs)
    assert sum(line.startswith("map ") for line in ours) == 4


@pytest.mark.parametrize("seed", range(25))
def test_agreement_with_pytrec_eval(tmp_path, seed):
    chance = random.Random(seed)
    shots = [f"shot{n}" for n in range(150)]
    qrels = {
        t: {s: chance.choice([-1, 0, 0, 1, 2]) for s in chance.sample(shots, chance.randint(9, 90))} for t in "123"
    }
    run = {t: {s: chance.randint(-9, 9) / 4 for s in chance.sample(shots, chance.randint(20, 150))} for t in "123"}
    ours = evaluate(
        write(tmp_path / "qrels", "".join(f"{t} 0 {s} {g}\n" for t in qrels for s, g in qrels[t].items())),
        write(tmp_path / "run", "".join(f"{t} Q0 {s} 1 {v} x\n" for t in run for s, v in run[t].items())),
    )
    names = {"map", "Rprec", "recip_rank", "P", "recall", "infAP", "num_ret", "num_rel", "num_rel_ret"}
    for topic, theirs in pytrec_eval.RelevanceEvaluator(qrels, names).evaluate(run).items():
        assert ours.topics[topic] == pytest.approx({name: theirs[name] for name in ours.topics[topic]})
        assert "infAP" in ours.topics[topic]


def test_skipping_unjudged_shots_agrees_with_the_reference_scorer(shared, tmp_path):
    collection, chance = shared / "collections/tv", random.Random(0)
    qrels = read_qrels(collection / "qrels.txt")
    shots = sorted({shot for judgments in qrels.values() for shot in judgments})
    rankings = {topic: [(shot, 0.5) for shot in chance.sample(shots, 99)] for topic in list(qrels)[2:]}
    write_run(tmp_path / "run", rankings, "x", {})
    ours = evaluate(collection / "qrels.txt", tmp_path / "run", skip_unjudged=True).topics
    groups = dict(map(str.split, (collection / "groups.tsv").read_text().splitlines()))
    for group, value in runpy.run_path(str(shared / "tools/score.py"))["score"](collection, tmp_path / "run").items():
        assert np.mean([ours[topic]["map"] for topic in groups if groups[topic] == group]) == pytest.approx(value)


def test_a_full_page_of_relevant_shots_is_perfect():
    judgments = {str(n): Judgment(1, "1") for n in range(1500)}
    shots = list(judgments)[:1000]
    assert measure(shots, judgments)["map"] == 1
    assert inferred_ap(shots, judgments) == pytest.approx(1, abs=1e-4)


def test_strata_by_hand():
    judgments = {"a": Judgment(1, "1"), "b": Judgment(0, "1"), "c": Judgment(1, "2"), "d": Judgment(-1, "2")}
    # c stands for two shots. Above it lie a, b, the unpooled x, and d, which is taken to be a third relevant.
    assert inferred_ap("abxdc", judgments) == pytest.approx((1 + 2 * (1 + 1 + 1 / 3) / 5) / 3, abs=1e-4)
    assert precision_recall("abxdc", judgments) == [(0.5, 1), (1, 0.4)]


@pytest.mark.parametrize("topics", [2, 9, 17])
def test_the_randomisation_test_agrees_with_scipy(topics):
    gains = np.random.default_rng(topics).normal(0.3, 1, topics)
    exact = permutation_test([gains], np.mean, permutation_type="samples", n_resamples=np.inf).pvalue
    assert randomisation_test(gains) == pytest.approx(exact, abs=0.005 if topics > 16 else 1e-9)
    assert randomisation_test([0] * topics) == 1


@pytest.mark.parametrize(
    ("run", "message"),
    [("2 Q0 a 1 1 x", "judged topics"), ("1 Q0 b 1 1 x", "judged shots"), ("", "no results"), ("1 0 a 1", "line 1")],
)
def test_a_run_that_cannot_match_is_an_error(tmp_path, run, message):
    with pytest.raises(ShotseekError, match=message):
        evaluate(write(tmp_path / "qrels", "1 0 a 1"), write(tmp_path / "run", run))


def test_the_command_compares_runs(tmp_path, cli):
    write(tmp_path / "qrels", "".join(f"{topic} 0 a 1 1\n" for topic in "1234"))
    write_run(tmp_path / "old", {topic: [("b", 2), ("a", 1)] for topic in "1235"}, "old", {})
    write_run(tmp_path / "new.xml", {topic: [("a", 1)] for topic in "1234"}, "new", {})
    done = cli("eval", "qrels", "old", "new.xml", cwd=tmp_path)
    assert "4\t0.0000\t1.0000" in done.stdout
    assert "new.xml against old: infAP +0.6250, topics won 4, tied 0, lost 0, p = 0.125" in done.stdout
    assert "score 0: 4" in done.stderr and "left out: 5" in done.stderr
    old, new, pair = map(json.loads, cli("eval", "qrels", "old", "new.xml", "--json", cwd=tmp_path).stdout.splitlines())
    assert (old["map"], new["map"], pair["p"]) == (0.375, 1, 0.125)
