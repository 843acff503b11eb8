#!/usr/bin/env python3
"""Times nvBowtie from gzipped reads to a sorted, indexed BAM. Standard library only.

It makes 10x: 100 M distinct wgs pairs from big, one `pigz -1` stream for each mate. That takes a
few minutes and 20 GB of the work folder, and stays there. The outputs need 17 GB more, and 30x
needs 50 GB in the folder of --output.

  cores     10x to the work folder, on all cores and on four
  small     the same under --gpu-memory 16G --memory 32G
  one-pass  10x with --sort alone, with --trim --mark-duplicates, and with filters and tracks too
  coverage  the same with --coverage as well, in bins and of each base
  unsorted  10x to BAM that is not sorted
  30x       10x listed three times, to the folder of --output
  pipes     20 M such pairs through two pipes, to /dev/null
  real      the reads of --real, repeated to 20 M pairs, to /dev/null on four cores
"""

import argparse
import gzip
import os
import re
import subprocess
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from aligners import NOWHERE, Aligners
from workloads import BIG_BASES, Word, Workloads, add_common_arguments, read_options, timed

COLUMNS = (
    "Workload",
    "Cores",
    "Reads",
    "Seconds",
    "M reads/s",
    "CPU seconds",
    "Host GB",
    "Output GB",
    "Temporary file GB",
)
JOBS = ("cores", "small", "one-pass", "coverage", "unsorted", "30x", "pipes", "real")
MARKED = ("--sort", "--trim", "--mark-duplicates")
FILTERED = (
    *(*MARKED, "--read-group", r"@RG\tID:1\tSM:a\tLB:a", "--min-mapq", "10", "--proper-pairs"),
    *("--exclude", "chr22", "--fragments", "{}/fragments.gz", "--tn5-shift"),
    *("--trim-metrics", "{}/fastp.json", "--duplicate-metrics", "{}/duplicates.txt"),
)
CORES = sorted(os.sched_getaffinity(0))


def show_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


@dataclass
class Jobs:
    args: argparse.Namespace
    workloads: Workloads

    def big(self) -> Path:
        return Aligners(self.args, self.workloads.genome(self.args.bases)).index()

    def pairs(self, fraction: float = 1) -> int:
        return int(100e6 * self.args.scale * fraction)

    def ten_x(self) -> list[Path]:
        fasta = self.workloads.genome(self.args.bases)
        return self.workloads.zipped_reads(fasta, "wgs", self.pairs())

    def measure(self, name: str, cores: list[int], out: Path, *options: Word) -> None:
        timing = timed(
            *("env", "NVBIO_LOG=debug", "taskset", "-c", ",".join(map(str, cores))),
            *(self.args.bin / "nvBowtie", "--device", self.args.device, "-S", out, *options),
        )
        reads = 2 * int(timing.messages.split(" reads;")[0].split()[-1])
        spilled = re.search(r"(\d+)K in the temporary file", timing.messages)
        show_row(
            name,
            len(cores),
            f"{reads:,}",
            f"{timing.seconds:.2f}",
            f"{reads / timing.seconds / 1e6:.3g}",
            f"{timing.cpu_seconds:.0f}",
            f"{timing.peak_gb:.1f}",
            f"{out.stat().st_size / 1e9:.2f}" if out != NOWHERE else "",
            f"{int(spilled[1]) * 1024 / 1e9:.3g}" if spilled else "",
        )

    def to_bam(self, name: str, cores: list[int], *options: str, times: int = 1) -> None:
        reads = ("-x", str(self.big()), *read_options(self.ten_x(), times))
        parent = self.args.output if times > 1 else self.args.work
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            filled = (option.format(folder) for option in options)
            self.measure(name, cores, Path(folder) / "out.bam", *reads, *filled)

    def job_cores(self) -> None:
        for cores in (CORES, CORES[:4]):
            self.to_bam("10x, gzip to sorted BAM", cores, "--sort")

    def job_small(self) -> None:
        options = ("--gpu-memory", "16G", "--memory", "32G")
        self.to_bam(f"The same with `{' '.join(options)}`", CORES, "--sort", *options)

    def job_one_pass(self) -> None:
        self.to_bam("10x with `--sort`", CORES, "--sort")
        self.to_bam("and `--trim --mark-duplicates`", CORES, *MARKED)
        self.to_bam("and a read group, filters, metrics and `--fragments`", CORES, *FILTERED)

    def job_coverage(self) -> None:
        options = (*FILTERED, "--coverage", "{}/out.bw")
        self.to_bam("and `--coverage` in bins of 50", CORES, *options, "--coverage-bin", "50")
        self.to_bam("or `--coverage` of each base", CORES, *options)

    def job_unsorted(self) -> None:
        self.to_bam("10x, gzip to unsorted BAM", CORES)

    def job_30x(self) -> None:
        self.to_bam("30x, gzip to sorted BAM on the disk", CORES, "--sort", times=3)

    def job_pipes(self) -> None:
        index = self.big()
        fasta = self.workloads.genome(self.args.bases)
        files = self.workloads.zipped_reads(fasta, "wgs", self.pairs(0.2))
        with tempfile.TemporaryDirectory(dir=self.args.work) as folder, ExitStack() as stack:
            pipes = [Path(folder) / file.name for file in files]
            for file, pipe in zip(files, pipes, strict=True):
                os.mkfifo(pipe)
                feeder = subprocess.Popen(("sh", "-c", 'exec cat "$0" >"$1"', file, pipe))
                stack.enter_context(feeder)
                stack.callback(feeder.kill)
            options = ("-x", str(index), *read_options(pipes))
            self.measure("gzip through two pipes, to `/dev/null`", CORES, NOWHERE, *options)

    def job_real(self) -> None:
        if not (real := self.args.real):
            return
        with tempfile.TemporaryDirectory(dir=self.args.work) as folder:
            index, files = Path(folder) / "index", [Path(folder) / f"r{n}.fq.gz" for n in (1, 2)]
            timed(self.args.bin / "nvBWT", "--device", "cpu", real / "ref.fa.gz", index)
            pairs = gzip.decompress((real / files[0].name).read_bytes()).count(b"\n") // 4
            for file in files:
                file.write_bytes((real / file.name).read_bytes() * (1 + self.pairs(0.2) // pairs))
            options = ("-x", str(index), *read_options(files))
            self.measure("Real reads, gzip to `/dev/null`", CORES[:4], NOWHERE, *options)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", metavar="JOB", default=JOBS)
    add_common_arguments(parser)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every number of reads")
    parser.add_argument("--bases", default=BIG_BASES, help="of the genome")
    parser.add_argument("--output", type=Path, help="a folder on a disk (the temporary one)")
    parser.add_argument("--real", type=Path, metavar="DIR", help="with ref.fa.gz and r[12].fq.gz")
    args = parser.parse_args()
    if unknown := set(args.jobs) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    jobs = Jobs(args, Workloads(args.work, args.chrx))
    show_row(*COLUMNS)
    show_row(*["---"] * len(COLUMNS))
    for name in args.jobs:
        getattr(jobs, f"job_{name.replace('-', '_')}")()


if __name__ == "__main__":
    main()
