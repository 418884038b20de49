"""Building a test collection: queries saved as topics, and verdicts on their hits as qrels."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from PIL import Image

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.common.tables import MAX_MEGABYTES
from shotseek.common.text import quoted, read_text
from shotseek.eval.qrels import add_judgments, read_qrels
from shotseek.features.in_memory import InMemory
from shotseek.media import write_frame
from shotseek.paths import AnyPath
from shotseek.search.topics.files import append_topic
from shotseek.search.topics.toml import toml_topics
from shotseek.search.topics.topic import Example, Target, Topic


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

    def save_topic(self, targets: Sequence[Target], text: str = "") -> str:
        """Add a topic that asks for `targets`, with the description `text`, and return its number.

        Its pictures are copied beside the topic file, so that it does not depend on uploads or on the indexed media.
        A clip alone names its video.
        """
        copied = tuple(
            replace(target, examples=tuple(map(self._with_copied_files, target.examples))) for target in targets
        )
        with self._lock:
            number = self._free_number()
            append_topic(self.topics, Topic(number, copied, text))
        return number

    def save_grades(self, topic: str, grades: Mapping[str, int]) -> None:
        """Add `grades`, by shot id, to the qrels of `topic`: 1 is relevant, 0 is not, and -1 withdraws a verdict."""
        if topic not in self._topic_numbers():
            raise ShotseekError(f"{self.topics} has no topic {quoted(topic)}: save the query as a new topic")
        if grades:
            add_judgments(self.qrels, topic, grades)

    def _topic_numbers(self) -> set[str]:
        return {topic.number for topic in toml_topics(_text_or_empty(self.topics), self.topics)}

    def _free_number(self) -> str:
        """A number above all in both files: a new topic must not inherit the judgments of one that was deleted."""
        taken = self._topic_numbers()
        if _text_or_empty(self.qrels).strip():
            taken.update(read_qrels(self.qrels))
        return str(1 + max((int(number) for number in taken if number.isdecimal()), default=0))

    def _with_copied_files(self, example: Example) -> Example:
        """The example with its files copied into the pictures folder. A video's frame becomes a still."""
        if isinstance(example.source, InMemory) or isinstance(example.mask, InMemory):
            return example  # which the topic file refuses
        mask = example.mask and self._copy(example.mask)
        if example.end is not None:  # a clip stays in its video
            return replace(example, mask=mask)
        if example.time is None:
            return replace(example, source=self._copy(example.source), mask=mask)
        with TemporaryDirectory() as folder:
            frame = Path(folder, "frame.png")
            write_frame(example, frame)
            return replace(example, source=self._copy(frame), time=None, mask=mask)

    def _copy(self, picture: Path) -> Path:
        """Copy a picture under a name made from its content, so that it is stored only once."""
        with picture.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()[:16]
            with Image.open(file) as image:
                suffix = {"JPEG": "jpg", "MPO": "jpg"}.get(str(image.format), str(image.format).lower())
        copy = self.pictures / f"{digest}.{suffix}"
        with replacing(copy) as draft:
            shutil.copyfile(picture, draft)
        return copy


def _text_or_empty(path: Path) -> str:
    return read_text(path, MAX_MEGABYTES) if path.exists() else ""
