"""Batches of strings, as users give them and as the extension takes them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Strings = Iterable[str] | Iterable[bytes] | NDArray[Any]
Packed = tuple[str | bytes, ...] | NDArray[np.uint8]
Columns = dict[str, NDArray[Any]]


def pack(strings: Strings) -> Packed:
    """A private copy, which no other thread can change while the GIL is released."""
    if isinstance(strings, str | bytes):
        raise TypeError("expected a batch of strings; put a single one in a list")
    if not isinstance(strings, np.ndarray) or strings.dtype.kind not in "SU":
        return tuple(strings)
    if strings.ndim != 1:
        raise ValueError("an array of strings must have one dimension")
    width = strings.itemsize // (4 if strings.dtype.kind == "U" else 1) + 1  # With a zero byte.
    return np.array(strings, dtype=f"S{width}").view(np.uint8).reshape(-1, width)
