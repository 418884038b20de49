"""Indexes of any size, made of copies of a real index's parts. Each copy has new ids and perturbed descriptors.

So the footage recurs, as sets and cast do in a soap opera, but never exactly.
"""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from itertools import count, repeat
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from shotseek.common.arrays import unit
from shotseek.indexer.storage.manifest import Derived, Manifest, Source
from shotseek.indexer.storage.manifest_file import read_manifest, write_manifest
from shotseek.indexer.storage.names import digest
from shotseek.indexer.storage.parts import Part, read_parents, read_tables
from shotseek.indexer.storage.store import Store
from shotseek.indexer.storage.tables import Table

MARK = "~"  # between an id and the number of its copy
NOISE = 0.4  # of a vector's length
LOW_BITS = 0b01010101  # of the four values in a byte of patches


def write_parts(real: Path, hours: float, out: Path) -> None:
    """Write the parts and a manifest without derived files."""
    manifest = read_manifest(real)
    _media(out).mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        sources = list(pool.map(_copied, _copies(manifest, hours), repeat(real), repeat(out)))
    write_manifest(out, replace(manifest, sources=sources, derived=Derived()))


def original(shot: str) -> str:
    return shot.partition(MARK)[0]


def _media(out: Path) -> Path:
    """The folder of links, one for each copy, to the real files."""
    return out.with_name(f"{out.name}-media")


def _copies(manifest: Manifest, hours: float) -> Iterator[tuple[Source, int]]:
    left = hours * 3600
    for copy in count():
        for source in manifest.sources:
            if (left := left - source.duration) < -source.duration / 2:
                return
            yield source, copy


def _copied(wanted: tuple[Source, int], real: Path, out: Path) -> Source:
    source, copy = wanted
    suffix = f"{MARK}{copy}"
    mark = digest(source.stem, copy)
    random = np.random.default_rng(int(mark, 16))

    def copy_of(name: str) -> str:
        _copy_part(Store(real).part(name), Store(out).part(digest(name, copy)), suffix, random)
        return digest(name, copy)

    link = _media(out) / f"{source.stem}{suffix}{source.file.suffix}"
    link.symlink_to(source.path)
    return replace(
        source,
        stem=link.stem,
        path=str(link),
        fingerprint=mark,
        checksum=mark,
        lineage=mark,
        parts=[copy_of(name) for name in source.parts],
        evidence={extractor: [copy_of(name) for name in names] for extractor, names in source.evidence.items()},
        readings={extractor: replace(reading, part=None) for extractor, reading in source.readings.items()},
    )


def _copy_part(old: Path, new: Path, suffix: str, random: np.random.Generator) -> None:
    parents = read_parents(old)
    tables = dict(zip(parents, read_tables(old, *parents), strict=True))
    for name, column in (("sources", "source"), ("takes", "source"), ("takes", "listed")):
        tables[name][column] = np.array([each and each + suffix.encode() for each in tables[name][column].tolist()])
    _perturb(tables, random)
    part = Part()
    for name, table in tables.items():
        part.add(name, table, parents[name])
    part.write(new)


def _perturb(tables: dict[str, Table], random: np.random.Generator) -> None:
    def one_bit_in_eight(codes: np.ndarray) -> np.ndarray:
        return np.bitwise_and.reduce(np.frombuffer(random.bytes(3 * codes.size), np.uint8).reshape(3, *codes.shape))

    if "sift" in tables:
        tables["sift"]["code"] ^= one_bit_in_eight(tables["sift"]["code"])
    for patches in tables.get("appearance", {}).get("patches", ()):
        patches ^= one_bit_in_eight(patches) & LOW_BITS
    if "description" in tables:
        codes = tables["description"]["vector"]
        codes[:] = (codes + random.integers(-2, 3, codes.shape)).clip(-127, 127)
    for name, column in (("appearance", "whole"), ("embedding", "vector")):
        if (vectors := tables.get(name, {}).get(column)) is not None:
            lengths = np.linalg.norm(vectors.astype(np.float32), axis=1, keepdims=True)
            vectors[:] = lengths * unit(unit(vectors) + NOISE * unit(random.normal(size=vectors.shape)))
