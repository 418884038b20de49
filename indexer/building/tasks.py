"""Turning a plan into tasks for the scheduler, and their parts back into described files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from shotseek.common.errors import ShotseekError, log_bug
from shotseek.indexer.building.jobs import JobContext, Outputs, SegmentJob, StillsJob, SurveyJob
from shotseek.indexer.building.listening import Listening
from shotseek.indexer.building.plan import Work
from shotseek.indexer.building.spans import spans_of
from shotseek.indexer.evidence.extractor import SegmentExtractor
from shotseek.indexer.media.video import Video
from shotseek.indexer.scheduling.process import JobBugError
from shotseek.indexer.scheduling.scheduler import Task
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.names import digest
from shotseek.indexer.storage.parts import read_sources
from shotseek.indexer.storage.store import Store
from shotseek.indexer.structure.segments import STRUCTURE_VERSION, Span

BATCH = 24
"""So many stills make one segment."""
STILL_COST = 40_000
"""For the progress bar: a still takes about as long as this many bytes of video."""
SOUND_COST = 0.5
"""Hearing a video takes about this share of the time that describing its pictures does."""


class Outcomes(Protocol):
    def finished(self, work: Work, source: Source) -> None:
        """`source` has all the parts that the work was to make."""

    def failed(self, work: Work, reason: str) -> None: ...


class TaskMaker:
    """Makes the tasks of one plan, and tells `outcomes` how each file ends."""

    def __init__(self, context: JobContext, pending: Sequence[Work], outcomes: Outcomes) -> None:
        self._context = context
        self._store = context.store
        self._pending = pending
        self._outcomes = outcomes
        self._failed: set[str] = set()
        self._costs_left = {work.source.stem: _cost(work) for work in pending}
        self._total_cost = sum(self._costs_left.values())
        self._spent = 0.0

    @property
    def share_done(self) -> float:
        return min(1, round(self._spent / self._total_cost, 9)) if self._total_cost else 1

    def first_tasks(self) -> Iterator[Task]:
        """Stills that have their structure go by their stored batches, so that the new parts are in step with those."""
        groups: dict[object, list[Work]] = defaultdict(list)
        for work in self._pending:
            if work.source.still:
                groups[tuple(work.source.parts), work.extractors].append(work)
            else:
                yield self._survey(work)
        for stills in groups.values():
            yield from (self._batch(stills[first : first + BATCH]) for first in range(0, len(stills), BATCH))

    def _survey(self, work: Work) -> Task:
        job = SurveyJob(self._context, work.source, work.decodes, work.readers)
        return Task(lambda: job, partial(self._sound, work), partial(self._fail, work))

    def _sound(self, work: Work, survey: tuple[Source, Video | None]) -> Sequence[Task]:
        """The video is heard by one extractor after another, and then its segments are described."""
        source, video = survey
        listener = next((each for each in work.listeners if not each.has_read(source)), None)
        if listener is None:
            return self._segments(work, survey)
        listening = Listening(
            self._context,
            source,
            listener,
            on_progress=lambda share: self._spend(work, share * SOUND_COST * source.size),
            on_heard=lambda heard: self._sound(work, (heard, video)),
            on_failure=partial(self._fail, work),
            is_wanted=lambda: source.stem not in self._failed,
        )
        return [listening.first_task()]

    def _segments(self, work: Work, survey: tuple[Source, Video | None]) -> Sequence[Task]:
        source, video = survey
        if video is None:
            self._finish(work, source)
            return []
        spans: dict[str, Span | None] = dict.fromkeys(source.parts)
        if work.finds_structure:
            listed = work.listing.timed(video.frame_times) if work.listing else None
            if listed == []:
                return self._fail(
                    work, ShotseekError(f"{source.path} ends before its first listed shot: check the shot table")
                )
            spans = {self._structure_name([source], span.start, span.end): span for span in spans_of(video, listed)}
        unfinished = set(spans)

        def segment_done(name: str, _: None) -> Sequence[Task]:
            self._spend(work, source.size / len(spans))
            unfinished.remove(name)
            if not unfinished:
                self._finish(work, self._described_video(work, source, list(spans)))
            return []

        def segment_task(name: str, span: Span | None) -> Task:
            outputs = self._outputs(name, work)

            def prepare() -> SegmentJob | None:
                missing = outputs.missing()
                structure = span if span and missing.structure else self._store.part(name)
                return SegmentJob(self._context, source, video, structure, missing) if missing.paths else None

            def is_wanted() -> bool:
                return source.stem not in self._failed

            return Task(prepare, partial(segment_done, name), partial(self._fail, work), is_wanted, outputs.paths)

        return [segment_task(name, span) for name, span in spans.items()]

    def _described_video(self, work: Work, source: Source, segments: list[str]) -> Source:
        evidence = {each.name: [_evidence_name(name, each) for name in segments] for each in work.extractors}
        source = replace(source, evidence=source.evidence | evidence)
        if not work.finds_structure:
            return source
        damage = (read_sources(self._store.part(name))[0].damage for name in segments)
        return replace(source, parts=segments, damage="; ".join(dict.fromkeys(filter(None, damage))))

    def _batch(self, stills: Sequence[Work]) -> Task:
        """All of the stills need the same work."""
        sources = [work.source for work in stills]
        outputs = self._outputs(self._structure_name(sources), stills[0])

        def prepare() -> StillsJob | None:
            missing = outputs.missing()
            return StillsJob(self._context, sources, missing) if missing.paths else None

        def on_failure(error: BaseException) -> Sequence[Task]:
            """Each is tried alone, to learn whose fault it was."""
            return [self._batch([work]) for work in stills] if len(stills) > 1 else self._fail(stills[0], error)

        on_done = partial(self._batch_done, stills, outputs)
        return Task(prepare, on_done, on_failure, outputs=outputs.paths, retries=int(len(stills) == 1))

    def _batch_done(self, stills: Sequence[Work], outputs: Outputs, _: None) -> Sequence[Task]:
        """A still that was left out is tried alone, to learn why."""
        held = [{each.stem: each for each in read_sources(path)} for path in outputs.paths]
        evidence = {extractor.name: [path.stem] for extractor, path in outputs.evidence}
        left_out = []
        for work in stills:
            source = replace(work.source, evidence=work.source.evidence | evidence)
            if not all(source.stem in each for each in held):
                left_out.append(self._batch([work]))
                continue
            if outputs.structure is not None:
                found = held[0][source.stem]
                source = replace(
                    source, parts=[outputs.structure.stem], width=found.width, height=found.height, damage=found.damage
                )
            self._finish(work, source)
        return left_out

    def _structure_name(self, sources: Sequence[Source], *span: float) -> str:
        files = [(source.stem, source.content or source.fingerprint, source.listing) for source in sources]
        return digest(STRUCTURE_VERSION, self._context.settings.structure, files, span)

    def _outputs(self, segment: str, work: Work) -> Outputs:
        evidence = [(extractor, self._store.part(_evidence_name(segment, extractor))) for extractor in work.extractors]
        return Outputs(self._store.part(segment) if work.finds_structure else None, evidence)

    def _finish(self, work: Work, source: Source) -> None:
        self._spend(work, _cost(work))
        self._outcomes.finished(work, source)

    def _fail(self, work: Work, error: BaseException) -> Sequence[Task]:
        if work.source.stem not in self._failed:
            self._failed.add(work.source.stem)
            self._spend(work, _cost(work))
            self._outcomes.failed(work, str(explain_failure(self._store, work.source, error)))
        return []

    def _spend(self, work: Work, cost: float) -> None:
        cost = min(cost, self._costs_left[work.source.stem])
        self._costs_left[work.source.stem] -= cost
        self._spent += cost


def explain_failure(store: Store, source: Source, error: BaseException) -> ShotseekError:
    """What to tell the user about a job on this file. A bug's traceback goes to the index's log."""
    if isinstance(error, ShotseekError):
        return error
    if isinstance(error, JobBugError):
        return log_bug(store.error_log, f"{source.path} could not be indexed", str(error))
    return ShotseekError(f"{source.path} failed ({error}): try it again, with fewer --jobs if memory is short")


def _evidence_name(segment: str, extractor: SegmentExtractor) -> str:
    return digest(segment, extractor.name, extractor.spec.key)


def _cost(work: Work) -> float:
    if work.source.still:
        return STILL_COST
    return work.source.size * (work.decodes + SOUND_COST * len(work.listeners))
