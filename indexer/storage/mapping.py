"""Mapping files into memory without keeping them open.

Python's `mmap` holds a descriptor for as long as each map lives. A shard has some 36 files, and macOS allows a process
256 descriptors, so on Unix the C library is asked directly. Windows has no such limit.
"""

import ctypes
import mmap
import os
import sys
import weakref
from pathlib import Path

import numpy as np

from shotseek.common.arrays import Array

if sys.platform == "win32":

    def map_file(path: Path) -> Array:
        """The file's bytes, as a read-only uint8 array."""
        return np.asarray(np.memmap(path, mode="r"))

else:
    _libc = ctypes.CDLL(None, use_errno=True)
    _libc.mmap.restype = ctypes.c_void_p
    _libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_long]
    _libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
    _MAP_FAILED = ctypes.c_void_p(-1).value

    class _Mapping:
        """Arrays that are made of it keep it alive, and the memory is unmapped when the last of them goes."""

        def __init__(self, address: int, size: int) -> None:
            self.__array_interface__ = {"version": 3, "typestr": "|u1", "shape": (size,), "data": (address, True)}
            unmap = weakref.finalize(self, _libc.munmap, address, size)
            unmap.atexit = False  # another thread may still be reading

    def map_file(path: Path) -> Array:
        """The file's bytes, as a read-only uint8 array that outlives the file's removal."""
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            address = _libc.mmap(None, size, mmap.PROT_READ, mmap.MAP_SHARED, file.fileno(), 0)
        if address == _MAP_FAILED:
            number = ctypes.get_errno()
            raise OSError(number, os.strerror(number), str(path))
        return np.asarray(_Mapping(address, size))


def map_array(path: Path) -> Array:
    """The array in a .npy file, read-only."""
    with path.open("rb") as file:
        np.lib.format.read_magic(file)
        shape, by_columns, dtype = np.lib.format.read_array_header_1_0(file)
        start = file.tell()
    return map_file(path)[start:].view(dtype).reshape(shape, order="F" if by_columns else "C")


def save_array(path: Path, values: Array) -> None:
    """Write a .npy file. `np.save` would report a full disk as a count of bytes, and not as what it is."""
    values = np.asarray(values, order="C")
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(values))
        file.write(values.reshape(-1).view(np.uint8).data)
