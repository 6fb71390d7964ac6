"""Keep FAISS and BLAS on the calling thread: callers spread work by forking."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_thread() -> AbstractContextManager[Any]:
    limit: AbstractContextManager[Any] = thread_pools().limit(limits=1)
    return limit


@cache
def thread_pools() -> Any:
    return ThreadpoolController()  # looking for the libraries takes longer than a match
