"""Render the demo collection: three short videos of camera moves over scikit-image's sample photos.

usage: render_demo.py OUT

Writes OUT/media, OUT/examples for the topics in demo.toml, and OUT/qrels.txt, which follows from what was drawn.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from skimage import data

WIDTH, HEIGHT, RATE, SECONDS = 640, 360, 25, 2
TOPICS = {"astronaut": 1, "cat": 2, "coffee": 3, "logo": 4, "rocket": 5, "motorcycle": 6}


@dataclass(frozen=True)
class Shot:
    photo: str
    start: tuple[float, float, float]
    end: tuple[float, float, float]
    """The camera's centre, in shares of the photo's sides, and the share of its width in view."""
    line: str = ""
    poster: tuple[str, int, int, int] | None = None
    """Another photo pinned up in the scene: its name, left, top and height in the frame."""


VIDEOS = {
    "launch-day": [
        Shot("rocket", (0.5, 0.5, 1.0), (0.5, 0.5, 0.85), "The rocket waits on the pad."),
        Shot("astronaut", (0.5, 0.3, 1.0), (0.47, 0.28, 0.85), "Our commander is ready to fly."),
        Shot("coffee", (0.5, 0.5, 1.0), (0.5, 0.48, 0.88), "One last coffee before the launch."),
        Shot("hubble_deep_field", (0.4, 0.4, 0.7), (0.5, 0.45, 0.7), "Beyond lie ten thousand galaxies."),
        Shot("brick", (0.5, 0.4, 0.9), (0.5, 0.5, 0.9), poster=("logo", 420, 60, 130)),
        Shot("rocket", (0.45, 0.6, 0.65), (0.52, 0.55, 0.65), "Lift-off!"),
    ],
    "at-home": [
        Shot("cat", (0.5, 0.5, 1.0), (0.5, 0.48, 0.88), "The cat has heard something."),
        Shot("motorcycle", (0.5, 0.5, 1.0), (0.52, 0.52, 0.88), "It comes from the garage."),
        Shot("coins", (0.5, 0.5, 1.0), (0.5, 0.45, 0.9), poster=("astronaut", 60, 50, 250)),
        Shot("coffee", (0.45, 0.4, 0.75), (0.5, 0.45, 0.7), "The coffee is getting cold.", ("logo", 30, 220, 110)),
        Shot("grass", (0.4, 0.5, 0.8), (0.5, 0.5, 0.8), poster=("cat", 330, 150, 170)),
        Shot("motorcycle", (0.6, 0.55, 0.65), (0.5, 0.55, 0.65), "The motorcycle has not moved in years."),
    ],
    "scrapbook": [
        Shot("gravel", (0.5, 0.4, 0.9), (0.5, 0.5, 0.9), poster=("coffee", 90, 110, 160)),
        Shot("astronaut", (0.45, 0.24, 0.55), (0.44, 0.23, 0.48), "She still talks about that flight."),
        Shot("immunohistochemistry", (0.4, 0.4, 0.8), (0.5, 0.5, 0.8)),
        Shot("cat", (0.5, 0.5, 0.8), (0.55, 0.55, 0.72), "The cat is not impressed."),
        Shot("page", (0.45, 0.5, 0.8), (0.55, 0.5, 0.8), poster=("logo", 450, 190, 140)),
        Shot("moon", (0.4, 0.4, 0.8), (0.5, 0.5, 0.8), "Next stop, the Moon.", ("astronaut", 380, 70, 220)),
    ],
}


def photo(name: str) -> np.ndarray:
    pixels = data.stereo_motorcycle()[0] if name == "motorcycle" else getattr(data, name)()
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR if pixels.ndim == 2 else cv2.COLOR_RGB2BGR)


def frames(shot: Shot):
    scene = photo(shot.photo)
    for x, y, share in np.linspace(shot.start, shot.end, RATE * SECONDS):
        zoom = WIDTH / (share * scene.shape[1])
        camera = [[zoom, 0, WIDTH / 2 - zoom * x * scene.shape[1]], [0, zoom, HEIGHT / 2 - zoom * y * scene.shape[0]]]
        yield cv2.warpAffine(scene, np.array(camera), (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)


def with_poster(pictures, name: str, left: int, top: int, height: int):
    poster = photo(name)
    poster = cv2.resize(poster, (height * poster.shape[1] // poster.shape[0], height), interpolation=cv2.INTER_AREA)
    for number, picture in enumerate(pictures):
        drift = left + number // 5
        picture[top : top + height, drift : drift + poster.shape[1]] = poster
        yield picture


def write_video(path: Path, shots: list[Shot]) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast", "crf": "21"})
        stream.width, stream.height = WIDTH, HEIGHT
        for shot in shots:
            for picture in with_poster(frames(shot), *shot.poster) if shot.poster else frames(shot):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        container.mux(stream.encode())
    cues = (
        f"00:{at * SECONDS:02}.200 --> 00:{(at + 1) * SECONDS - 1:02}.800\n{shot.line}\n"
        for at, shot in enumerate(shots)
        if shot.line
    )
    path.with_suffix(".vtt").write_text("\n".join(["WEBVTT\n", *cues]))


def write_example(path: Path, name: str) -> None:
    """The photo as another camera might have taken it: tilted, and in other light."""
    picture = cv2.convertScaleAbs(photo(name), alpha=0.85, beta=12)
    size = picture.shape[1::-1]
    tilt = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), 6, 1)
    cv2.imwrite(path, cv2.warpAffine(picture, tilt, size, borderMode=cv2.BORDER_REPLICATE))


def render(out: Path) -> None:
    for folder in ("media", "examples"):
        (out / folder).mkdir(parents=True, exist_ok=True)
    for name, shots in VIDEOS.items():
        write_video(out / "media" / f"{name}.mp4", shots)
    for name in TOPICS:
        write_example(out / "examples" / f"{name}.jpg", name)
    judgments = (
        f"{topic} 0 {video}_{number} {int(name in (shot.photo, shot.poster and shot.poster[0]))}\n"
        for name, topic in TOPICS.items()
        for video, shots in VIDEOS.items()
        for number, shot in enumerate(shots, 1)
    )
    (out / "qrels.txt").write_text("".join(judgments))


if __name__ == "__main__":
    render(Path(sys.argv[1]))
