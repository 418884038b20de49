"""What it costs to give an index its face models afterwards, against indexing with them from the start."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.judged import Collection, measured, print_table
from shotseek.indexer.storage.manifest_file import read_manifest


def files_of_others(index: Path) -> dict[Path, int]:
    """When each part and derived file was written, except for those of faces."""
    of_faces = {part for source in read_manifest(index).sources for part in source.evidence["faces"]}
    parts = [path for path in index.glob("parts/*") if path.stem not in of_faces]
    derived = [path for path in index.glob("derived/*/*") if "face" not in path.parent.name]
    return {path: path.stat().st_mtime_ns for path in parts + derived}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collection", type=Path)
    collection = Collection(parser.parse_args().collection)
    with tempfile.TemporaryDirectory() as scratch:
        full = measured(collection.index_command(Path(scratch, "full"))).seconds
        index = Path(scratch, "later")
        measured(collection.index_command(index, "--profile", "no-face-model"))
        before = files_of_others(index)
        later = measured(collection.index_command(index, "--profile", "default")).seconds
        rewritten = len(before.items() - files_of_others(index).items())
    header = ["full run, s", "face models afterwards, s", "share", "other files", "of those, rewritten"]
    print_table(header, [[full, later, later / full, len(before), rewritten]])


if __name__ == "__main__":
    main()
