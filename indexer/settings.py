"""The settings that decide what an index stores. Parts made under different settings never share an index."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    profile: str = "default"
    resolution: int = 640
    """Longer side, in pixels, at which video is described. Stills get `STILL_FACTOR` times as much."""
    detector: str = "yunet"
    """A built-in face detector, or the name of a model file that the index keeps."""
    face_model: str | None = "sface"
    """The built-in "sface", an ONNX file that the index keeps, or None for the classical descriptors alone."""
    dinov2: bool = True
    selector: str = "quality"
    faces_per_track: int | None = None
    """None lets the number follow the track's length."""
    lacking: str = field(default="", compare=False, repr=False)
    """The names of the models that were wanted and could not be had."""

    @property
    def classic(self) -> bool:
        return self.profile == "classic"


STILL_FACTOR = 1.6  # a still is seen once, where a shot is seen again and again

PROFILES = {
    "default": Settings(),
    # What "default" comes to where the face models cannot be had, and where no model can.
    "no-face-model": Settings("no-face-model", detector="haar", face_model=None),
    "plain": Settings("plain", detector="haar", face_model=None, dinov2=False),
    # NII's systems compare every frontal face of every keyframe.
    "classic": Settings(
        "classic", detector="haar", face_model=None, dinov2=False, selector="spaced", faces_per_track=50
    ),
}
