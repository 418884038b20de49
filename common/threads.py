"""Keeping the libraries' thread pools out of each other's way."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController


def single_threaded_blas() -> AbstractContextManager[object]:
    """A context in which NumPy's BLAS uses one thread.

    Its idle threads spin and take the cores from FAISS and ONNX Runtime, which makes a query take twice as long.
    """
    limit: AbstractContextManager[object] = _pthreads_blas().limit(limits=1)
    return limit


@cache
def _pthreads_blas() -> ThreadpoolController:
    """The BLAS libraries with pools of their own. FAISS's runs on OpenMP, and limiting it would limit all of FAISS."""
    return ThreadpoolController().select(threading_layer="pthreads")
