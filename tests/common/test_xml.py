import socket
from pathlib import Path

import pytest

from shotseek.common.errors import ShotseekError
from shotseek.common.xml import parse_xml

PATH = Path("a.xml")


def test_a_doctype_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        content = f'<!DOCTYPE a SYSTEM "http://127.0.0.1:{server.getsockname()[1]}/a.dtd"><a b="c"/>'
        assert parse_xml(content.encode(), PATH).children[0].get("b") == "c"
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY x "xx"><!ENTITY y "&x;&x;">]><a>&y;</a>', "entities"),
        ('<!DOCTYPE a [<!ENTITY x SYSTEM "other.txt">]><a>&x;</a>', "entities"),
        ("\n\n<a>\n<b></a>", "line 4: the XML is malformed"),
        ("", "line 1"),
        ("<a>" * 5000, "nested"),
        ('<?xml version="1.0" encoding="nonesuch"?><a/>', "encoding"),
    ],
    ids=range(6),
)
def test_refusals(content, message):
    with pytest.raises(ShotseekError, match=message):
        parse_xml(content.encode(), PATH)


@pytest.mark.parametrize(
    ("declared", "actual"), [("UTF-8", "utf-8"), ("UTF-8", "utf-8-sig"), ("UTF-8", "utf-16"), ("ISO-8859-1", "latin-1")]
)
def test_encodings_case_and_line_numbers(declared, actual):
    content = f'\r\n<?xml version="1.0" encoding="{declared}"?>\r\n<A xmlns="urn:x" shotID="é"><Id> 7 </Id></A>'
    [element] = parse_xml(content.encode(actual), PATH).all("a")
    assert (element.get("shotId"), element.get("id"), element.line) == ("é", "7", 3)
