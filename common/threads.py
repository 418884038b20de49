"""Keeping the libraries' thread pools out of each other's way."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


def single_threaded_blas() -> AbstractContextManager[object]:
    """NumPy's idle BLAS threads spin, and take the cores from FAISS and ONNX Runtime: a query takes twice as long."""
    limit: AbstractContextManager[object] = _own_threaded_blas().limit(limits=1)
    return limit


@cache
def _own_threaded_blas() -> ThreadpoolController:
    """FAISS's own BLAS runs on OpenMP, so a limit on it would hold all of FAISS to one thread."""
    return ThreadpoolController().select(threading_layer="pthreads")
