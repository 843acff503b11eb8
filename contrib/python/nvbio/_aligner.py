"""An index in memory, for mapping reads and seeking patterns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nvbio import _native
from nvbio._jobs import ALIGN, Path, make_job, watch
from nvbio._strings import Columns, Strings, pack

Text = str | bytes
ABSENT = np.iinfo(np.int64).min
PLACES = ("contig", "position", "mate_contig", "mate_position")
TAGS = ("AS", "XS", "YS", "NM")
OCCURRENCE = np.dtype([("position", np.int64), ("contig", np.uint32), ("mismatches", np.uint32)])


class Hit(NamedTuple):
    """One alignment of a read: a SAM record, with positions from 0."""

    mate: int
    flags: int
    contig: str
    position: int
    end: int
    mapq: int
    cigar: str
    score: int
    second_score: int | None
    edit_distance: int
    md: str
    fragment_length: int

    @property
    def is_reverse(self) -> bool:
        return bool(self.flags & 16)

    @property
    def is_primary(self) -> bool:
        return not self.flags & 0x900


class Aligner:
    """Loads an index's prefix, a FASTA file or an nvFM-server's index. Threads may share it.

    nvBowtie's options are keywords, with _ for -, except those that concern files. If few reads
    will come, `expected_reads` saves time and memory in loading. `contigs` maps names to lengths,
    in the index's order.
    """

    def __init__(
        self, index: Path, *, expected_reads: int = 0, threads: int | None = None, **options: object
    ) -> None:
        job = make_job(ALIGN, {"index": index, "threads": threads, **options})
        self._native = watch(job, lambda: _native.Aligner(job, expected_reads, threads or 0))
        self.device = self._native.device()
        self.contigs = dict(self._native.contigs())
        self._numbers = {name: number for number, name in enumerate(self.contigs)}

    def map(
        self,
        sequence: Text,
        mate: Text | None = None,
        *,
        name: Text | None = None,
        qualities: Text | None = None,
        mate_qualities: Text | None = None,
    ) -> list[Hit]:
        """The alignments of one read or pair. An unaligned read has none.

        Qualities are Phred+33, and 40 by default. The name picks among equally good alignments.
        """
        return self._native.map(Hit, name, sequence, qualities, mate, mate_qualities)

    def map_batch(
        self,
        sequences: Strings,
        mates: Strings | None = None,
        *,
        names: Strings | None = None,
        qualities: Strings | None = None,
        mate_qualities: Strings | None = None,
        with_text: bool = False,
    ) -> Columns:
        """A row for each SAM record, those of unaligned reads too.

        "read" is its place in `sequences`, and "contig" its place in `contigs`. Positions count
        from 0, and are -1 for nowhere. The tags AS, XS, YS and NM are masked where absent.
        `with_text` adds "cigar" and "MD".
        """
        given = [names, qualities] + ([] if mates is None else [mates, mate_qualities])
        packed = [None if part is None else pack(part) for part in given]
        packed.insert(1, pack(sequences))
        wanted = ("read", "flags", *PLACES, "mapq", "fragment_length", *TAGS)
        table = self._native.map_batch(tuple(packed), wanted, with_text)
        if mates is not None:
            table["read"] //= 2
        for column in PLACES:
            np.maximum(table[column], -1, out=table[column])
        for tag in TAGS:
            table[tag] = np.ma.MaskedArray(table[tag], table[tag] == ABSENT)
        for column in ("cigar", "MD") if with_text else ():
            table[column] = np.array(table[column], dtype=object)
        return table

    def fetch(self, contig: str, start: int = 0, end: int | None = None) -> str:
        """The reference's bases from `start` up to `end`, which must lie within the contig."""
        length = self.contigs[contig]
        end = length if end is None else end
        if not 0 <= start <= end <= length:
            raise ValueError(f"{start} to {end} is not within {contig}, which has {length} bases")
        return self._native.fetch(self._numbers[contig], start, end - start)

    def count(self, patterns: Strings, mismatches: int = 0) -> NDArray[np.int64]:
        """How often each pattern occurs on the forward strand, with up to 7 mismatches."""
        return np.frombuffer(self._native.count(pack(patterns), mismatches), np.int64).copy()

    def locate(self, patterns: Strings, mismatches: int = 0, limit: int = 1_000_000) -> Columns:
        """Those occurrences, as "pattern", "contig", "position" and "mismatches".

        A pattern with more than `limit` gets none.
        """
        offsets, items = self._native.locate(pack(patterns), mismatches, limit)
        bounds, found = np.frombuffer(offsets, np.int64), np.frombuffer(items, OCCURRENCE)
        counts = bounds[1:] - bounds[:-1]
        columns = {c: found[c].astype(np.int64) for c in ("contig", "position", "mismatches")}
        return {"pattern": np.repeat(np.arange(len(counts)), counts), **columns}
