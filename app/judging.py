"""Building a test collection: queries saved as topics, and verdicts on their hits as qrels."""

import hashlib
import shutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from PIL import Image

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.common.tables import MAX_MEGABYTES
from shotseek.common.text import quoted, read_text
from shotseek.eval.qrels import Qrels, add_judgments, read_qrels
from shotseek.features.in_memory import InMemory
from shotseek.media import write_frame
from shotseek.paths import AnyPath
from shotseek.search.topics.files import append_topic
from shotseek.search.topics.toml import toml_topics
from shotseek.search.topics.topic import Example, Topic

Who = Callable[[str], str]
"""Gives one label for all that stand for the same person."""


class Judging:
    """A TOML topic file and its qrels. Neither need exist yet, and both are only ever added to."""

    def __init__(self, topics: AnyPath, qrels: AnyPath) -> None:
        self.topics = Path(topics).absolute()
        self.qrels = Path(qrels).absolute()
        self.pictures = self.topics.with_name(f"{self.topics.stem}-pictures")
        self._lock = Lock()
        if self.topics.suffix.lower() == ".xml":
            raise ShotseekError(f"topics are saved as TOML, and {self.topics} is XML: name a .toml file")
        if self.topics.resolve() == self.qrels.resolve():
            raise ShotseekError(f"{self.topics} cannot hold both topics and qrels: name two files")
        # This reads both files, so that a malformed one is refused before any judging is done.
        self._free_number()

    def find_topic(self, topic: Topic, who: Who = str) -> str | None:
        """The number of the first topic in the file that asks the same as this one, whatever its title."""
        return self._number_of(self._portable(topic, write=False), who)

    def save_topic(self, topic: Topic, who: Who = str) -> str:
        """Add a topic under a free number, unless the file has one that asks the same. Return the number.

        Its pictures are copied beside the topic file, so that it does not depend on uploads or on the indexed media.
        A clip alone names its video.
        """
        portable = self._portable(topic, write=True)
        with self._lock:
            if (number := self._number_of(portable, who)) is None:
                number = self._free_number()
                append_topic(self.topics, replace(portable, number=number))
        return number

    def judged_shots(self, topic: str) -> list[str]:
        return [shot for shot, judgment in self._judgments().get(topic, {}).items() if judgment.grade >= 0]

    def save_grades(self, topic: str, grades: Mapping[str, int]) -> None:
        """Add `grades`, by shot id, to the qrels of `topic`: 1 is relevant, 0 is not, and -1 withdraws a verdict."""
        if topic not in {each.number for each in self._saved()}:
            raise ShotseekError(f"{self.topics} has no topic {quoted(topic)}: save the query as a new topic")
        if grades:
            add_judgments(self.qrels, topic, grades)

    def _saved(self) -> list[Topic]:
        return toml_topics(_text_or_empty(self.topics), self.topics)

    def _judgments(self) -> Qrels:
        return read_qrels(self.qrels) if _text_or_empty(self.qrels).strip() else {}

    def _number_of(self, wanted: Topic, who: Who) -> str | None:
        def question(topic: Topic) -> Topic:
            targets = (replace(each, person=each.person and who(each.person)) for each in topic.targets)
            return replace(topic, number="", title="", targets=tuple(targets))

        asked = question(wanted)
        return next((topic.number for topic in self._saved() if question(topic) == asked), None)

    def _free_number(self) -> str:
        """A number above all in both files: a new topic must not inherit the judgments of one that was deleted."""
        taken = [*(topic.number for topic in self._saved()), *self._judgments()]
        return str(1 + max((int(number) for number in taken if number.isdecimal()), default=0))

    def _portable(self, topic: Topic, write: bool) -> Topic:
        """The topic with its pictures in the folder beside the file. They are copied there only with `write`."""
        targets = (
            replace(target, examples=tuple(self._portable_example(example, write) for example in target.examples))
            for target in topic.targets
        )
        return replace(topic, targets=tuple(targets))

    def _portable_example(self, example: Example, write: bool) -> Example:
        """A video's frame becomes a still."""
        if isinstance(example.source, InMemory) or isinstance(example.mask, InMemory):
            return example  # which the topic file refuses
        mask = example.mask and self._copy(example.mask, write)
        if example.end is not None:  # a clip stays in its video
            return replace(example, mask=mask)
        if example.time is None:
            return replace(example, source=self._copy(example.source, write), mask=mask)
        with TemporaryDirectory() as folder:
            frame = Path(folder, "frame.png")
            write_frame(example, frame)
            return replace(example, source=self._copy(frame, write), time=None, mask=mask)

    def _copy(self, picture: Path, write: bool) -> Path:
        """Under a name made from its content, so that it is stored only once."""
        with picture.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
            with Image.open(file) as image:
                suffix = {"JPEG": "jpg", "MPO": "jpg"}.get(str(image.format), str(image.format).lower())
        copy = self.pictures / f"{digest}.{suffix}"
        if write:
            with replacing(copy) as draft:
                shutil.copyfile(picture, draft)
        return copy


def _text_or_empty(path: Path) -> str:
    return read_text(path, MAX_MEGABYTES) if path.exists() else ""
