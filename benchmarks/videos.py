"""Videos for benchmarks, made from a real one."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import av
import numpy as np

RATE = 25
QUICKLY = {"preset": "veryfast", "crf": "23"}
NOISE = 2  # grey levels, so that no two frames in a row are the same


def pictures(video: Path, height: int = 360) -> Iterator[np.ndarray]:
    with av.open(video) as container:
        for frame in container.decode(video=0):
            yield frame.to_ndarray(format="bgr24", width=height * 16 // 9, height=height)


def encoded(frames: Iterable[np.ndarray], out: Path) -> Path:
    with av.open(out, "w") as container:
        stream = container.add_stream("libx264", RATE, QUICKLY)
        stream.thread_type = "AUTO"
        for picture in frames:
            if not stream.codec_context.is_open:
                stream.height, stream.width = picture.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
        container.mux(stream.encode())
    return out


def excerpt(video: Path, out: Path, seconds: int, height: int = 360) -> Path:
    return encoded(islice(pictures(video, height), seconds * RATE), out)


def static(picture: np.ndarray, out: Path, seconds: int) -> Path:
    """A camera that sees nothing move."""
    noisy = (picture + np.random.default_rng(0).normal(0, NOISE, (7, *picture.shape))).clip(0, 255).astype(np.uint8)
    return encoded((noisy[number % len(noisy)] for number in range(seconds * RATE)), out)


def looped(video: Path, out: Path, seconds: int) -> Path:
    """The video's packets again and again."""
    with av.open(video) as source, av.open(out, "w") as sink:
        stream, length = sink.add_stream_from_template(source.streams.video[0]), source.streams.video[0].duration
        for lap in range(round(seconds / (length * source.streams.video[0].time_base))):
            source.seek(0)
            for packet in (packet for packet in source.demux(video=0) if packet.size):
                packet.pts, packet.dts, packet.stream = packet.pts + lap * length, packet.dts + lap * length, stream
                sink.mux(packet)
    return out
