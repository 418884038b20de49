"""The share of a shot table's boundaries that the cut detector finds, and the number of shots that it makes.

usage: python -m benchmarks.cuts COLLECTION    (a folder with media/, shots.txt and collection.xml)
"""

import argparse
from pathlib import Path

import numpy as np

from shotseek.indexer.media.discovery import find_media
from shotseek.indexer.media.video import decode, probe
from shotseek.indexer.shots.cuts import find_cuts
from shotseek.indexer.shots.tables import read_shot_table

TOLERANCE = 2  # frames


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path)
    folder = parser.parse_args().collection
    table = read_shot_table(folder / "shots.txt", folder / "collection.xml")
    found = boundaries = shots = 0
    for path in find_media([folder / "media"], exclude=folder / "index").files:
        video = probe(path)
        cuts = np.array(find_cuts((frame.time, frame.glimpse) for frame in decode(video)))
        listing = table.of(path)
        listed = listing.timed(video.frame_times) if listing else []
        for shot in listed[1:]:
            found += bool((np.abs(cuts - shot.start) * video.frame_rate).round().min(initial=np.inf) <= TOLERANCE)
        boundaries += len(listed[1:])
        shots += len(cuts) + 1
    print(f"boundaries found within {TOLERANCE} frames: {found} of {boundaries} ({found / boundaries:.1%})")
    print(f"shots: {shots}")


if __name__ == "__main__":
    main()
