"""Reading topic files of either form, and adding to one."""

from collections import Counter
from pathlib import Path
from threading import Lock

from shotseek.common.errors import ShotseekError
from shotseek.common.files import replacing
from shotseek.common.text import decode, quoted, read_bytes, read_text
from shotseek.common.xml import is_xml, parse_xml
from shotseek.search.topics.toml import toml_text, toml_topics
from shotseek.search.topics.topic import Topic
from shotseek.search.topics.trecvid import xml_topics

MAX_MEGABYTES = 20
"""The largest topic file that is read: over a thousand times one year's TRECVID topics."""

_appending = Lock()


def read_topics(path: Path, places: Path | None = None) -> list[Topic]:
    """Read TRECVID XML or TOML. `places` holds a folder of pictures for each location that the topics only name."""
    data = read_bytes(path, MAX_MEGABYTES)
    topics = xml_topics(parse_xml(data, path), places) if is_xml(data) else toml_topics(decode(data, path), path)
    if not topics:
        raise ShotseekError(f"{path} holds no topics; each is a <videoInstanceTopic> in XML or a [[topic]] in TOML")
    _check_unique_numbers(topics, path)
    return topics


def append_topic(path: Path, topic: Topic) -> None:
    """Add a topic to a TOML file, which need not exist. What is there stays as it was written, comments included."""
    with _appending:
        before = read_text(path, MAX_MEGABYTES).rstrip() if path.exists() else ""
        content = f"{before}\n\n{toml_text(topic, path.parent.absolute())}".lstrip()
        # Parsing the result first means that a file is never left unreadable.
        _check_unique_numbers(toml_topics(content, path), path)
        try:
            data = content.encode()
        except UnicodeEncodeError:
            raise ShotseekError("TOML cannot hold a file name that is not Unicode; rename the file") from None
        with replacing(path.resolve()) as draft:
            draft.write_bytes(data)


def _check_unique_numbers(topics: list[Topic], path: Path) -> None:
    [(number, count)] = Counter(topic.number for topic in topics).most_common(1)
    if count > 1:
        raise ShotseekError(f"{path}: two topics have the number {quoted(number)}; give each its own")
