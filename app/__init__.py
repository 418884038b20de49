"""Shotseek: instance search for video.

Each name is imported when it is first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from shotseek.common.telemetry import disable_telemetry

disable_telemetry()

if TYPE_CHECKING:
    from shotseek.building import Summary as Summary
    from shotseek.building import build_index as build_index
    from shotseek.building import check_index as check_index
    from shotseek.building import list_models as list_models
    from shotseek.building import remove_files as remove_files
    from shotseek.common.boxes import Box as Box
    from shotseek.common.errors import ShotseekError as ShotseekError
    from shotseek.evaluation import compare as compare
    from shotseek.evaluation import evaluate as evaluate
    from shotseek.index import Index as Index
    from shotseek.search.results import Hit as Hit
    from shotseek.search.topics.topic import Example as Example
    from shotseek.search.topics.topic import Target as Target
    from shotseek.search.topics.topic import TopicType as TopicType

_MODULES = {
    "building": ("Summary", "build_index", "check_index", "list_models", "remove_files"),
    "common.boxes": ("Box",),
    "common.errors": ("ShotseekError",),
    "evaluation": ("compare", "evaluate"),
    "index": ("Index",),
    "search.results": ("Hit",),
    "search.topics.topic": ("Example", "Target", "TopicType"),
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
