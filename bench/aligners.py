"""nvBowtie and its peers behind one interface, and how each is measured."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).parent / "yardstick"))
import judge
from workloads import Timing, Word, first_reads, read_options, timed

THREADS = str(len(os.sched_getaffinity(0)))
NOWHERE = Path(os.devnull)
JUDGED_FRAGMENTS = 40_000
TIMED_SINGLE_READS = 500_000  # Bowtie 2 is through fewer too soon to tell from its start-up.


@dataclass
class Figures:
    aligner: str
    reads: int
    seconds: float
    peak_gb: float
    card_gb: float
    right: float  # Percentages of the reads that come from the reference.
    wrong_q10: float

    @property
    def rate(self) -> float:
        return self.reads / self.seconds


@contextmanager
def card_memory(wanted: bool) -> Iterator[list[float]]:
    """Afterwards the list holds the first GPU's memory in use, in GB, five times a second."""
    samples = [0.0]
    if not wanted:
        yield samples
        return
    query = ["nvidia-smi", "-i", "0", "--query-gpu=memory.used", "--format=csv,noheader,nounits"]
    with subprocess.Popen([*query, "-lms", "200"], stdout=subprocess.PIPE, text=True) as watcher:
        try:
            yield samples
        finally:
            watcher.terminate()
            samples += [int(mib) * 2**20 / 1e9 for mib in watcher.communicate()[0].split()]


@dataclass
class Aligners:
    args: argparse.Namespace
    fasta: Path

    def index(self) -> Path:
        prefix = self.fasta.with_suffix("")
        if not Path(f"{prefix}.rev.2.bt2").exists():
            timed(self.args.bin / "nvBWT", "--device", self.args.device, self.fasta, prefix)
        return prefix

    @contextmanager
    def server(self) -> Iterator[None]:
        command = (self.args.bin / "nvFM-server", "--device", self.args.device, self.index())
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                if not (server.stdout and server.stdout.readline()):
                    sys.exit("nvFM-server did not start")
                yield
            finally:
                server.terminate()

    def command(
        self, aligner: str, files: list[Path], out: Path, options: tuple[str, ...]
    ) -> list[Word]:
        if aligner == "SNAP":
            index = self.fasta.with_suffix(".snap")
            if not index.exists():
                timed(self.args.snap, "index", self.fasta, index, f"-t{THREADS}")
            mode = "paired" if len(files) == 2 else "single"
            return [self.args.snap, mode, index, *files, "-t", THREADS, "-o", "-sam", out]
        common: list[Word] = ["-p", THREADS, "-x", self.index(), *read_options(files), "-S", out]
        if aligner == "Bowtie 2":
            return [self.args.bowtie2 / "bowtie2", *common, *options]
        device = "cpu" if aligner == "nvBowtie, CPU" else self.args.device
        return [self.args.bin / "nvBowtie", "--device", device, *common, *options]

    def run(self, aligner: str, files: list[Path], out: Path = NOWHERE, *options: str) -> Timing:
        return timed(*self.command(aligner, files, out, options))

    def median_run(self, aligner: str, files: list[Path], out: Path, *options: str) -> Timing:
        runs = [self.run(aligner, files, out, *options) for _ in range(self.args.runs)]
        print("Seconds:", *(f"{run.seconds:.2f}" for run in runs), file=sys.stderr)
        return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]

    def measure(
        self,
        aligner: str,
        files: list[Path],
        fragments: int,
        options: tuple[str, ...] = (),
        out: Path = NOWHERE,
        judged: int = JUDGED_FRAGMENTS,
    ) -> Figures:
        """Times the whole of `files`, and judges their start. Bowtie 2 is timed on a start
        alone, less its start-up, which a full run would hide."""
        judged = min(fragments, judged)
        sample, sam = first_reads(files, judged), files[0].with_name("judged.sam")
        timing = self.run(aligner, sample, sam, *options)
        accuracy = judge.accuracy_of(str(sam))
        gpu = [0.0]
        if aligner == "Bowtie 2":
            if len(files) == 1:
                fragments = min(fragments, TIMED_SINGLE_READS)
                timing = self.run(aligner, first_reads(files, fragments), NOWHERE, *options)
            else:
                fragments = judged
            timing.seconds -= self.run(aligner, first_reads(files, 1), NOWHERE, *options).seconds
        else:
            with card_memory(aligner == "nvBowtie") as gpu:
                timing = self.median_run(aligner, files, out, *options)
        return Figures(
            aligner,
            fragments * len(files),
            timing.seconds,
            timing.peak_gb,
            max(gpu),
            accuracy["right%"],
            100 * accuracy["wrong_q10"] / accuracy["reads"],
        )
