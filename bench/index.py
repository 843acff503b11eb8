#!/usr/bin/env python3
"""Times nvBWT from FASTA to six files, and checks what it writes. Standard library only.

  chrX     70 Mbp of human chrX; with --bowtie2, bowtie2-build too, on the same threads
  large    the same with --large-index
  big      a synthetic genome of 3.1 Gbp; on a GPU, again under --gpu-memory 7G
  repeats  100 Mbp each of big, one base, a tandem repeat, and two identical halves
  huge     a synthetic genome of 5 Gbp, with reads simulated from it and aligned
  contigs  5 million contigs cut from big, with reads simulated from them and aligned

Each line gives the wall time, the peak resident memory and a digest of the six files.
"""

import argparse
import gzip
import hashlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import BinaryIO

HERE = Path(__file__).resolve().parent
CHRX = Path("/usr/share/doc/smalt/test/data/hs37chrXtrunc.fa.gz")  # Debian: smalt-examples
REPEAT_BASES = 100_000_000
CONTIGS, CONTIG_LINES = 5_000_000, 7
SIMULATED_PAIRS = 20_000


def run(*command: str | Path, out: BinaryIO | None = None) -> None:
    subprocess.run(command, stdout=out, check=True)


def md5_of(path: Path) -> str:
    digest = hashlib.md5()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def sequence_lines(fasta: Path) -> Iterator[bytes]:
    with fasta.open("rb") as file:
        yield from (line for line in file if not line.startswith(b">"))


@dataclass
class Inputs:
    """Makes each reference once, and keeps it in the work folder."""

    work: Path
    source: Path

    def made(self, name: str, write: Callable[[BinaryIO], object]) -> Path:
        path, partial = self.work / name, self.work / f"{name}.partial"
        if not path.exists():
            with partial.open("wb") as out:
                write(out)
            partial.rename(path)
        return path

    def simulate(self) -> Path:
        program = self.work / "simulate"
        if not program.exists():
            run("cc", "-O2", "-fopenmp", HERE / "yardstick/simulate.c", "-o", program)
        return program

    def chrx(self) -> Path:
        return self.made("chrX.fa", lambda out: shutil.copyfileobj(gzip.open(self.source), out))

    def genome(self, bases: str) -> Path:
        command = (self.simulate(), "genome", self.chrx(), bases)
        return self.made(f"genome-{bases}.fa", lambda out: run(*command, out=out))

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
            groups = zip(*[sequence_lines(self.genome("3.1e9"))] * CONTIG_LINES, strict=False)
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

    def timed(self, label: str, *command: str | Path) -> None:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            sys.exit(f"{label}: failed")
        print(f"{label:32} {seconds:7.2f} s {usage.ru_maxrss * 1024 / 1e9:6.2f} GB", end="")

    def build(self, label: str, *command: str | Path) -> str:
        for path in self.files():
            path.unlink()
        self.timed(label, *command, "-q", self.prefix)
        with ThreadPoolExecutor() as pool:
            digest = hashlib.md5("".join(pool.map(md5_of, self.files())).encode()).hexdigest()
        print(f"  {digest}", flush=True)
        return digest

    def nvbwt(self, label: str, fasta: Path, *options: str) -> str:
        return self.build(label, self.programs / "nvBWT", "--device", self.device, *options, fasta)

    def verify(self) -> None:
        options = ("-q", "--verify", "--device", self.device)
        self.timed("  --verify", self.programs / "nvBWT", *options, self.prefix)
        print(flush=True)

    def align(self, fasta: Path, *aligner: str | Path) -> None:
        reads, sam = self.inputs.work / "reads", self.inputs.work / "reads.sam"
        run(self.inputs.simulate(), "reads", fasta, "wgs", str(SIMULATED_PAIRS), "1", reads)
        mates = ("-1", f"{reads}_1.fq", "-2", f"{reads}_2.fq")
        self.timed(f"  {Path(aligner[0]).name}", *aligner, "-x", self.prefix, *mates, "-S", sam)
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
        fasta = self.inputs.genome("3.1e9")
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
    parser.add_argument("work", type=Path, help="a folder for inputs and indexes: up to 25 GB")
    parser.add_argument("cases", nargs="+", choices=CASES)
    parser.add_argument("--device", default="0", help="cpu or a card's number (0)")
    parser.add_argument("--bin", type=Path, default=HERE.parent / "build/bin")
    parser.add_argument("--bowtie2", type=Path, help="the folder of Bowtie 2's programs")
    parser.add_argument("--chrx", type=Path, default=CHRX, help=f"({CHRX})")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(Inputs(args.work, args.chrx), args.bin, args.device, args.bowtie2)
    for case in args.cases:
        CASES[case](bench)


if __name__ == "__main__":
    main()
