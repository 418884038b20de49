"""An index, open for searching and browsing."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from shotseek.common.boxes import Box
from shotseek.common.errors import ShotseekError
from shotseek.common.notices import collecting_notices, notify
from shotseek.common.threads import single_threaded_blas
from shotseek.eval.qrels import Qrels, read_qrels
from shotseek.eval.runs import MAX_SHOTS
from shotseek.features.models.runtime import Runtime
from shotseek.hits import Hits
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage.store import Store
from shotseek.info import chosen_settings, info_of
from shotseek.outputs import check_output
from shotseek.paths import DEFAULT_INDEX, AnyPath, model_folder, optional_path, path_list
from shotseek.people import People
from shotseek.records import File, Info, Shot, file_record, shot_record
from shotseek.runs import Run, run_outputs
from shotseek.search.engine import run_topic
from shotseek.search.examples.subjects import faces_in
from shotseek.search.options import Options
from shotseek.search.reuse.stretches import Reuse, find_reuse
from shotseek.search.session import Revision, Session
from shotseek.search.tagging.tags import Tags, tag_shots
from shotseek.search.topics.files import read_topics
from shotseek.search.topics.topic import Example, Shown, Target, Topic, TopicType
from shotseek.transcripts import Transcript, transcript_of, transcript_output
from shotseek.vectors import Vectors, vectors_of


class Index:
    """Every call sees the index as it is then, so one object can serve while another process adds to it."""

    def __init__(self, folder: AnyPath = DEFAULT_INDEX, *, models: AnyPath | None = None, device: str = "cpu") -> None:
        """`models` is a folder in which to look for model files first, and `device` is "cpu" or "cuda"."""
        self.folder = Path(folder).absolute()
        self._session = Session(Store(self.folder), model_folder(models), Runtime(device, threads=0))
        self.people = People(self._session)

    def find(
        self,
        *shown: Shown | Example | Target,
        type: TopicType | str | None = None,
        person: str | None = None,
        describe: str = "",
        text: str = "",
        within: AnyPath | Iterable[AnyPath] = (),
        top: int = 20,
        confident: bool = False,
        system: str = "default",
        channels: Sequence[str] = (),
        expand: bool = True,
        right: Sequence[str] = (),
        wrong: Sequence[str] = (),
    ) -> Hits:
        """The shots that show all that is asked for, the best first.

        Pictures and clips (a path, "VIDEO@SECONDS", "VIDEO@START-END", a PIL image, an RGB array or an Example) are
        examples of one target, of this `type`. Each Target, a named `person`, and what `describe` says, is a further
        one. The words of `text` must be said in the shot. `right` and `wrong` are the ids of shots that the user has
        judged. `within` keeps the search to some files or folders, and `channels` to some of those that `info` lists.
        `system` names a published baseline, and `expand=False` turns off asking again with the first hits. With
        `confident`, only the confident ones among the `top` hits are given.
        """
        pictures = [each for each in shown if not isinstance(each, Target)]
        targets = [Target(person=person)] if person is not None else []
        targets += [Target(pictures, type)] if pictures else []
        targets += [each for each in shown if isinstance(each, Target)]
        targets += [Target(describe=describe)] if describe.strip() else []
        options = Options(
            system=system,
            channels=tuple(channels),
            expand=expand,
            top=top,
            confident=confident,
            text=text,
            within=tuple(path_list(within)),
            right=tuple(right),
            wrong=tuple(wrong),
        )
        return self._run(Topic("", tuple(targets)), options)

    def search(
        self,
        topics: AnyPath,
        out: AnyPath | None = None,
        *,
        places: AnyPath | None = None,
        within: AnyPath | Iterable[AnyPath] = (),
        system: str = "default",
        channels: Sequence[str] = (),
        expand: bool = True,
        feedback: AnyPath | None = None,
        overwrite: bool = False,
    ) -> Run:
        """Run a file of topics. With `out`, write the run there, and its settings beside it.

        `places` holds a folder of examples for each location or action that the topics only name. `feedback` is a
        qrels file of the shots judged so far. Other options are `find`'s. A topic that fails does not stop the others.
        `out` may be an earlier run. Any other file is replaced only with `overwrite`, and an input never.
        """
        state = self._session.current()
        options = Options(
            system,
            tuple(channels),
            expand,
            MAX_SHOTS,
            within=tuple(path_list(within)),
            samples=False,
            looks_closely=False,
        )
        options.allowed_shots(state)  # bad options would else be refused once for each topic
        judged = self._indexed_only(read_qrels(Path(feedback))) if feedback else {}
        listed = read_topics(Path(topics), optional_path(places))
        if out is not None:
            examples = [example for topic in listed for target in topic.targets for example in target.examples]
            inputs = [Path(topics), optional_path(feedback), *(file for each in examples for file in each.files)]
            for output in run_outputs(Path(out), overwrite):
                check_output(output, self.folder, inputs)
        run = Run({}, {}, {})
        with collecting_notices():
            for topic in listed:
                self._add_to_run(run, topic, options, judged)
        if out is not None and run.hits:
            manifest = state.index.manifest
            record = {
                "topics": topics,
                "system": system,
                "channels": channels,
                "expand": expand,
                "feedback": feedback,
                "within": options.within,
                "index": self.folder,
                "settings": chosen_settings(state),
                "extractors": {name: asdict(spec) for name, spec in manifest.extractors.items()},
                "models": manifest.model_hashes,
            }
            run.write(Path(out), system, record, overwrite=overwrite)
        return run

    def _add_to_run(self, run: Run, topic: Topic, options: Options, judged: Qrels) -> None:
        began = time.perf_counter()
        judgments = judged.get(topic.number, {})
        right = tuple(shot for shot, judgment in judgments.items() if judgment.grade > 0)
        wrong = tuple(shot for shot, judgment in judgments.items() if judgment.grade == 0)
        try:
            run.hits[topic.number] = self._run(topic, replace(options, right=right, wrong=wrong))
            run.seconds[topic.number] = time.perf_counter() - began
        except ShotseekError as error:
            run.refused[topic.number] = str(error)

    def _indexed_only(self, qrels: Qrels) -> Qrels:
        """Qrels often cover more of a collection than the index does, and the rest can teach nothing."""
        indexed = self._session.current().index.shot_numbers
        absent = sorted({shot for judgments in qrels.values() for shot in judgments if shot not in indexed})
        if absent:
            notify(f"The feedback has {len(absent):,} shots that are not indexed, such as {absent[0]}.")
        return {
            topic: {shot: judgment for shot, judgment in judgments.items() if shot in indexed}
            for topic, judgments in qrels.items()
        }

    def _run(self, topic: Topic, options: Options) -> Hits:
        with single_threaded_blas():
            return Hits(self._session.answer(lambda state: run_topic(state, topic, options)), self._session)

    def tag(
        self,
        catalogue: AnyPath,
        *,
        within: AnyPath | Iterable[AnyPath] = (),
        confident: bool = False,
        progress: Callable[[float], None] = lambda share: None,
    ) -> Tags:
        """Every instance of the known things in the folder `catalogue`, which has a picture or a sub-folder for each.

        An instance goes to the one entry that explains it best. `progress` is told the share of entries that is done.
        """
        options = Options(within=tuple(path_list(within)), confident=confident)
        with single_threaded_blas(), collecting_notices():
            return self._session.answer(lambda state: tag_shots(state, Path(catalogue), options, progress))

    def reuse(self, within: AnyPath | Iterable[AnyPath] = ()) -> list[Reuse]:
        """The stretches of footage that occur more than once, of which one side at least lies `within` these places."""
        places = path_list(within)
        with single_threaded_blas():
            return self._session.answer(lambda state: find_reuse(state.index, places))

    def shots(self, file: str | None = None) -> list[Shot]:
        """All shots in order of path and time, or those of the file with this id."""
        index = self._session.current().index
        stems = index.catalogue.shots["stem"]
        numbers = range(len(stems)) if file is None else np.flatnonzero(stems == file.encode(errors="replace")).tolist()
        return sorted((shot_record(index, number) for number in numbers), key=lambda shot: (str(shot.path), shot.start))

    def shot(self, shot: str) -> Shot:
        index = self._session.current().index
        return shot_record(index, index.shot_number(shot))

    def files(self, within: AnyPath | Iterable[AnyPath] = ()) -> list[File]:
        index = self._session.current().index
        shots = Counter(index.catalogue.shots["stem"].tolist())
        sources = sorted(index.sources_within(path_list(within)), key=lambda source: source.path)
        return [file_record(source, shots[source.stem.encode()]) for source in sources]

    def file_of(self, shot: str) -> File:
        index = self._session.current().index
        source = index.source_of(index.shot_number(shot))
        return file_record(source, int((index.catalogue.shots["stem"] == source.stem.encode()).sum()))

    def media_of(self, file: str) -> Path:
        """The path of the file with this id, to play or read. It is an error if that footage is not there now."""
        source = self._session.current().index.sources.get(file)
        if source is None:
            raise ShotseekError(f"the index has no file {file!r}: it may have been removed")
        if source.is_online():
            return source.file
        if source.displaced_from or source.file.is_file():
            raise ShotseekError(
                f"{source.displaced_from or source.path} is not the file that was indexed there. "
                "Connect the right drive or card, and run `shotseek index`."
            )
        raise ShotseekError(f"{source.path} is not there now. Connect its drive, or index it from its new place.")

    def thumbnail(self, shot: str, time: float | None = None) -> bytes:
        """A JPEG of the shot's keyframe nearest to `time`, or of its first. It needs no media."""
        index = self._session.current().index
        return index.thumbnails([index.catalogue.keyframe_near(index.shot_number(shot), time or 0)])[0]

    def transcript(self, video: AnyPath, out: AnyPath | None = None, *, overwrite: bool = False) -> Transcript:
        """What is said in an indexed video: its first track of subtitles, or else its machine-made transcript.

        With `out`, it is written there as SRT or WebVTT. An existing file is replaced as in `search`.
        """
        index = self._session.current().index
        sources = index.sources_within([Path(video)])
        if len(sources) > 1:
            raise ShotseekError(f"{video} holds {len(sources):,} indexed files: name one video")
        transcript = transcript_of(index, sources[0])
        if out is not None:
            output = transcript_output(Path(out), overwrite)
            check_output(output, self.folder)
            transcript.write(output)
        return transcript

    def faces_in(self, example: Example) -> list[Box]:
        """The faces in an example's whole picture, as the index's detector finds them."""
        return faces_in(example, self._session.current())

    def info(self) -> Info:
        return info_of(self._session.current())

    def vectors(self, extractor: str, kind: str | None = None) -> Vectors:
        """All that an extractor has stored of one `kind` of vector, or of its first kind, with shots and times."""
        return self._session.answer(lambda state: vectors_of(state, extractor, kind))

    def snapshot(self) -> Snapshot:
        """The index as it is now, for Shotseek's own exports."""
        return self._session.current().index

    def revision(self) -> Revision:
        """Changes whenever the index does."""
        return self._session.current().revision
