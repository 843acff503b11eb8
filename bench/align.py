#!/usr/bin/env python3
"""Times nvBowtie beside Bowtie 2 and SNAP, from FASTQ to SAM or BAM. Standard library only.

  chrX      wgs pairs against 70 Mbp of human chrX
  cpu       the same with --device cpu, beside SNAP; the only job that needs no GPU
  wgs       wgs pairs against big, a synthetic genome of 3.1 Gbp; also --local and --variant-calling
  file      the same to a file in the folder of --output
  atac      the real pairs of --atac, repeated to 20 M, with -X 2000 --very-sensitive
  chip      short single reads against big; then a billion of them
  diverged  diverged pairs against big
  small     wgs pairs against big under --gpu-memory 7G, and start-up with one pair
  shared    one pair and wgs pairs against big from nvFM-server; --device 0,0, --report, four jobs
  repeats   pairs that are all from one of big's satellites, and pairs of nothing but G
  accuracy  a million wgs pairs against big, all judged
  presets   speed against accuracy for each preset, on diverged pairs against chrX; see --plot

Each job makes its reads, of up to 35 GB, in the work folder and deletes them.
"""

import argparse
import gzip
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from aligners import NOWHERE, Aligners, Figures
from plot import speed_against_accuracy
from workloads import (
    BIG_BASES,
    Timing,
    Workloads,
    add_common_arguments,
    first_reads,
    read_options,
    timed,
)

COLUMNS = (
    "Workload",
    "Aligner",
    "Reads",
    "Seconds",
    "M reads/s",
    "Host GB",
    "GPU GB",
    "Right %",
    "Wrong at MAPQ 10+ %",
)
SATELLITE_OFFSET, SATELLITE_BYTES = 106_400_000, 600_000  # In big's file: the middle of chr2.
PRESETS = ("very-fast", "fast", "sensitive", "very-sensitive")


def show_row(*cells: str) -> None:
    print("|", " | ".join(cells + ("",) * (len(COLUMNS) - len(cells))), "|", flush=True)


def show(workload: str, f: Figures) -> Figures:
    show_row(
        workload,
        f.aligner,
        f"{f.reads:,}",
        f"{f.seconds:.2f}",
        f"{f.rate / 1e6:.3g}",
        f"{f.peak_gb:.1f}",
        f"{f.card_gb:.1f}" if f.card_gb else "",
        f"{f.right:.2f}",
        f"{f.wrong_q10:.3f}",
    )
    return f


def show_timing(workload: str, aligner: str, reads: int, timing: Timing) -> None:
    rate = f"{reads / timing.seconds / 1e6:.3g}" if reads > 2 else ""
    show_row(
        workload, aligner, f"{reads:,}", f"{timing.seconds:.2f}", rate, f"{timing.peak_gb:.1f}"
    )


@dataclass
class Jobs:
    args: argparse.Namespace
    workloads: Workloads

    def scaled(self, fragments: float) -> int:
        return int(fragments * self.args.scale)

    def on(self, genome: str) -> Aligners:
        fasta = self.workloads.chrx() if genome == "chrX" else self.workloads.genome(BIG_BASES)
        return Aligners(self.args, fasta)

    def compare(
        self, name: str, aligners: Aligners, files: list[Path], count: int, *options: str
    ) -> None:
        for aligner in ("nvBowtie", "Bowtie 2") if self.args.bowtie2 else ("nvBowtie",):
            show(name, aligners.measure(aligner, files, count, options))

    def plain(self, genome: str, profile: str, fragments: float) -> None:
        aligners, count = self.on(genome), self.scaled(fragments)
        with self.workloads.reads(aligners.fasta, profile, count) as files:
            self.compare(f"{genome}, {profile}", aligners, files, count)

    def chrx(self) -> None:
        self.plain("chrX", "wgs", 20e6)

    def diverged(self) -> None:
        self.plain("big", "diverged", 20e6)

    def cpu(self) -> None:
        aligners, count = self.on("chrX"), self.scaled(2e6)
        with self.workloads.reads(aligners.fasta, "wgs", count) as files:
            for aligner in ("nvBowtie, CPU", "SNAP") if self.args.snap else ("nvBowtie, CPU",):
                show("chrX, wgs", aligners.measure(aligner, files, count))

    def wgs(self) -> None:
        aligners, count = self.on("big"), self.scaled(50e6)
        with self.workloads.reads(aligners.fasta, "wgs", count) as files:
            self.compare("big, wgs", aligners, files, count)
            self.compare("big, wgs, `--local`", aligners, files, count, "--local")
            figures = aligners.measure("nvBowtie", files, count, ("--variant-calling",))
            show("big, wgs, `--variant-calling`", figures)

    def file(self) -> None:
        aligners, count = self.on("big"), self.scaled(50e6)
        with (
            self.workloads.reads(aligners.fasta, "wgs", count) as files,
            tempfile.TemporaryDirectory(dir=self.args.output) as folder,
        ):
            figures = aligners.measure("nvBowtie", files, count, out=Path(folder) / "out.sam")
            show("big, wgs, to a file", figures)

    def atac(self) -> None:
        if not (real := self.args.atac):
            return
        with tempfile.TemporaryDirectory(dir=self.args.work) as folder:
            fasta, *files = (Path(folder) / name for name in ("ref.fa", "r1.fq", "r2.fq"))
            for file in (fasta, *files):
                file.write_bytes(gzip.decompress((real / f"{file.name}.gz").read_bytes()))
            pairs = files[0].read_bytes().count(b"\n") // 4
            times = -(-self.scaled(20e6) // pairs)
            for file in files:
                text = file.read_bytes()
                with file.open("wb") as out:  # A child would inherit our peak memory as its own.
                    out.writelines([text] * times)
            options = ("-X", "2000", "--very-sensitive")
            timing = Aligners(self.args, fasta).median_run("nvBowtie", files, NOWHERE, *options)
            show_timing(real.name, " ".join(("nvBowtie", *options)), 2 * pairs * times, timing)

    def chip(self) -> None:
        aligners, count = self.on("big"), self.scaled(100e6)
        with self.workloads.reads(aligners.fasta, "chip", count) as files:
            self.compare("big, chip", aligners, files, count)
            command = (self.args.bin / "nvBowtie", "-x", aligners.index(), "-S", NOWHERE)
            once, often = (timed(*command, *read_options(files, times)) for times in (1, 10))
        counts = [
            [int(line.split()[0]) for line in t.messages.splitlines()[:-1]] for t in (once, often)
        ]
        if counts[1] != [10 * n for n in counts[0]] or counts[0][0] != count:
            sys.exit(f"the counts differ:\n{once.messages}{often.messages}")
        show_timing("big, chip, ten times over", "nvBowtie", 10 * count, often)

    def small(self) -> None:
        aligners, count = self.on("big"), self.scaled(20e6)
        with self.workloads.reads(aligners.fasta, "wgs", count) as files:
            show(
                "big, wgs, `--gpu-memory 7G`",
                aligners.measure("nvBowtie", files, count, ("--gpu-memory", "7G")),
            )
            for aligner, options in (("nvBowtie", ()), ("nvBowtie, CPU", ("-p", "2"))):
                timing = aligners.run(aligner, first_reads(files, 1), NOWHERE, *options)
                show_timing("big, one pair", " ".join((aligner, *options)), 2, timing)

    def shared(self) -> None:
        aligners, count, few = self.on("big"), self.scaled(10e6), self.scaled(500e3)

        def show_jobs(name: str, files: list[Path], jobs: int, *options: str) -> None:
            with ThreadPoolExecutor(jobs) as pool:
                runs = pool.map(
                    lambda _: aligners.run("nvBowtie", files, NOWHERE, *options), range(jobs)
                )
                slowest = max(runs, key=lambda timing: timing.seconds)
            reads = 2 * jobs * int(slowest.messages.split(" reads;")[0].split()[-1])
            show_timing(f"big, {name}", " ".join(("nvBowtie", *options)), reads, slowest)

        with self.workloads.reads(aligners.fasta, "wgs", count) as files:
            show_jobs("wgs", files, 1)
            show_jobs("wgs", files, 1, "--device", "0,0")
            show_jobs("wgs", files, 1, "--report", str(NOWHERE))
            show_jobs("wgs, four jobs at once", files, 4)
            show_jobs("wgs", first_reads(files, few), 1, "--device", "cpu")
            with aligners.server():
                show_jobs("served, one pair", first_reads(files, 1), 1)
                show_jobs("served, one pair", first_reads(files, 1), 1, "--device", "cpu")
                show_jobs("served, wgs", files, 1)
                show_jobs("served, wgs", first_reads(files, few), 1, "--device", "cpu")
                show_jobs("served, wgs, four jobs at once", files, 4)

    def repeats(self) -> None:
        aligners, count = self.on("big"), self.scaled(1e6)

        def write_satellite(out: BinaryIO) -> None:
            with aligners.fasta.open("rb") as genome:
                genome.seek(SATELLITE_OFFSET)
                out.write(b">satellite\n" + genome.read(SATELLITE_BYTES))

        def show_run(name: str, files: list[Path]) -> None:
            for options in ((), ("--gpu-memory", "7G")):
                timing = aligners.run("nvBowtie", files, NOWHERE, *options)
                show_timing(" ".join((f"big, {name}", *options)), "nvBowtie", 2 * count, timing)

        satellite = self.workloads.made("satellite.fa", write_satellite)
        with self.workloads.reads(satellite, "wgs", count) as files:
            show_run("satellite", files)
            for file in files:
                file.write_text(f"@g\n{'G' * 150}\n+\n{'F' * 150}\n" * count)
            show_run("poly-G", files)

    def accuracy(self) -> None:
        aligners, count = self.on("big"), self.scaled(1e6)
        with self.workloads.reads(aligners.fasta, "wgs", count) as files:
            show("big, wgs, all judged", aligners.measure("nvBowtie", files, count, judged=count))

    def presets(self) -> None:
        aligners, count, few = self.on("chrX"), self.scaled(10e6), self.scaled(500e3)
        points: list[tuple[str, Figures]] = []
        with self.workloads.reads(aligners.fasta, "diverged", count) as files:
            runs = [("nvBowtie", files, count), ("nvBowtie, CPU", first_reads(files, few), few)]
            for aligner, reads, fragments in runs + [("Bowtie 2", files, count)] * bool(
                self.args.bowtie2
            ):
                points += [
                    (
                        preset,
                        show(
                            f"chrX, diverged, `--{preset}`",
                            aligners.measure(aligner, reads, fragments, (f"--{preset}",)),
                        ),
                    )
                    for preset in PRESETS
                ]
            if self.args.snap:
                points.append(
                    (
                        "",
                        show(
                            "chrX, diverged", aligners.measure("SNAP", first_reads(files, few), few)
                        ),
                    )
                )
        if self.args.plot:
            self.args.plot.write_text(speed_against_accuracy(points))


def main() -> None:
    names = (
        "chrX",
        "cpu",
        "wgs",
        "file",
        "atac",
        "chip",
        "diverged",
        "small",
        "shared",
        "repeats",
        "accuracy",
        "presets",
    )
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("jobs", nargs="*", metavar="JOB", default=names)
    add_common_arguments(parser)
    parser.add_argument("--snap", default=shutil.which("snap-aligner"), help="SNAP's program")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every number of reads")
    parser.add_argument("--runs", type=int, default=1, help="of each workload, to take the median")
    parser.add_argument("--output", type=Path, help="a folder with 39 GB free (the temporary one)")
    parser.add_argument("--atac", type=Path, metavar="DIR", help="with ref.fa.gz and r[12].fq.gz")
    parser.add_argument("--plot", type=Path, metavar="SVG")
    args = parser.parse_args()
    if unknown := set(args.jobs) - set(names):
        parser.error(f"no such job: {', '.join(unknown)}")
    jobs = Jobs(args, Workloads(args.work, args.chrx))
    show_row(*COLUMNS)
    show_row(*["---"] * len(COLUMNS))
    for name in args.jobs:
        getattr(jobs, name.lower())()


if __name__ == "__main__":
    main()
