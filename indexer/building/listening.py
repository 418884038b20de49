"""The tasks by which an extractor of sound hears one video: divide it, hear each passage, and join their rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from shotseek.indexer.building.jobs import DivisionJob, JobContext, PassageJob
from shotseek.indexer.evidence.extractor import SoundExtractor
from shotseek.indexer.scheduling.scheduler import Task
from shotseek.indexer.storage.manifest import Reading, Source
from shotseek.indexer.storage.names import digest
from shotseek.indexer.storage.parts import Part, is_whole, read_tables
from shotseek.indexer.storage.tables import length, stack


@dataclass(frozen=True)
class Listening:
    context: JobContext
    source: Source
    listener: SoundExtractor[Any]
    on_progress: Callable[[float], None]
    """Takes each further share of the work that is done."""
    on_heard: Callable[[Source], Sequence[Task]]
    """Takes the source with its new reading."""
    on_failure: Callable[[BaseException], Sequence[Task]]
    is_wanted: Callable[[], bool]

    def first_task(self) -> Task:
        return Task(self._division, self._passages, self.on_failure)

    @property
    def _state(self) -> str:
        return self.listener.state(self.source)

    @property
    def _name(self) -> str:
        return self.listener.part_name(self.source, self._state)

    def _division(self) -> DivisionJob | None:
        """An interrupted run may have finished this video."""
        is_heard = is_whole(self.context.store.part(self._name))
        return None if is_heard else DivisionJob(self.context, self.source, self.listener)

    def _passages(self, passages: Sequence[Any] | None) -> Sequence[Task]:
        if not passages:
            self.on_progress(1)
            return self._heard(None if passages is not None else self._name)
        by_output = {self.context.store.part(digest(self._name, passage)): passage for passage in passages}
        unfinished = set(by_output)

        def passage_task(output: Path) -> Task:
            def prepare() -> PassageJob | None:
                job = PassageJob(self.context, self.source, self.listener, by_output[output], output)
                return None if is_whole(output) else job

            def done(_: None) -> Sequence[Task]:
                self.on_progress(1 / len(by_output))
                unfinished.remove(output)
                return [] if unfinished else self._heard(self._join(list(by_output)))

            return Task(prepare, done, self.on_failure, self.is_wanted, [output])

        return list(map(passage_task, by_output))

    def _join(self, outputs: list[Path]) -> str | None:
        """Write the whole video's part, and give its name. None if it would have no rows."""
        rows = stack([read_tables(output, self.listener.name)[0] for output in outputs])
        if not length(rows):
            return None
        part = Part()
        part.add_source(self.source)
        part.add(self.listener.name, rows, "sources")
        part.write(self.context.store.part(self._name))
        return self._name

    def _heard(self, part: str | None) -> Sequence[Task]:
        reading = Reading(self.listener.spec.key, self._state, part)
        return self.on_heard(replace(self.source, readings=self.source.readings | {self.listener.name: reading}))
