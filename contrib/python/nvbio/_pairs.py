"""Alignment of pairs of strings."""

from typing import Literal

import numpy as np

from nvbio import _native
from nvbio._strings import Columns, Strings, pack

MODES = {"global": 0, "semi-global": 1, "local": 2}
ALPHABETS = {"dna": 2, "protein": 4, "text": 5}
DEVICES: dict[str | int, int] = {"auto": -2, "cpu": -1}
FIELDS = ("score", "pattern_begin", "pattern_end", "text_begin", "text_end")


def align_pairs(
    patterns: Strings,
    texts: Strings,
    *,
    mode: Literal["global", "semi-global", "local"] = "local",
    alphabet: Literal["dna", "protein", "text"] = "dna",
    match: int = 2,
    mismatch: int = 6,
    gap_open: int = 5,
    gap_extend: int = 3,
    band: int | None = None,
    cigars: bool = True,
    device: Literal["auto", "cpu"] | int = "auto",
) -> Columns:
    """Aligns each pattern to its text. Proteins are scored by BLOSUM62.

    A gap of n costs gap_open + n * gap_extend. The columns are "score", "pattern_end" and
    "text_end", and with `cigars` also "pattern_begin", "text_begin" and "cigar".
    """
    if mode not in MODES or alphabet not in ALPHABETS:
        raise ValueError(f"the modes are {list(MODES)}, and the alphabets {list(ALPHABETS)}")
    results, texts_of_cigars = _native.align_pairs(
        pack(patterns),
        pack(texts),
        *(DEVICES[device] if device in DEVICES else int(device), ALPHABETS[alphabet], MODES[mode]),
        *(match, mismatch, gap_open, gap_extend, 2**64 - 1 if band is None else band, bool(cigars)),
    )
    cells = np.frombuffer(results, np.int64).reshape(-1, len(FIELDS))
    table = {f: cells[:, i].copy() for i, f in enumerate(FIELDS) if cigars or "begin" not in f}
    return table | ({"cigar": np.array(texts_of_cigars, dtype=object)} if cigars else {})
