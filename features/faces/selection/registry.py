"""The frame selectors by name. Those kept for comparison are imported only when one is asked for."""

from typing import TYPE_CHECKING

from shotseek.common.errors import ShotseekError

if TYPE_CHECKING:
    from shotseek.features.faces.selection.selector import FrameSelector

RANKINGS = ("symmetry", "lgbphs", "contrast", "brightness", "size", "sharpness", "eyes", "fused")
APART = "-apart"
SELECTORS = ("quality", "first", "spaced", *RANKINGS, *(name + APART for name in RANKINGS))


def load_selector(name: str) -> "FrameSelector":
    if name not in SELECTORS:
        raise ShotseekError(f"There is no frame selector called {name!r}. Choose one of: {', '.join(SELECTORS)}.")
    if name == "quality":
        from shotseek.features.faces.selection.quality import QualitySelector

        return QualitySelector()
    from shotseek.features.faces.selection.reference.selectors import reference_selector

    return reference_selector(name.removesuffix(APART), apart=name.endswith(APART))
