"""XML from outside. A DOCTYPE's address is never fetched, and entities are refused."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError

from shotseek.common.errors import ShotseekError
from shotseek.common.tables import line_error
from shotseek.common.text import decode

MAX_DEPTH = 32  # TRECVID's files are four deep


@dataclass(frozen=True, slots=True)
class Element:
    """Names are matched in any letter case and namespace, as NIST itself spells both shotID and shotId."""

    path: Path
    line: int
    tag: str
    attributes: dict[str, str]
    children: list["Element"] = field(default_factory=list)
    content: list["str | Element"] = field(default_factory=list)
    """Its text and its children, in the file's order."""

    @property
    def text(self) -> str:
        """Its own, without its children's."""
        return "".join(piece for piece in self.content if isinstance(piece, str))

    def all(self, tag: str) -> Iterator["Element"]:
        """The elements of that name at any depth, this one included, in the file's order."""
        if self.tag == tag.lower():
            yield self
        for child in self.children:
            yield from child.all(tag)

    def get(self, name: str) -> str:
        """The attribute of that name, or else the text of such a child, or else ''."""
        name = name.lower()
        texts = (child.text for child in self.children if child.tag == name)
        return (self.attributes.get(name) or next(texts, "")).strip()

    def need(self, name: str) -> str:
        if not (value := self.get(name)):
            raise self.error(f"this element has no {name}; add it")
        return value

    def error(self, problem: str) -> ShotseekError:
        return line_error(self.path, self.line, problem)


def is_xml(data: bytes) -> bool:
    return data[:1024].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")


def parse_xml(data: bytes, path: Path) -> Element:
    """The document that was read from `path`, as an element without a name that holds its root."""
    # An editor that saves as UTF-16, or adds a byte-order mark, leaves the declared encoding as it was.
    content = data if json.detect_encoding(data) == "utf-8" else decode(data, path)
    body = content.lstrip()
    builder = _Builder(path, len(content[: len(content) - len(body) + 1].splitlines()[1:]))
    try:
        builder.parser.feed(body)
        builder.parser.close()
    except DefusedXmlException:
        raise ShotseekError(f"{path} declares XML entities, which are refused; write their text in place") from None
    except ParseError as error:
        problem = f"the XML is malformed ({str(error).partition(':')[0]}); correct it, and save it as UTF-8"
        raise line_error(path, error.position[0] + builder.blank_lines, problem) from None
    except (LookupError, ValueError):
        raise ShotseekError(f"{path} declares an encoding that cannot be read; save it as UTF-8") from None
    return builder.open[0]


class _Builder:
    def __init__(self, path: Path, blank_lines: int) -> None:
        self.path = path
        self.blank_lines = blank_lines
        self.open = [Element(path, 1, "", {})]
        self.parser = DefusedXMLParser(target=self)
        self.parser.parser.specified_attributes = True  # a DOCTYPE's defaults would multiply as entities do

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        line = self.parser.parser.CurrentLineNumber + self.blank_lines
        element = Element(self.path, line, _plain(tag), {_plain(name): value for name, value in attributes.items()})
        if len(self.open) > MAX_DEPTH:
            raise element.error(f"elements are nested over {MAX_DEPTH} deep; close each one")
        self.open[-1].children.append(element)
        self.open[-1].content.append(element)
        self.open.append(element)

    def data(self, text: str) -> None:
        self.open[-1].content.append(text)

    def end(self, _tag: str) -> None:
        self.open.pop()


def _plain(name: str) -> str:
    return name.rpartition("}")[2].lower()
