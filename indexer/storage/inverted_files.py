"""FAISS binary inverted files, searched straight from the mapped file."""

from pathlib import Path

import faiss
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shotseek.common.arrays import Array
from shotseek.indexer.storage.folders import files_in, save_table

ID_BYTES = 8


class InvertedFile:
    def __init__(self, path: Path) -> None:
        self._content = np.asarray(np.memmap(path, mode="r"))
        self._index = faiss.read_index_binary(faiss.ZeroCopyIOReader(faiss.swig_ptr(self._content), self._content.size))
        self._sizes, self._width = np.load(path.with_suffix(".size.npy")).astype(np.int64), int(self._index.code_size)
        # The file ends with the lists, each as its codes and then its ids.
        self._starts = self._content.size - np.cumsum(self._sizes[::-1])[::-1] * (self._width + ID_BYTES)

    def __len__(self) -> int:
        return int(self._index.ntotal)

    def search(self, codes: Array, lists: Array, count: int) -> tuple[Array, Array]:
        """The Hamming distances and addresses of the nearest entries in each code's lists. -1 is no entry."""
        distances, addresses = np.empty((len(codes), count), np.int32), np.empty((len(codes), count), np.int64)
        unused, pointer = np.zeros(lists.shape, np.int32), faiss.swig_ptr
        asked = len(codes), pointer(codes), count, pointer(lists), pointer(unused)
        options = faiss.SearchParametersIVF(nprobe=lists.shape[1])
        self._index.search_preassigned_c(*asked, pointer(distances), pointer(addresses), True, options)
        return distances, addresses

    def entries(self, addresses: Array) -> tuple[Array, Array]:
        """The codes and ids at these addresses. FAISS would hand them out only one at a time."""
        lists, places = addresses >> 32, addresses & 0xFFFFFFFF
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
