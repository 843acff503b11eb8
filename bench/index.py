#!/usr/bin/env python3
"""Times nvBWT from FASTA to six files, and checks what it writes. Standard library only.

  chrX     70 Mbp of human chrX; with --bowtie2, bowtie2-build too, on the same threads
  large    the same with --large-index
  big      a synthetic genome of 3.1 Gbp; on a GPU, again under --gpu-memory 7G
  repeats  100 Mbp each of big, one base, a tandem repeat, and two identical halves
  huge     a synthetic genome of 5 Gbp, with reads simulated from it and aligned
  contigs  5 million contigs cut from big, with reads simulated from them and aligned

Each line gives the wall time, the peak resident memory and a digest of the six files.
The work folder takes up to 25 GB.
"""

import argparse
import hashlib
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import BinaryIO

from workloads import (
    BIG_BASES,
    HERE,
    Word,
    Workloads,
    add_common_arguments,
    read_options,
    run,
    timed,
)

REPEAT_BASES = 100_000_000
CONTIGS, CONTIG_LINES = 5_000_000, 7
SIMULATED_PAIRS = 20_000


def md5_of(path: Path) -> str:
    digest = hashlib.md5()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def sequence_lines(fasta: Path) -> Iterator[bytes]:
    with fasta.open("rb") as file:
        yield from (line for line in file if not line.startswith(b">"))


class Inputs(Workloads):
    """Adds the references that strain a suffix sorter."""

    def tandem(self, unit: str) -> Path:
        line = (unit * (50 // len(unit)) + "\n").encode()
        lines = chain([b">tandem\n"], repeat(line, REPEAT_BASES // (len(line) - 1)))
        return self.made(f"tandem-{unit}.fa", lambda out: out.writelines(lines))

    def halves(self) -> Path:
        def write(out: BinaryIO) -> None:
            for header in (b">first\n", b">second\n"):
                out.write(header)
                out.writelines(sequence_lines(self.genome(str(REPEAT_BASES // 2))))

        return self.made("halves.fa", write)

    def contigs(self) -> Path:
        def write(out: BinaryIO) -> None:
            groups = zip(*[sequence_lines(self.genome(BIG_BASES))] * CONTIG_LINES, strict=False)
            for number, lines in zip(range(CONTIGS), groups, strict=False):
                out.write(b">contig%d\n%s" % (number, b"".join(lines)))

        return self.made("contigs.fa", write)


@dataclass
class Bench:
    inputs: Inputs
    programs: Path
    device: str
    bowtie2: Path | None

    @property
    def prefix(self) -> Path:
        return self.inputs.work / "index"

    def files(self) -> list[Path]:
        return sorted(self.inputs.work.glob("index.*.bt2*"))

    def measure(self, label: str, *command: Word) -> None:
        timing = timed(*command)
        print(f"{label:32} {timing.seconds:7.2f} s {timing.peak_gb:6.2f} GB", end="")

    def build(self, label: str, *command: Word) -> str:
        for path in self.files():
            path.unlink()
        self.measure(label, *command, "-q", self.prefix)
        with ThreadPoolExecutor() as pool:
            digest = hashlib.md5("".join(pool.map(md5_of, self.files())).encode()).hexdigest()
        print(f"  {digest}", flush=True)
        return digest

    def nvbwt(self, label: str, fasta: Path, *options: str) -> str:
        return self.build(label, self.programs / "nvBWT", "--device", self.device, *options, fasta)

    def verify(self) -> None:
        options = ("-q", "--verify", "--device", self.device)
        self.measure("  --verify", self.programs / "nvBWT", *options, self.prefix)
        print(flush=True)

    def align(self, fasta: Path, *aligner: Word) -> None:
        sam = self.inputs.work / "reads.sam"
        with self.inputs.reads(fasta, "wgs", SIMULATED_PAIRS) as files:
            options: list[Word] = ["-x", self.prefix, *read_options(files), "-S", sam]
            self.measure(f"  {Path(aligner[0]).name}", *aligner, *options)
        print(flush=True)
        run(sys.executable, HERE / "yardstick/judge.py", "accuracy", sam)

    def chrx(self, *options: str) -> None:
        fasta = self.inputs.chrx()
        ours = self.nvbwt(" ".join(["chrX", *options]), fasta, *options)
        if self.bowtie2:
            threads = str(len(os.sched_getaffinity(0)))
            oracle = [str(self.bowtie2 / "bowtie2-build"), "--threads", threads, *options]
            if self.build(f"  bowtie2-build, {threads} threads", *oracle, fasta) != ours:
                sys.exit("the files differ from bowtie2-build's")

    def large(self) -> None:
        self.chrx("--large-index")

    def big(self) -> None:
        fasta = self.inputs.genome(BIG_BASES)
        digest = self.nvbwt("big", fasta)
        tight = ("--gpu-memory", "7G")
        if self.device != "cpu" and self.nvbwt("big, 7G", fasta, *tight) != digest:
            sys.exit("the files depend on the memory")
        self.verify()
        if self.bowtie2:
            self.align(fasta, self.bowtie2 / "bowtie2")

    def repeats(self) -> None:
        self.nvbwt("100 Mbp of big", self.inputs.genome(str(REPEAT_BASES)))
        self.nvbwt("100 Mbp of one base", self.inputs.tandem("A"))
        self.nvbwt("100 Mbp of a tandem repeat", self.inputs.tandem("ATTCC"))
        self.nvbwt("100 Mbp in identical halves", self.inputs.halves())

    def build_and_align(self, label: str, fasta: Path) -> None:
        self.nvbwt(label, fasta)
        self.verify()
        self.align(fasta, self.programs / "nvBowtie", "--device", self.device)

    def huge(self) -> None:
        self.build_and_align("5 Gbp", self.inputs.genome("5e9"))

    def contigs(self) -> None:
        self.build_and_align("5 million contigs", self.inputs.contigs())


CASES: dict[str, Callable[[Bench], None]] = {
    "chrX": Bench.chrx,
    "large": Bench.large,
    "big": Bench.big,
    "repeats": Bench.repeats,
    "huge": Bench.huge,
    "contigs": Bench.contigs,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="+", choices=CASES)
    add_common_arguments(parser)
    args = parser.parse_args()
    bench = Bench(Inputs(args.work, args.chrx), args.bin, args.device, args.bowtie2)
    for case in args.cases:
        CASES[case](bench)


if __name__ == "__main__":
    main()
