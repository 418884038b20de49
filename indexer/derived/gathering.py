"""Reading parts as one: their catalogue tables and descriptors, with rows numbered across them."""

from collections.abc import Iterator, Sequence

import numpy as np

from shotseek.common.arrays import Array, ordinals
from shotseek.indexer.channels.channel import Descriptor, Unit
from shotseek.indexer.derived.catalogue import EMPTY
from shotseek.indexer.shots.tables import ListedShot
from shotseek.indexer.storage.manifest import Source
from shotseek.indexer.storage.parts import Table, length, read_tables, stack
from shotseek.indexer.storage.store import Store


def catalogue_of(store: Store, parts: Sequence[str], sources: dict[str, Source]) -> dict[str, Table]:
    """The catalogue tables of some parts. A video's parts must all be there, in order."""
    pieces: dict[str, list[Table]] = {name: [empty] for name, empty in EMPTY.items()}
    takes: list[Table] = []
    for number, part in enumerate(parts):
        before = {"shot": sum(map(length, takes)), "track": sum(map(length, pieces["tracks"]))}
        part_takes, *tables = read_tables(store.part(part), "takes", *list(EMPTY)[1:])
        takes += [part_takes] if part_takes else []
        for name, table in zip(list(EMPTY)[1:], tables, strict=True):
            if table:
                parent = next(iter(EMPTY[name]))  # until the shots are known, "shot" holds the take
                rows = np.arange(length(table))
                table |= {parent: table["owner"] + before[parent], "part": np.full_like(rows, number), "row": rows}
                pieces[name].append({column: table[column].astype(like.dtype) for column, like in EMPTY[name].items()})
    catalogue = {name: stack(tables) for name, tables in pieces.items()}
    if takes:
        catalogue["shots"], shot_of_take = _shots(stack(takes), sources)
        for name in ("keyframes", "tracks"):
            catalogue[name]["shot"] = shot_of_take[catalogue[name]["shot"]]
    return catalogue


def _shots(takes: Table, sources: dict[str, Source]) -> tuple[Table, Array]:
    """The shots that these takes make, and each take's shot."""
    stems, listed = takes["source"], takes["listed"]
    opens = takes["after_cut"] & (listed == b"")
    opens |= np.append(True, (stems[1:] != stems[:-1]) | (listed[1:] != listed[:-1]))
    firsts = np.flatnonzero(opens)
    ids = [
        given or (stem if sources[stem.decode()].still else b"%s_%d" % (stem, number))
        for stem, given, number in zip(stems[firsts], listed[firsts], ordinals(stems[firsts]), strict=True)
    ]
    ends = np.maximum.reduceat(takes["end"], firsts)
    shots = {
        "id": np.array(ids),
        "stem": np.array(stems[firsts].tolist()),
        "start": takes["start"][firsts],
        "end": ends,
    }
    return shots, (np.cumsum(opens) - 1).astype(np.int32)


def listed_shots(store: Store, source: Source) -> list[ListedShot]:
    shots = catalogue_of(store, source.parts, {source.stem: source})["shots"]
    rows = zip(shots["id"].tolist(), shots["start"].tolist(), shots["end"].tolist(), strict=True)
    return [ListedShot(shot.decode(), start, end) for shot, start, end in rows]


def descriptor_rows(store: Store, parts: Sequence[str], descriptor: Descriptor) -> Iterator[Table]:
    """A descriptor's rows, a part at a time, with `owner` counted across the parts. Faces get their `track` too."""
    owners = tracks = 0
    for part in parts:
        parent = "faces" if descriptor.unit is Unit.FACE else "keyframes"
        rows, parents = read_tables(store.part(part), descriptor.table, parent)
        if length(rows):
            if descriptor.unit is Unit.FACE:
                rows["track"] = parents["owner"] + tracks
                tracks = rows["track"][-1] + 1
            yield rows | {"owner": rows["owner"] + owners}
        owners += length(parents)
