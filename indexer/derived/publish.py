"""Bringing the derived files up to date with the parts, and then replacing the manifest in one step.

Each channel's files are made again only if what they are made from has changed, so one extractor's change leaves the
others' files as they are.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from shotseek.common.threads import single_threaded_blas
from shotseek.indexer.derived.shards import shards_for
from shotseek.indexer.derived.training import learned_in, up_to_date_training
from shotseek.indexer.evidence.channel import IndexedChannel, ShardContents
from shotseek.indexer.extractors.registry import BUILT_IN, blamed, channels_of, restored_extractors
from shotseek.indexer.reading.snapshot import Snapshot
from shotseek.indexer.storage import format_2
from shotseek.indexer.storage.batches import repack_batches
from shotseek.indexer.storage.folders import new_folder
from shotseek.indexer.storage.manifest import Built, Derived, Manifest, Shard, Source, Training, summary_inputs
from shotseek.indexer.storage.manifest_file import read_manifest, write_manifest
from shotseek.indexer.storage.store import Store


def publish(store: Store, live: Manifest, wanted: Manifest, *, final: bool = True) -> Manifest:
    """Make `wanted` the live manifest, reusing what was derived for `live`. More is to come, unless it is `final`."""
    sources, repackings = repack_batches(store, live.sources, wanted.sources)
    repacked = replace(wanted, sources=sources)
    # If the manifest is replaced, the superseded parts go. If it is not, the repacked ones do.
    superseded = (live.listed_parts | wanted.listed_parts) - repacked.listed_parts
    with store.discarding(superseded | {repacking.name for repacking in repackings}), _swept_on_failure(store):
        for repacking in repackings:
            repacking.write(store)
        published = replace(repacked, derived=_derived_for(store, live, repacked, final))
        write_manifest(store.folder, published)
    store.sweep_derived(published)
    return published


@contextmanager
def _swept_on_failure(store: Store) -> Iterator[None]:
    """The folders that were finished before a failure are of no use without the rest, and the disk may be full."""
    try:
        yield
    except BaseException:
        if store.exists:
            store.sweep_derived(read_manifest(store.folder))
        raise


def _derived_for(store: Store, live: Manifest, wanted: Manifest, final: bool) -> Derived:
    if not wanted.sources:
        return Derived()
    if wanted.purging and format_2.shares_folders(live.derived):
        live = replace(live, derived=Derived())  # the dropped extractor's files lie among the others'
    # A plug-in's new code may not understand the rows of its old one, which wait to be made again.
    extractors = [
        extractor
        for name, extractor in restored_extractors(wanted.extractors).items()
        if name in BUILT_IN or extractor.spec == wanted.extractors[name]
    ]
    every_channel = channels_of(extractors).values()
    channels = [channel for channel in every_channel if isinstance(channel, IndexedChannel)]
    with single_threaded_blas():
        training = {
            channel.name: up_to_date_training(store, channel, live, wanted, final=final)
            for channel in channels
            if channel.sample_size(1)
        }
        # When every channel has learned anew, no shard's files hold, and that is the time to make few of many.
        is_all_new = bool(training) and all(each != live.derived.training.get(name) for name, each in training.items())
        shards = shards_for(store, wanted.sources, [] if is_all_new else live.derived.shards)
        shards = [_with_channels(store, shard, wanted.sources, channels, training) for shard in shards]
    derived = Derived(training, shards)
    summaries = {
        channel.name: _summary(store, channel, live, replace(wanted, derived=derived))
        for channel in channels
        if channel.summarises
    }
    return replace(derived, summaries=summaries)


def _with_channels(
    store: Store,
    shard: Shard,
    sources: Sequence[Source],
    channels: Sequence[IndexedChannel[Any]],
    training: dict[str, Training],
) -> Shard:
    """The shard with the files of exactly these channels."""
    segments = set(shard.parts)
    own = sorted((source for source in sources if source.parts[0] in segments), key=lambda source: source.stem)
    contents = ShardContents(store, shard, {source.stem: source for source in own})
    files = {}
    for channel in channels:
        trained = training.get(channel.name)
        inputs = channel.inputs(contents, trained.folder if trained else "")
        built = shard.channels.get(channel.name)
        if built is None or built.inputs != inputs:
            with new_folder(store, f"channel-{channel.name}") as folder, blamed(channel.extractor):
                channel.build(contents, learned_in(store, trained, channel.name) if trained else None, folder)
            built = Built(folder.name, inputs)
        files[channel.name] = built
    return replace(shard, channels=files)


def _summary(store: Store, channel: IndexedChannel[Any], live: Manifest, wanted: Manifest) -> Built:
    inputs = summary_inputs(wanted.derived.shards, channel.name)
    old = live.derived.summaries.get(channel.name)
    if old is not None and old.inputs == inputs:
        return old
    # An earlier summary is a start only if the channel has not learned anew since.
    is_a_start = old is not None and live.derived.training.get(channel.name) == wanted.derived.training.get(
        channel.name
    )
    with new_folder(store, f"summary-{channel.name}") as folder:
        channel.summarise(Snapshot(store, wanted), Snapshot(store, live) if is_a_start else None, folder)
    return Built(folder.name, inputs)
