"""Sequence alignment on a GPU or the CPU, with the results of nvBowtie."""

from nvbio import _native
from nvbio._aligner import Aligner, Hit
from nvbio._errors import (
    ArgumentError,
    DeviceError,
    Error,
    FileError,
    FormatError,
    OutOfMemoryError,
)
from nvbio._jobs import build_index, run
from nvbio._pairs import align_pairs

__version__ = _native.version
__all__ = [
    "Aligner",
    "ArgumentError",
    "DeviceError",
    "Error",
    "FileError",
    "FormatError",
    "Hit",
    "OutOfMemoryError",
    "align_pairs",
    "build_index",
    "run",
]
