"""Each call of the Python API, with its name and the function that makes it."""

from functools import partial

import shotseek
from benchmarks.interfaces.inputs import Input
from shotseek import detectors, exports
from shotseek.report.page import write_report


def calls(on: Input):
    def job(function, *arguments, note: str = "", **options):
        return f"`{function.__qualname__}`{note}", partial(function, *arguments, **options)

    index = shotseek.Index(on.index)
    people, hits, cast = index.people, index.find(*on.targets.values()), index.people.ranked(5)
    first, second, shot = cast[0].portrait, cast[1].portrait, hits[0].shot
    yield job(shotseek.Index, on.index)
    for kind, target in on.targets.items():
        yield job(index.find, target, note=f", {kind}")
    yield job(index.find, person=first, note=", named person")
    yield job(index.find, text="episode", note=", text")
    yield job(index.search, on.topics, note=f", {len(on.targets)} topics")
    yield from map(job, (index.shots, index.files, index.info, people.ranked, people.tracks))
    yield from (job(function, shot) for function in (index.shot, index.file_of, index.thumbnail))
    yield job(index.faces_in, on.targets["person"].examples[0])
    yield job(people.face, first)
    yield job(people.score, on.labels)
    yield job(people.name, first, "Grace")
    yield job(people.merge, first, second)
    yield job(people.split, second)
    yield job(people.together, first, second)
    yield from map(job, (people.suggestions, people.appearances, people.undo, people.cluster))
    yield job(index.tag, on.catalogue, note=f", {len(on.targets)} entries")
    yield job(exports.write_edit_list, index, hits, on.folder / "selects.otio")
    yield job(shotseek.evaluate, on.qrels, on.run)
    yield job(shotseek.compare, on.qrels, [on.run, on.run])
    yield job(write_report, index, [on.run], on.topics, on.folder / "page", qrels=on.qrels)
    yield job(exports.hits_csv, hits)
    yield job(exports.write_hit_sheet, index, hits, on.folder / "hits.jpg")
    yield job(exports.write_cast_sheet, people, cast, on.folder / "cast.jpg")
    yield job(shotseek.build_index, on.clip, on.index, note=", adding 10 s")
    yield job(shotseek.remove_files, on.clip, on.index)
    yield job(shotseek.check_index, on.index)
    yield job(shotseek.list_models)
    yield job(detectors.train_detector, on.faces, on.scenes, on.folder / "hog.npz", detectors.HogSettings(6))
    yield "`detect_faces`", lambda: list(detectors.detect_faces([on.pictures]))
    yield job(detectors.score_detector, on.pictures, on.boxes)
    scores = {"yunet": detectors.score_detector(on.pictures, on.boxes)}
    yield job(detectors.plot_detectors, scores, on.folder / "curves.svg")
