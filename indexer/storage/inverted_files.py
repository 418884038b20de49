"""FAISS binary inverted files, searched straight from the mapped file."""

from pathlib import Path

import faiss
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shotseek.common.arrays import Array
from shotseek.common.errors import ShotseekError
from shotseek.indexer.storage.folders import files_in, is_sound, save_table
from shotseek.indexer.storage.mapping import map_file

ID_BYTES = 8


class InvertedFile:
    def __init__(self, path: Path) -> None:
        self._content = map_file(path)
        self._index = faiss.read_index_binary(faiss.ZeroCopyIOReader(faiss.swig_ptr(self._content), self._content.size))
        self._sizes = np.load(path.with_suffix(".size.npy")).astype(np.int64)
        self._width = int(self._index.code_size)
        # The file ends with the lists, each as its codes and then its ids.
        self._starts = self._content.size - np.cumsum(self._sizes[::-1])[::-1] * (self._width + ID_BYTES)
        if not self._reads_as_faiss_does():
            if not is_sound(path.parent):
                raise ValueError(f"{path} is damaged")
            raise ShotseekError(
                f"FAISS {faiss.__version__} lays out {path} in a way that Shotseek does not know: "
                "install faiss-cpu 1.16, delete the index's `derived` folder, and run `shotseek check`"
            )

    def _reads_as_faiss_does(self) -> bool:
        """FAISS does not promise its layout, so one entry is read both ways.

        It is the last of the first list, whose place depends on the size of every list and of every entry.
        """
        filled = np.flatnonzero(self._sizes)
        if not len(filled):
            return len(self) == 0
        number = int(filled[0])
        place = int(self._sizes[number]) - 1
        lists = self._index.invlists
        if self._starts[0] < 0 or number >= lists.nlist or lists.list_size(number) != place + 1:
            return False
        codes, ids = self.entries(np.array([number << 32 | place]))
        their_code = faiss.rev_swig_ptr(lists.get_single_code(number, place), self._width)
        return bool(ids[0] == lists.get_single_id(number, place) and (codes[0] == their_code).all())

    def __len__(self) -> int:
        return int(self._index.ntotal)

    def search(self, codes: Array, lists: Array, count: int) -> tuple[Array, Array]:
        """The Hamming distances and addresses of the nearest entries in each code's lists. -1 is no entry."""
        distances = np.empty((len(codes), count), np.int32)
        addresses = np.empty((len(codes), count), np.int64)
        list_distances = np.zeros(lists.shape, np.int32)  # which FAISS asks for, and a binary search does not use
        self._index.search_preassigned_c(
            len(codes),
            faiss.swig_ptr(codes),
            count,
            faiss.swig_ptr(lists),
            faiss.swig_ptr(list_distances),
            faiss.swig_ptr(distances),
            faiss.swig_ptr(addresses),
            True,  # give each entry's list and place in it, and not its id
            faiss.SearchParametersIVF(nprobe=lists.shape[1]),
        )
        return distances, addresses

    def entries(self, addresses: Array) -> tuple[Array, Array]:
        """The codes and ids at these addresses. FAISS would hand them out only one at a time."""
        lists = addresses >> 32
        places = addresses & 0xFFFFFFFF
        codes = self._starts[lists] + places * self._width
        ids = self._starts[lists] + self._sizes[lists] * self._width + places * ID_BYTES
        return self._runs(codes, self._width), self._runs(ids, ID_BYTES).view(np.int64)[:, 0]

    def _runs(self, starts: Array, length: int) -> Array:
        """(n, length) bytes. Taken as one value each, they are copied several times as fast."""
        runs: Array = sliding_window_view(self._content, length).view(f"V{length}")[:, 0][starts]
        return runs.view(np.uint8).reshape(-1, length)


def save_inverted_file(folder: Path, name: str, index: faiss.IndexBinaryIVF) -> None:
    save_table(folder, name, {"size": np.array([index.get_list_size(each) for each in range(index.nlist)], np.uint32)})
    # Written by Python, which takes any path and reports a full disk, where FAISS does neither.
    with (folder / f"{name}.faiss").open("wb") as file:
        failures: list[OSError] = []

        def write(block: bytes) -> int:
            try:
                file.write(block)
            except OSError as error:
                failures.append(error)
            return len(block)

        faiss.write_index_binary(index, faiss.PyCallbackIOWriter(write))
        if failures:
            raise failures[0]


def map_inverted_files(folder: Path) -> dict[str, InvertedFile]:
    return {path.stem: InvertedFile(path) for path in files_in(folder, ".faiss")}
