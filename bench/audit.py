#!/usr/bin/env python3
"""Recomputes each record of an unsorted --variant-calling SAM from the reference, with its mate
fields and SA tag. It shares no code with the aligner. Exits 1 on any fault.

    audit.py REF.fa OUT.sam [R1.fq [R2.fq]]
"""

import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).parent / "yardstick"))
import judge
from judge import FIRST, MATE_REVERSE, MATE_UNMAPPED, PAIRED, PROPER, REVERSE, SECOND, Record

SUPPLEMENTARY = 2048
MATCH, UNKNOWN, GAP_OPEN, CLIP, MIN_SCORE = 4, 2, 28, 24, 96


def cigar_text(r: Record) -> str:
    return "".join(f"{n}{op}" for n, op in r.cigar)


def recomputed_tags(r: Record, contig: str) -> dict[str, str]:
    row, at, score, edits, md, run = 0, r.pos - 1, 0, 0, "", 0
    for n, op in r.cigar:
        if op == "M":
            for i in range(n):
                base, other = r.seq[row + i], contig[at + i]
                if base == other != "N":
                    score, run = score + MATCH, run + 1
                    continue
                quality = min(ord(r.qual[row + i]) - 33, 40)
                score -= UNKNOWN if "N" in (base, other) else 4 + 14 * quality // 40
                edits, md, run = edits + 1, f"{md}{run}{other}", 0
        elif op == "S":
            score -= CLIP
        else:
            score, edits = score - GAP_OPEN - n, edits + n
            if op == "D":
                md, run = f"{md}{run}^{contig[at : at + n]}", 0
        row, at = row + n * (op != "D"), at + n * (op in "MD")
    return {"AS": str(score), "NM": str(edits), "MD": f"{md}{run}"}


def bases_taken(r: Record) -> range:
    """Counted from the read's 5' end."""
    left, right = (r.pos - r.start, r.end - r.past)[:: -1 if r.flag & REVERSE else 1]
    return range(left, len(r.seq) - right)


def as_sequenced(r: Record) -> tuple[str, str]:
    if r.flag & REVERSE:
        return r.seq.translate(judge.COMPLEMENT)[::-1], r.qual[::-1]
    return r.seq, r.qual


def own_faults(r: Record, parts: list[Record], genome: dict[str, str]) -> Iterator[str]:
    if bool(r.flag & SUPPLEMENTARY) == (r is parts[0]) or r.flag & judge.SECONDARY:
        yield "only the first part must be primary, and the rest supplementary"
    if not r.mapped:
        if len(parts) > 1 or r.mapq or r.cigar:
            yield "an unaligned read has parts, a MAPQ or a CIGAR"
        return
    if sum(n for n, op in r.cigar if op != "D") != len(r.seq) or r.past > len(genome[r.contig]) + 1:
        yield "the CIGAR does not fit"
        return
    others = [part for part in parts if part is not r]
    wanted = recomputed_tags(r, genome[r.contig])
    wanted["SA"] = "".join(
        f"{o.contig},{o.pos},{'-' if o.flag & REVERSE else '+'},{cigar_text(o)},{o.mapq},"
        f"{o.tags['NM']};"
        for o in others
    )
    yield from (f"{tag} is not {v}" for tag, v in wanted.items() if r.tags.get(tag, "") != v)
    if int(wanted["AS"]) < MIN_SCORE or not r.mapq <= parts[0].mapq <= 60:
        yield "the score or the MAPQ is out of range"
    if as_sequenced(r) != as_sequenced(parts[0]):
        yield "the parts' bases differ"
    for a, b in ((bases_taken(r), bases_taken(other)) for other in others):
        if 2 * (min(a.stop, b.stop) - max(a.start, b.start)) >= min(len(a), len(b)):
            yield "two parts share half their bases"


def mate_faults(r: Record, mate: Record, primary: Record) -> Iterator[str]:
    locus = mate if mate.mapped else r
    contig = "=" if locus.contig == r.contig != "*" else locus.contig
    if (r.mate_contig, r.mate_pos) != (contig, locus.pos):
        yield "RNEXT or PNEXT is not the mate's"
    flags = bool(r.flag & MATE_UNMAPPED), bool(r.flag & MATE_REVERSE), r.flag & PROPER
    if flags != (not mate.mapped, bool(mate.flag & REVERSE), mate.flag & PROPER):
        yield "the flags do not describe the mate"
    tags = (cigar_text(mate), str(mate.mapq)) if mate.mapped else (None, None)
    if (r.tags.get("MC"), r.tags.get("MQ")) != tags:
        yield "MC or MQ is not the mate's"
    together = r.mapped and mate.mapped and r.contig == mate.contig
    span = max(r.past, mate.past) - min(r.pos, mate.pos) if together else 0
    if abs(r.tlen) != span or r.tlen * (mate.pos - r.pos) < 0:
        yield "TLEN is not the outer span"
    if r is primary and (r.tlen != -mate.tlen or (r.flag & PROPER and not together)):
        yield "the mates disagree"


def faults(reference: str, sam: str, files: list[str]) -> Iterator[str]:
    genome, inputs = judge.read_fasta(reference), [judge.read_fastq(file) for file in files]
    records = splits = 0
    for name, group in itertools.groupby(judge.parse(sam), lambda r: r.name):
        by_flag = itertools.groupby(group, lambda r: r.flag & (FIRST | SECOND))
        reads = [parts for _, parts in sorted((flag, list(parts)) for flag, parts in by_flag)]
        if len(reads) != 1 + (reads[0][0].flag & PAIRED):
            yield f"{name}: a mate is missing"
            continue
        for mate, parts in enumerate(reads):
            records, splits = records + len(parts), splits + (len(parts) > 1)
            if inputs and next(inputs[mate], None) != (name, *as_sequenced(parts[0])):
                yield f"{name}: it is not the input's next read"
            for r in parts:
                found = list(own_faults(r, parts, genome))
                found += mate_faults(r, reads[1 - mate][0], parts[0]) if len(reads) == 2 else ()
                yield from (f"{name} {r.flag}: {fault}" for fault in found)
    if not records or any(next(reads_left, None) for reads_left in inputs):
        yield "reads are missing"
    print(f"{records} records, {splits} split reads")


if __name__ == "__main__":
    first = list(itertools.islice(faults(sys.argv[1], sys.argv[2], sys.argv[3:]), 20))
    sys.exit("\n".join(first) or None)
