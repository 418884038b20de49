"""The table of channels. A new kind of evidence is a module beside this one, and a line here."""

from collections.abc import Collection
from functools import cache

from shotseek.indexer.channels.appearance import Patches, WholeView
from shotseek.indexer.channels.channel import Channel, Subject, Unit
from shotseek.indexer.channels.exhaustive import Exhaustive
from shotseek.indexer.channels.identity import ClassicalIdentity, Identity, LearnedIdentity
from shotseek.indexer.channels.local import LocalMatch, at_several_scales
from shotseek.indexer.channels.stored.faces import EMBEDDING, FACE_TEXTURE
from shotseek.indexer.channels.stored.frames import FRAME
from shotseek.indexer.channels.stored.points import HARRIS_HESSIAN, SIFT, SPARSE_SIFT
from shotseek.indexer.channels.stored.views import APPEARANCE
from shotseek.indexer.channels.words import Glocal, RegionalBag, at_stored_size
from shotseek.indexer.settings import Settings
from shotseek.indexer.storage.parts import Table
from shotseek.indexer.toolkit import Toolkit


@cache
def channels_of(settings: Settings) -> dict[str, Channel]:
    """The channels of an index with these settings, by name."""
    sift = SPARSE_SIFT if settings.classic else SIFT
    bagged = HARRIS_HESSIAN if settings.classic else sift
    rows: list[tuple[bool, Channel]] = [
        (bool(settings.face_model), LearnedIdentity("face", EMBEDDING, threshold=0.363, sure=0.48)),
        (not settings.face_model, ClassicalIdentity("classic-face", FACE_TEXTURE, threshold=0.5, sure=0.75)),
        (True, Exhaustive("facial-points", FACE_TEXTURE, "points")),
        (True, Exhaustive("face-lbp", FACE_TEXTURE, "lbp")),
        (True, LocalMatch("sift", at_several_scales(sift), sure=25)),
        (settings.dinov2, WholeView("whole", APPEARANCE, sure=0.6)),
        (settings.dinov2, Patches("patches", APPEARANCE)),
        (True, Exhaustive("colour", FRAME, "colour")),
        (True, Exhaustive("lbp", FRAME, "lbp")),
        (True, Exhaustive("rgb", FRAME, "rgb")),
        (True, RegionalBag("bow", at_stored_size(bagged), views_only=not settings.classic)),
        (True, Glocal("glocal", at_stored_size(sift))),
    ]
    return {channel.name: channel for present, channel in rows if present}


def identity_channel(settings: Settings) -> Identity:
    return next(channel for channel in channels_of(settings).values() if isinstance(channel, Identity))


def describe(subject: Subject, units: Collection[Unit], toolkit: Toolkit) -> dict[str, Table]:
    """All that the parts store for a keyframe or face, by table."""
    descriptors = {channel.descriptor.table: channel.descriptor for channel in channels_of(toolkit.settings).values()}
    return {table: each.describe(subject, toolkit) for table, each in descriptors.items() if each.unit in units}
