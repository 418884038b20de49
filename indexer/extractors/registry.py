"""Every kind of evidence, by its extractor's name: the built-in ones, and those of installed plug-ins."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import entry_points
from typing import Any

from shotseek.common.errors import PluginError, ShotseekError
from shotseek.indexer.evidence.channel import Channel
from shotseek.indexer.evidence.extractor import Extractor
from shotseek.indexer.extractors.appearance.extractor import AppearanceExtractor
from shotseek.indexer.extractors.classical import ClassicalExtractor
from shotseek.indexer.extractors.descriptions.extractor import DescriptionExtractor
from shotseek.indexer.extractors.faces.extractor import FaceExtractor
from shotseek.indexer.extractors.sift.extractor import SiftExtractor
from shotseek.indexer.extractors.speech import SpeechExtractor
from shotseek.indexer.extractors.subtitles import SubtitleExtractor
from shotseek.indexer.extractors.text import TextChannel
from shotseek.indexer.storage.manifest import ExtractorSpec

ENTRY_POINTS = "shotseek.plugins"
USUAL: tuple[type[Extractor], ...] = (
    FaceExtractor,
    SiftExtractor,
    AppearanceExtractor,
    ClassicalExtractor,
    SubtitleExtractor,
)
"""Those that an index has unless they are dropped."""
OPTIONAL: tuple[type[Extractor], ...] = (DescriptionExtractor, SpeechExtractor)
"""Those that it has only once they are added."""
BUILT_IN = {extractor.name: extractor for extractor in (*USUAL, *OPTIONAL)}
ALWAYS: tuple[Channel[Any], ...] = (TextChannel(),)
"""The channels that need no extractor. Files have names, whether or not their subtitles are read."""
NAME = re.compile(r"[a-z][a-z0-9-]*")


@contextmanager
def blamed(extractor: str | None) -> Iterator[None]:
    """Stands around calls to this extractor or its channels, so that a plug-in's bug is not reported as Shotseek's."""
    try:
        yield
    except (ShotseekError, MemoryError):
        raise
    except Exception as error:
        if extractor is None or extractor in BUILT_IN:
            raise
        raise PluginError(f"{extractor} raised {type(error).__name__}") from error


def extractor_type(name: str) -> type[Extractor]:
    """A plug-in's code is imported only when its name is asked for."""
    if name in BUILT_IN:
        return BUILT_IN[name]
    plugins = entry_points(group=ENTRY_POINTS)
    if name not in plugins.names:
        known = ", ".join([*BUILT_IN, *sorted(plugins.names)])
        raise ShotseekError(f"there is no extractor {name!r}: choose from {known}, or install the plug-in that has it")
    try:
        found = plugins[name].load()
    except Exception as error:  # importing a stranger's code can fail in any way
        raise ShotseekError(f"the plug-in {name!r} cannot be loaded ({type(error).__name__}: {error})") from error
    is_extractor = isinstance(found, type) and issubclass(found, Extractor)
    if not is_extractor or getattr(found, "name", None) != name or not NAME.fullmatch(name):
        raise ShotseekError(
            f"the plug-in {name!r} must be an Extractor class with that name, of lower-case letters, digits and hyphens"
        )
    plugin: type[Extractor] = found
    return plugin


def restored_extractors(specs: dict[str, ExtractorSpec]) -> dict[str, Extractor]:
    """An index's extractors with its settings, less those of plug-ins that are missing or have other settings now.

    Where one's `spec` is not the index's, its code or models have changed since.
    """
    extractors = {}
    for name, spec in specs.items():
        with suppress(ShotseekError, TypeError):
            extractors[name] = extractor_type(name)(**spec.settings)
    return extractors


def channels_of(extractors: Iterable[Extractor]) -> dict[str, Channel[Any]]:
    """By name."""
    channels: dict[str, Channel[Any]] = {}
    for channel in (*(channel for extractor in extractors for channel in extractor.channels()), *ALWAYS):
        if channel.name in channels or not NAME.fullmatch(channel.name):
            raise ShotseekError(
                f"a plug-in's channel cannot be called {channel.name!r}: give it a plain name of its own"
            )
        channels[channel.name] = channel
    return channels
