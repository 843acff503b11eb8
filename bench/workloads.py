"""What the benchmarks share: their genomes and reads, and a timed run."""

import argparse
import gzip
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

HERE = Path(__file__).resolve().parent
CHRX = Path("/usr/share/doc/smalt/test/data/hs37chrXtrunc.fa.gz")  # Debian: smalt-examples
BIG_BASES = "3.1e9"

Word = str | Path


def run(*command: Word, out: BinaryIO | None = None) -> None:
    subprocess.run(command, stdout=out, check=True)


@dataclass
class Timing:
    seconds: float
    peak_gb: float  # Resident host memory.
    messages: str
    cpu_seconds: float


def timed(*command: Word) -> Timing:
    """Runs a whole process, and stops the benchmark if it fails."""
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        log.seek(0)
        messages = log.read()
    if status:
        sys.exit(f"{shlex.join(map(str, command))}\n{messages}")
    return Timing(seconds, usage.ru_maxrss * 1024 / 1e9, messages, usage.ru_utime + usage.ru_stime)


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--bin", type=Path, default=HERE.parent / "build/bin", help="our programs")
    parser.add_argument("--bowtie2", type=Path, metavar="DIR", help="Bowtie 2 2.5.4's programs")
    parser.add_argument("--chrx", type=Path, default=CHRX, help="hs37chrXtrunc.fa.gz")
    parser.add_argument("--device", default="auto")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path("/dev/shm/nvbio-bench"),
        help="keeps genomes and indexes between runs",
    )


@dataclass
class Workloads:
    """Makes each reference once, and keeps it in the work folder."""

    work: Path
    source: Path

    def __post_init__(self) -> None:
        self.work.mkdir(parents=True, exist_ok=True)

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

    @contextmanager
    def reads(
        self, fasta: Path, profile: str, fragments: int, seed: int = 1
    ) -> Iterator[list[Path]]:
        """One file for each mate. They can be tens of gigabytes, so they do not stay."""
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            run(
                self.simulate(),
                "reads",
                fasta,
                profile,
                str(fragments),
                str(seed),
                f"{folder}/reads",
            )
            yield sorted(Path(folder).iterdir())

    def zipped_reads(self, fasta: Path, profile: str, pairs: int) -> list[Path]:
        """One `pigz -1` stream for each mate. The text is never stored."""
        files = [self.work / f"{fasta.stem}-{profile}-{pairs}_{mate}.fq.gz" for mate in (1, 2)]
        if all(file.exists() for file in files):
            return files
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            pipes = [f"{folder}/reads_{mate}.fq" for mate in (1, 2)]
            for pipe in pipes:
                os.mkfifo(pipe)
            zipping = ("sh", "-c", 'pigz -1 <"$0" >"$0.gz"')
            zippers = [subprocess.Popen((*zipping, pipe)) for pipe in pipes]
            run(self.simulate(), "reads", fasta, profile, str(pairs), "1", f"{folder}/reads")
            for zipper, pipe, file in zip(zippers, pipes, files, strict=True):
                if zipper.wait():
                    sys.exit("pigz failed")
                Path(f"{pipe}.gz").rename(file)
        return files


def first_reads(files: list[Path], fragments: int) -> list[Path]:
    """A copy of the start of each file, beside it."""
    samples = [file.with_name(f"first-{fragments}-{file.name}") for file in files]
    for file, sample in zip(files, samples, strict=True):
        if not sample.exists():
            with sample.open("wb") as out:
                run("head", "-n", str(4 * fragments), file, out=out)
    return samples


def read_options(files: list[Path], times: int = 1) -> list[str]:
    """Bowtie 2's options for these files, each listed `times` over."""
    flags = ("-1", "-2") if len(files) == 2 else ("-U",)
    pairs = zip(flags, files, strict=True)
    return [word for flag, file in pairs for word in (flag, ",".join([str(file)] * times))]
