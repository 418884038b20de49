"""Cuts as an OpenTimelineIO timeline, and the text of that in each format."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import opentimelineio as otio
from opentimelineio.opentime import RationalTime, TimeRange

from shotseek.common.errors import ShotseekError
from shotseek.common.notices import notify
from shotseek.exports.selects import TITLE, Cut
from shotseek.indexer.media.timecode import NO_TIMECODE, frames_since_midnight, is_drop_frame

TIMECODE_RATES = (24, 25, 30, 48, 50, 60)
"""With their NTSC neighbours, the rates that the older two formats have time codes for."""
MOST_EVENTS = 999
"""An EDL numbers them in three digits."""
EDL_CHANNELS = ("V", "B", "AA/V")
"""For no sound, one channel and two."""

Channels = Callable[[Cut], int]


def _as_otio(cuts: Sequence[Cut], channels: Channels) -> str:
    return str(otio.adapters.write_to_string(_timeline(cuts, channels), "otio_json"))


def _as_edl(cuts: Sequence[Cut], channels: Channels) -> str:
    _check_timecodes(cuts, "an EDL")
    standards = sorted({(cut.rate, _drops_frames(cut)) for cut in cuts})
    if len(standards) > 1:
        found = " and ".join(f"{rate:.5g}{' drop-frame' * drops}" for rate, drops in standards)
        raise ShotseekError(
            f"an EDL holds one frame rate, and these hits have {found}: export .otio or .xml, or use --in"
        )
    if len(cuts) > MOST_EVENTS:
        raise ShotseekError(f"an EDL holds {MOST_EVENTS} events: ask for fewer with --top, or export .otio or .xml")
    ((rate, drops),) = standards
    # The adapter takes 29.97 to mean drop-frame. Any other time code counts as that of the whole rate does.
    counting = rate if drops else round(rate)
    track = otio.schema.Track(children=[_clip(cut, counting, {"cmx_3600": {"reel": "AX"}}) for cut in cuts])
    text = otio.adapters.write_to_string(otio.schema.Timeline(TITLE, [track]), "cmx_3600", rate=counting)
    # It writes neither the frame code mode nor sound.
    codes = (EDL_CHANNELS[channels(cut)] for cut in cuts)
    text = re.sub(r"(?m)^(\d{3}  AX +)V    ", lambda event: f"{event[1]}{next(codes):5}", text)
    return str(text.replace("\n", f"\nFCM: {'' if drops else 'NON-'}DROP FRAME\n", 1).replace("\n", "\r\n"))


def _as_xml(cuts: Sequence[Cut], channels: Channels) -> str:
    _check_timecodes(cuts, "Final Cut's XML")
    timeline = _timeline(cuts, channels)
    rate = timeline.global_start_time.rate
    if any(cut.rate != rate for cut in cuts):
        notify(
            f"A sequence in XML has one rate, {rate:.5g}. Each clip starts on its own frame, and keeps its own rate."
        )
    frame = {"width": cuts[0].source.width, "height": cuts[0].source.height}
    timeline.metadata["fcp_xml"] = {"media": {"video": {"format": {"samplecharacteristics": frame}}}}
    for track in timeline.tracks:
        for number, (item, cut) in enumerate(zip(track, cuts, strict=True)):
            # Clips lie on whole frames of the sequence, which are never longer than their own.
            length = RationalTime(round(item.duration().value_rescaled_to(rate)), rate).rescaled_to(cut.rate)
            item.source_range = TimeRange(item.source_range.start_time, length)
            if isinstance(item, otio.schema.Clip):
                item.metadata["number"] = number  # or else the adapter would write two alike clips as one
                _describe_for_xml(item, cut, channels(cut), is_sound=track.kind == otio.schema.TrackKind.Audio)
    return str(otio.adapters.write_to_string(timeline, "fcp_xml"))


def _describe_for_xml(clip: Any, cut: Cut, channels: int, is_sound: bool) -> None:
    media: dict[str, Any] = {
        "video": {"samplecharacteristics": {"width": cut.source.width, "height": cut.source.height}}
    }
    if channels:
        media["audio"] = {"channelcount": channels}
    timecode = {"displayformat": "DF" if _drops_frames(cut) else "NDF"}
    clip.media_reference.metadata["fcp_xml"] = {"media": media, "timecode": timecode}
    if is_sound:
        clip.metadata["fcp_xml"] = {"sourcetrack": {"mediatype": "audio", "trackindex": 1}}


def _timeline(cuts: Sequence[Cut], channels: Channels) -> Any:
    """At the highest of the clips' rates, with a track of sound if any of them has some."""
    pictures = [_clip(cut, cut.rate, {}) for cut in cuts]
    tracks = [otio.schema.Track("V1", pictures)]
    if any(map(channels, cuts)):
        sounds = [
            _clip(cut, cut.rate, {}) if channels(cut) else otio.schema.Gap(duration=picture.duration())
            for cut, picture in zip(cuts, pictures, strict=True)
        ]
        tracks.append(otio.schema.Track("A1", sounds, kind=otio.schema.TrackKind.Audio))
    return otio.schema.Timeline(TITLE, tracks, global_start_time=RationalTime(0, max(cut.rate for cut in cuts)))


def _clip(cut: Cut, rate: float, metadata: dict[str, Any]) -> Any:
    """Its frames are counted from midnight by its source's time code, at this `rate`."""
    origin = frames_since_midnight(cut.source.timecode or NO_TIMECODE, cut.rate)

    def frames(first: int, stop: int) -> Any:
        return TimeRange(RationalTime(origin + first, rate), RationalTime(stop - first, rate))

    whole = frames(0, round(cut.source.duration * cut.rate))
    media = otio.schema.ExternalReference(cut.path.as_uri(), whole)
    # A line break in a name would start a new statement in an EDL, and XML cannot hold control characters.
    name = "".join(character if character.isprintable() else "_" for character in cut.path.name)
    return otio.schema.Clip(name, media, frames(cut.first, cut.stop), metadata | {"shotseek": {"shot": cut.shot}})


def _drops_frames(cut: Cut) -> bool:
    return is_drop_frame(cut.source.timecode or NO_TIMECODE, cut.rate) and cut.rate != round(cut.rate)


def _check_timecodes(cuts: Sequence[Cut], form: str) -> None:
    for cut in cuts:
        if not any(cut.rate in (whole, whole * 1000 / 1001) for whole in TIMECODE_RATES):
            raise ShotseekError(
                f"{form} has no time code for the {cut.rate:.5g} frames a second of {cut.path}: export .otio"
            )


FORMATS = {".otio": _as_otio, ".edl": _as_edl, ".xml": _as_xml}
