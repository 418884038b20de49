"""Makers of test pictures and videos. Pictures are BGR, and everything is encoded with PyAV."""

import struct
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

SIZE = (160, 120)
COUNTER_BITS = 8
TONE_RATE = 48_000


def scene(seed, size=SIZE):
    """A textured picture that looks like no other seed's."""
    random = np.random.default_rng(seed)
    width, height = size
    picture = cv2.resize(random.integers(30, 226, (3, 4, 3), np.uint8), size, interpolation=cv2.INTER_LINEAR)
    for _ in range(40):
        x, y = int(random.integers(width)), int(random.integers(height))
        w, h = random.integers(2, max(3, min(size) // 4), 2).tolist()
        cv2.rectangle(picture, (x, y), (x + w, y + h), random.integers(20, 236, 3).tolist(), cv2.FILLED)
    return picture


def pan(seed, count, size=SIZE, speed=1):
    """One shot of `count` frames, in which the camera moves `speed` pixels a frame."""
    width = size[0]
    wall = np.hstack([scene([seed, tile], size) for tile in range(2 + count * speed // width)])
    return [wall[:, step * speed : step * speed + width].copy() for step in range(count)]


def dissolve(first, second, overlap):
    """Two shots, the last `overlap` frames of one blended with the first of the other."""
    shares = (np.arange(overlap) + 0.5) / overlap
    blends = [cv2.addWeighted(a, 1 - s, b, s, 0) for a, b, s in zip(first[-overlap:], second, shares, strict=False)]
    return first[:-overlap] + blends + second[overlap:]


def numbered(count, size=SIZE, first=0):
    """One shot whose frames carry their numbers along the top, for `number_of` to read."""
    frames = pan(0, count, size)
    for number, frame in enumerate(frames, first):
        bits = (number >> np.arange(COUNTER_BITS) & 1).astype(np.uint8) * 255
        frame[: size[1] // 8] = bits[np.arange(size[0]) * COUNTER_BITS // size[0], None]
    return frames


def number_of(picture):
    cells = cv2.resize(picture[: picture.shape[0] // 10], (COUNTER_BITS, 1), interpolation=cv2.INTER_AREA)
    return int((cells[0].mean(axis=1) > 128) @ (1 << np.arange(COUNTER_BITS)))


def difference(first, second):
    """The mean distance of two pictures of one size, in levels."""
    assert first.shape == second.shape
    return float(cv2.absdiff(first, second).mean())


def beep(seconds, at):
    """Mono samples at `TONE_RATE`: silence, but for a tone that lasts 0.2 s from `at`."""
    time = np.arange(round(seconds * TONE_RATE)) / TONE_RATE
    return (0.5 * np.sin(2 * np.pi * 880 * time) * ((time >= at) & (time < at + 0.2))).astype(np.float32)


def write_video(
    path,
    frames,
    *,
    rate=25,
    times=None,
    codec="libx264",
    pixels="yuv420p",
    options=None,
    container=None,
    container_options=None,
    tags=None,
    sound=None,
    sound_codec="aac",
    **settings,
):
    """Encode pictures, shown at `times` seconds or evenly. `settings` are attributes of the encoder."""
    tick = Fraction(1, 1000) if times is not None and codec == "libx264" else 1 / Fraction(rate)
    with av.open(f"file:{path}", "w", container, container_options=container_options) as output:
        output.metadata.update(tags or {})
        defaults = {"preset": "veryfast", "crf": "20"} if codec == "libx264" else {"b": "2M"}
        stream = output.add_stream(codec, rate, defaults | {"g": "25"} | (options or {}))
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        for name, value in {"pix_fmt": pixels, "time_base": tick, "thread_count": 1, **settings}.items():
            setattr(stream.codec_context, name, value)
        track = None if sound is None else output.add_stream(sound_codec, TONE_RATE, layout="mono")
        packets = []
        for number, picture in enumerate(frames):
            frame = _coded(picture, pixels, settings)
            frame.pts, frame.time_base = number if times is None else round(times[number] / tick), tick
            packets += stream.encode(frame)
        packets += stream.encode()
        if track is not None:
            block = av.AudioFrame.from_ndarray(sound[None], "fltp", "mono")
            block.sample_rate, block.time_base = TONE_RATE, Fraction(1, TONE_RATE)
            block.pts = 0 if times is None else round(times[0] * TONE_RATE)
            packets += track.encode(block) + track.encode()
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return Path(path)


def _coded(picture, pixels, settings):
    """A uint16 picture keeps its depth. The matrix and range are those that the encoder will tag."""
    frame = av.VideoFrame.from_ndarray(
        np.ascontiguousarray(picture[..., ::-1]), "rgb48le" if picture.dtype == np.uint16 else "rgb24"
    )
    matrix = {1: "ITU709", 9: "BT2020"}.get(settings.get("colorspace"), "ITU601")
    return frame.reformat(format=pixels, dst_colorspace=matrix, dst_color_range=settings.get("color_range"), threads=1)


def set_display_matrix(path, a, b, c, d):
    """Make players move an MP4's pixel (x, y) to (ax + cy, bx + dy)."""
    data = bytearray(path.read_bytes())
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, a << 16, b << 16, 0, c << 16, d << 16)
    path.write_bytes(data)
    return path


def cut_short(path, share=0.5):
    """Keep only the first part of a file, as an interrupted copy does."""
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])
    return path


def punch_hole(path, at=0.4, share=0.04):
    """Overwrite a stretch of a file with noise."""
    data = bytearray(path.read_bytes())
    first, length = int(len(data) * at), int(len(data) * share)
    data[first : first + length] = np.random.default_rng(0).bytes(length)
    path.write_bytes(data)
    return path


def write_song(path):
    """An MP4 of sound with cover art."""
    with av.open(str(path), "w") as output:
        track = output.add_stream("aac", TONE_RATE, layout="mono")
        cover = output.add_stream("mjpeg", width=SIZE[0], height=SIZE[1], pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic
        block = av.AudioFrame.from_ndarray(beep(1, 0)[None], "fltp", "mono")
        block.sample_rate, block.pts = TONE_RATE, 0
        output.mux(cover.encode(av.VideoFrame.from_ndarray(scene(0), "bgr24")) + cover.encode())
        output.mux(track.encode(block) + track.encode())
    return path
