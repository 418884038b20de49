"""What the user has chosen for an index. Each extractor takes its own settings from these."""

from dataclasses import dataclass

STILL_FACTOR = 1.6
"""Stills are described at this many times the resolution. A still is seen once, and a shot again and again."""


@dataclass(frozen=True)
class Settings:
    profile: str = "default"
    resolution: int = 640
    """The longer side, in pixels, at which video is described."""
    detector: str = "yunet"
    """A built-in face detector, or the name of a model file that the index keeps."""
    face_model: str | None = "sface"
    """The built-in "sface", an ONNX file that the index keeps, or None for the classical descriptors alone."""
    dinov2: bool = True
    """Whether the profile uses DINOv2, and it could be had."""
    selector: str = "quality"
    faces_per_track: int | None = None
    """None lets the number follow the track's length."""
    speech_model: str = "base"
    """The size of Whisper, where the index has the extractor `speech`."""
    lacking: tuple[str, ...] = ()
    """The models that the profile uses and that could not be had. Each run looks for them again."""
    added: tuple[str, ...] = ()
    """The extractors that the user has added to the profile's."""
    dropped: tuple[str, ...] = ()
    """Those that the user has taken away."""

    @property
    def classic(self) -> bool:
        return self.profile == "classic"

    @property
    def structure(self) -> tuple[int, bool]:
        """All that decides the keyframes. If it changes, every extractor's work is void."""
        return self.resolution, self.classic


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
