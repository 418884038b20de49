"""Reading a subtitle file, whose format is told from its content."""

from pathlib import Path

import chardet

from shotseek.common.errors import ShotseekError
from shotseek.common.text import MEGABYTE, read_bytes
from shotseek.common.xml import Element, is_xml, parse_xml
from shotseek.indexer.media.suffixes import UNREAD_SUBTITLE_SUFFIXES
from shotseek.indexer.subtitles.captions import Caption, track_of
from shotseek.indexer.subtitles.cues import Subtitles
from shotseek.indexer.subtitles.subrip import parse_subrip
from shotseek.indexer.subtitles.substation import is_substation, parse_substation
from shotseek.indexer.subtitles.ttml import parse_ttml

MAX_MEGABYTES = 20
"""A film's subtitles take a tenth of one."""
READ_FORMATS = "SRT, WebVTT, ASS, SSA, SBV or TTML"
PICTURE_SUFFIXES = (".idx", ".sup")
"""DVD's and Blu-ray's. A `.sub` beside an `.idx` holds the pictures that it lists."""


def read_subtitles(path: Path) -> Subtitles:
    """A damaged file is an error. One of a kind that is not read, or with a few bad lines, gets a notice."""
    suffix = path.suffix.lower()
    if suffix in PICTURE_SUFFIXES or (suffix == ".sub" and path.with_suffix(".idx").exists()):
        return Subtitles(notices=[f"{path} holds pictures of subtitles, which cannot be searched; get them as text"])
    if suffix in UNREAD_SUBTITLE_SUFFIXES:
        return Subtitles(notices=[f"{path} is in a subtitle format that is not read; save it as {READ_FORMATS}"])
    data = read_bytes(path, MAX_MEGABYTES)
    if is_xml(data):
        return _tracks(_xml_captions(data, path))
    content = data.decode(encoding_of(data), errors="replace").strip("\ufeff")
    is_styled = is_substation(content)
    captions, malformed = parse_substation(content) if is_styled else parse_subrip(content)
    is_silent = is_styled or not content.strip() or content.startswith("WEBVTT")
    if not captions and not is_silent:
        raise ShotseekError(f"{path} holds no subtitles: no line gives times as {READ_FORMATS} does")
    subtitles = _tracks([captions])
    if malformed:
        problem = f"{path}, line {malformed[0]}: this has a malformed time; write each as 00:01:02.500"
        if not any(caption.end for caption in captions):
            raise ShotseekError(problem)
        subtitles.notices.append(f"{problem}. The rest of the file is used.")
    return subtitles


def encoding_of(data: bytes) -> str:
    return chardet.detect(data, max_bytes=MAX_MEGABYTES * MEGABYTE, prefer_superset=True)["encoding"] or "utf-8"


def _xml_captions(data: bytes, path: Path) -> list[list[Caption]]:
    root = next(parse_xml(data, path).all("tt"), None)
    if root is None:
        raise ShotseekError(f"{path} is XML or a web page, and not subtitles in {READ_FORMATS}")
    languages = parse_ttml(root)
    if not languages and _shows_pictures(root):
        raise ShotseekError(f"{path} holds pictures of subtitles, which cannot be searched; get them as text")
    return languages


def _shows_pictures(root: Element) -> bool:
    return any(root.all("image")) or any(division.get("backgroundImage") for division in root.all("div"))


def _tracks(languages: list[list[Caption]]) -> Subtitles:
    return Subtitles([track for track in map(track_of, languages) if track])
