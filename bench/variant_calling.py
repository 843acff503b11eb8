#!/usr/bin/env python3
"""Holds --variant-calling against BWA-MEM. Needs bwa, samtools, bcftools, freebayes and delly.

calls  plants variants in slices of chrX, and counts each caller's errors from each aligner
mapq   sets the share of wrong reads against their MAPQ, on chrX and, with --big, on big
real   counts proper pairs and true alleles in the reads of --real, audits them and runs Picard
speed  times both on wgs pairs against chrX, on the CPU
"""

import argparse
import gzip
import math
import shlex
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import plot
from aligners import NOWHERE, THREADS, Aligners
from workloads import BIG_BASES, HERE, Workloads, add_common_arguments, run, timed

sys.path.append(str(HERE / "yardstick"))
import judge
import variants_check
from variants_check import Allele, normalised, quoted, shell

SLICES = ((5_000_000, 11), (15_000_000, 12), (33_000_000, 13), (45_000_000, 14), (65_000_000, 15))
ROWS = {
    "small-variant errors": "bcftools: false and missed small variants",
    "false SNVs": "bcftools: false SNVs",
    "SVs found to the base": "Delly: structural variants found to the base",
    "false SV calls": "Delly: false calls",
}
BANDS = (0, 1, 10, 20, 30, 40, 50, 60)
MODE = "--variant-calling"


def bwa_index(fasta: Path) -> Path:
    prefix = fasta.with_suffix(".bwa")
    if not Path(f"{prefix}.sa").exists():
        timed("bwa", "index", "-p", prefix, fasta)
    return prefix


def freebayes(bam: Path, reference: Path) -> dict[Allele, int]:
    """It joins neighbouring variants into one, so its calls are taken apart again."""
    vcf, log = bam.with_suffix(".freebayes.vcf"), bam.with_suffix(".freebayes.log")
    fasta = f"-f {quoted(reference)}"
    shell(
        f"freebayes {fasta} {quoted(bam)} | bcftools norm -m- {fasta} -Ou |"
        f" bcftools norm --atomize --atom-overlaps . -o {quoted(vcf)}",
        log,
    )
    return normalised(vcf, reference, log)


def count_slice(fasta: Path, commands: dict[str, str], start: int, seed: int) -> Counter[str]:
    counts = Counter[str]()
    with tempfile.TemporaryDirectory(dir=fasta.parent) as name:
        work, named = Path(name), [f"{n}={command}" for n, command in commands.items()]
        options = ["--work", name, "--start", str(start), "--seed", str(seed)]
        table = timed(sys.executable, variants_check.__file__, fasta, *named, *options).messages
        print(table, file=sys.stderr)
        for heading, *cells in (line.strip("| ").split(" | ") for line in table.splitlines()):
            for row in (row for key, row in ROWS.items() if heading.startswith(key)):
                for aligner, cell in zip(commands, cells, strict=True):
                    counts[f"{row}|{aligner}"] = int(cell.split()[0])
        truth = normalised(work / "truth.vcf", work / "reference.fa", work / "log")
        for aligner in commands:
            calls = freebayes(work / f"{aligner}.bam", work / "reference.fa").keys()
            false = sum(len(ref) == len(alt) for _, ref, alt in calls - truth.keys())
            counts[f"freebayes: false and missed small variants|{aligner}"] = len(calls ^ truth)
            counts[f"freebayes: false SNVs|{aligner}"] = false
    return counts


def job_calls(args: argparse.Namespace, workloads: Workloads) -> None:
    chrx = Aligners(args, workloads.chrx())
    ours = [args.bin / "nvBowtie", "--device", args.device, "-x", chrx.index(), MODE]
    commands = {
        "nvBowtie": shlex.join(map(str, ours)) + " -1 {r1} -2 {r2}",
        "BWA-MEM": f"bwa mem {quoted(bwa_index(chrx.fasta))} {{r1}} {{r2}}",
    }
    total = Counter[str]()
    with ThreadPoolExecutor(int(THREADS)) as pool:
        for counts in pool.map(lambda s: count_slice(chrx.fasta, commands, *s), SLICES):
            total.update(counts)
    print("| |", " | ".join(commands), "|\n|---|--:|--:|")
    for row in dict.fromkeys(key.split("|")[0] for key in total):
        print(f"| {row} |", " | ".join(str(total[f"{row}|{a}"]) for a in commands), "|")


def by_band(sam: Path) -> dict[int, list[float]]:
    """For each band of MAPQ: its reads, the wrong ones, and how many their MAPQs allow."""
    bands: dict[int, list[float]] = defaultdict(lambda: [0, 0, 0])
    for records in judge.templates(str(sam)):
        for mate, r in enumerate(records):
            _, _, contig, *origins = r.name.split(":")
            if not r.mapped:
                continue
            is_near = r.start - judge.TOLERANCE <= int(origins[mate]) <= r.pos + judge.TOLERANCE
            band = bands[max(low for low in BANDS if low <= r.mapq)]
            band[0] += 1
            band[1] += not (is_near and r.contig == contig)
            band[2] += 10 ** (-r.mapq / 10)
    return dict(sorted(bands.items()))


def job_mapq(args: argparse.Namespace, workloads: Workloads) -> None:
    series = {}
    print("| Reads | Right % | By default |", " | ".join(f"MAPQ {low}" for low in BANDS[1:]), "|")
    for name in ("chrX", "big")[: 1 + args.big]:
        genome = Aligners(args, workloads.genome(BIG_BASES) if name == "big" else workloads.chrx())
        for profile in ("wgs", "diverged"):
            with workloads.reads(genome.fasta, profile, args.pairs, seed=22) as files:
                sam, right = files[0].with_name("out.sam"), []
                for mode in ("--end-to-end", MODE):
                    genome.run("nvBowtie", files, sam, mode)
                    right.append(judge.accuracy_of(str(sam))["right%"])
                bands = by_band(sam)
            cells = [
                f"{wrong} / {claimed:.3g}" for low, (_, wrong, claimed) in bands.items() if low
            ]
            print(
                f"| {name}, {profile} | {right[1]:.3f} | {right[0]:.3f} |", " | ".join(cells), "|"
            )
            series[f"{name}, {profile}"] = [
                (
                    10 * math.log10(reads / claimed),
                    10 * math.log10(reads / max(wrong, 1)),
                    wrong > 0,
                )
                for reads, wrong, claimed in bands.values()
            ]
    if args.plot:
        args.plot.write_text(plot.calibration(series))


def job_real(args: argparse.Namespace, workloads: Workloads) -> None:
    with tempfile.TemporaryDirectory(dir=workloads.work) as name:
        work = Path(name)
        fasta, sam, bam, log = (work / n for n in ("ref.fa", "out.sam", "out.bam", "log"))
        for folder in args.real:
            if (folder / "ref.fa.gz").exists():
                fasta.write_bytes(gzip.decompress((folder / "ref.fa.gz").read_bytes()))
                timed("samtools", "dict", "-o", fasta.with_suffix(".dict"), fasta)
            files, ours = sorted(folder.glob("r[12].fq.gz")), Aligners(args, fasta)
            ours.run("nvBowtie", files, sam, MODE)
            run(sys.executable, HERE / "audit.py", fasta, sam, *files)
            group = ("--read-group", r"@RG\tID:1\tSM:a\tPL:ILLUMINA")
            ours.run("nvBowtie", files, bam, MODE, *group, "--sort", "--mark-duplicates")
            timed("PicardCommandLine", "ValidateSamFile", "-I", bam, "-R", fasta)
            shell(
                f"bwa mem {quoted(bwa_index(fasta))} {shlex.join(map(str, files))} |"
                f" samtools fixmate -um - - | samtools sort -u | samtools markdup - {name}/bwa.bam",
                log,
            )
            for aligner, path in (("nvBowtie", bam), ("BWA-MEM", work / "bwa.bam")):
                proper, reads = (
                    int(subprocess.check_output(["samtools", "view", "-cF0x900", wanted, path]))
                    for wanted in ("-f2", "-f1")
                )
                print(f"{folder.name}, {aligner}: {100 * proper / reads:.2f}% proper", end="")
                if (folder / "truth.vcf").exists():
                    truth = normalised(folder / "truth.vcf", fasta, log).keys()
                    print(
                        f", {len(truth & freebayes(path, fasta))} of {len(truth)} alleles", end=""
                    )
                print(flush=True)


def job_speed(args: argparse.Namespace, workloads: Workloads) -> None:
    chrx = Aligners(args, workloads.chrx())
    with workloads.reads(chrx.fasta, "wgs", args.pairs) as files:
        bwa = ("bwa", "mem", "-t", THREADS, "-o", str(NOWHERE))
        for name, timing in (
            ("nvBowtie", chrx.run("nvBowtie, CPU", files, NOWHERE, MODE)),
            ("BWA-MEM", timed(*bwa, bwa_index(chrx.fasta), *files)),
        ):
            print(f"{name}: {2 * args.pairs / timing.seconds:,.0f} reads/s on {THREADS} cores")


def main() -> None:
    jobs = {"calls": job_calls, "mapq": job_mapq, "real": job_real, "speed": job_speed}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("jobs", nargs="+", choices=jobs)
    add_common_arguments(parser)
    parser.add_argument("--big", action="store_true", help="also the 3.1 Gbp genome")
    parser.add_argument("--pairs", type=int, default=500_000)
    parser.add_argument("--plot", type=Path, metavar="FILE.svg")
    parser.add_argument(
        "--real",
        type=Path,
        nargs="+",
        default=[],
        metavar="DIR",
        help="with r[12].fq.gz, and perhaps ref.fa.gz and truth.vcf; else the last one's reference",
    )
    args = parser.parse_args()
    for job in args.jobs:
        jobs[job](args, Workloads(args.work, args.chrx))


if __name__ == "__main__":
    main()
