"""The face detectors by name."""

from pathlib import Path

from shotseek.common.errors import ShotseekError
from shotseek.features.faces.face import FaceDetector
from shotseek.features.models.catalogue import YUNET, require_model
from shotseek.features.models.runtime import Runtime

BUILT_IN = ("yunet", "haar", "haar-skin")
"""The detectors that need no training by the user."""


def load_detector(name: str, models: Path | None, runtime: Runtime | None = None) -> FaceDetector:
    """The built-in detector called `name`, or the trained HOG detector in the file at that path.

    Only YuNet uses `models`, a folder to look in before the hub, and `runtime`.
    """
    if name == "yunet":
        from shotseek.features.faces.yunet import YuNet

        return YuNet(require_model(YUNET, models), runtime)
    if name in BUILT_IN:
        from shotseek.features.faces.haar import Haar

        return Haar(skin_filter=name == "haar-skin")
    if not Path(name).is_file():
        raise ShotseekError(
            f"there is no detector {name!r}: choose {', '.join(BUILT_IN)}, or a file made by `shotseek detector train`"
        )
    from shotseek.features.faces.reference.hog import HogDetector

    return HogDetector(Path(name))
