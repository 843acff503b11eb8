#!/usr/bin/env python3
"""Checks that a GPU and the CPU write the same records and summary. Standard library only.

It runs each mode on 100,000 fragments of each simulated profile against chrX, and on each SET: a
folder of real reads with ref.fa.gz, r1.fq.gz and perhaps r2.fq.gz. Then it sorts, in ample memory
and in little, and does so again with trimming, duplicates, filters and tracks. Exits 1 if any
differ."""

import argparse
import gzip
import re
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from aligners import Aligners
from workloads import BIG_BASES, Workloads, add_common_arguments, read_options, timed

PROFILES = ("wgs", "diverged", "miseq", "atac", "chip")
MODES = ("--end-to-end", "--local", "--variant-calling")
ONE_PASS = (
    *("--trim", "--sort", "--remove-duplicates", "--mate-tags", "--min-mapq", "2"),
    *("--read-group", r"@RG\tID:1\tLB:a", "--duplicate-metrics", "{}/duplicates"),
    *("--trim-metrics", "{}/trimming", "--coverage", "{}/bw", "--fragments", "{}/gz"),
)


def contents(folder: Path) -> dict[str, bytes]:
    """Less dates, and the differences between the two back ends' deflating."""
    files = {file.name: file.read_bytes() for file in folder.iterdir() if file.suffix != ".tbi"}
    if "gz" in files:
        files["gz"] = gzip.decompress(files["gz"])
        files["duplicates"] = re.sub(b"Started on.*", b"", files["duplicates"])
    return files


def same(
    args: argparse.Namespace, name: str, index: Path, files: list[Path], *options: str
) -> bool:
    with tempfile.TemporaryDirectory(dir=args.work) as parent, ThreadPoolExecutor() as pool:

        def align(device: str) -> str:
            (folder := Path(parent) / device).mkdir()
            return timed(
                args.bin / "nvBowtie",
                *("--device", device, "--no-hd", "-x", str(index), *read_options(files)),
                *("-S", f"{folder}/out.sam"),
                *(option.format(folder) for option in options),
            ).messages

        gpu = "0" if args.device == "auto" else args.device
        ours, theirs = pool.map(align, (gpu, "cpu"))
        agrees = contents(Path(parent) / gpu) == contents(Path(parent) / "cpu")
    if ours != theirs:
        print(f"The GPU's messages:\n{ours}The CPU's:\n{theirs}", end="")
    print(
        f"{name:20} {' '.join(options)[:40]:40} {ours.split()[0]:>8} fragments",
        "same records" if agrees else "DIFFERENT RECORDS",
        flush=True,
    )
    return agrees and ours == theirs


def verdicts(args: argparse.Namespace) -> Iterator[bool]:
    workloads = Workloads(args.work, args.chrx)
    chrx = Aligners(args, workloads.chrx())
    for folder in args.sets:
        files = sorted(folder.glob("r[12].fq.gz"))
        for options in (*((mode,) for mode in MODES), ONE_PASS):
            yield same(args, folder.name, folder / "ref.fa.gz", files, *options)
    for profile in PROFILES:
        with workloads.reads(chrx.fasta, profile, 100_000) as files:
            for mode in MODES:
                yield same(args, f"chrX-{profile}", chrx.index(), files, mode)
    with workloads.reads(chrx.fasta, "wgs", 400_000) as files:  # Enough for a temporary file.
        for memory in ((), ("--memory", "110M", "--gpu-memory", "2G")):
            yield same(args, "chrX-wgs", chrx.index(), files, "--sort", *memory)
            yield same(
                args, "chrX-wgs", chrx.index(), files, *memory, *ONE_PASS, "--variant-calling"
            )
    if args.big:
        big = Aligners(args, workloads.genome(BIG_BASES))
        with workloads.reads(big.fasta, "wgs", 1_000_000) as files:
            for options in ((), ("--gpu-memory", "7G")):
                yield same(args, "big-wgs", big.index(), files, *options)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="*", type=Path, metavar="SET")
    parser.add_argument(
        "--big", action="store_true", help="also a million pairs against the 3.1 Gbp genome"
    )
    add_common_arguments(parser)
    results = list(verdicts(parser.parse_args()))
    print(f"{sum(results)} passed, {results.count(False)} failed")
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
