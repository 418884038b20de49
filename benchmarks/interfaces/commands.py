"""Each command, with its name and the function that runs it."""

from benchmarks.interfaces.inputs import Input
from benchmarks.judged import SHOTSEEK, measured
from shotseek import Index


def commands(on: Input):
    def job(name: str, *arguments, note: str = ""):
        index = [] if name.split()[0] in ("--help", "eval", "models", "detector") else ["--index", on.index]
        return f"`{name}`{note}", lambda: measured([SHOTSEEK, *name.split(), *arguments, *index])

    first, second, *_ = (person.portrait for person in Index(on.index).people.ranked(2))
    yield job("--help")
    for kind, target in on.targets.items():
        example = target.examples[0]
        yield job("find", example.source, "--mask", example.mask, "--type", kind, note=f", {kind}")
    yield job("find --person", first)
    yield job("find --text", "episode")
    yield job("find --person", first, "--export", on.folder / "selects.xml", note=" `--export`")
    yield job("find --person", first, "--top", 3, "--clips", on.folder / "clips", note=" `--clips`, 3")
    yield job("tag", on.catalogue, note=f", {len(on.targets)} entries")
    yield job("reuse", "--in", on.video, note=" `--in`")
    yield job("people list", "--in", on.video, "--timeline", on.folder / "cast.png", note=" `--timeline`")
    yield job("search", on.topics, "--out", on.folder / "out.txt", note=f", {len(on.targets)} topics")
    yield job("eval", on.qrels, on.run)
    yield job("report", on.run, "--topics", on.topics, "--qrels", on.qrels, "--out", on.report)
    yield from map(job, ("shots", "info", "check", "models", "people list", "people tracks"))
    yield job("people score", on.labels)
    yield job("people name", first, "Ada")
    yield job("people merge", first, second)
    yield job("people split", second)
    yield job("people unname", first)
    yield job("people hide", second)
    yield job("people undo")
    yield job("people cluster")
    yield job("index", on.clip, note=", adding 10 s")
    yield job("index", on.clip, note=", nothing new")
    yield job("remove", on.clip)
    yield job("detector train", on.faces, on.scenes, "--cell", 6, "--out", on.folder / "hog.npz")
    yield job("detector run", on.pictures)
    yield job("detector score", on.pictures, on.boxes)
