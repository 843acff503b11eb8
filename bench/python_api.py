#!/usr/bin/env python3
"""Times the installed Python package on wgs reads against chrX, and mappy if that is there."""

import argparse
import importlib
import importlib.util
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from aligners import THREADS, Aligners
from workloads import Workloads, add_common_arguments

import nvbio

SINGLE_CALLS = 20_000


def show(name: str, reads: int, work: Callable[[], object]) -> None:
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    print(
        f"| {name} | {reads / min(seconds):,.0f} | {1e6 * min(seconds) / reads:.2f} |", flush=True
    )


def time_mappy(fasta: Path, reads: list[str]) -> None:
    mappy = importlib.import_module("mappy")
    aligner, threads = mappy.Aligner(str(fasta), preset="sr"), int(THREADS)

    def map_all(some: list[str]) -> None:
        buffer = mappy.ThreadBuffer()
        for read in some:
            list(aligner.map(read, buf=buffer))

    show("mappy, one at a time", SINGLE_CALLS, lambda: map_all(reads[:SINGLE_CALLS]))
    with ThreadPoolExecutor(threads) as pool:
        shares = [reads[first::threads] for first in range(threads)]
        show(f"mappy, {threads} threads", len(reads), lambda: list(pool.map(map_all, shares)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser)
    parser.add_argument("--reads", type=int, default=100_000)
    args = parser.parse_args()
    workloads = Workloads(args.work, args.chrx)
    chrx = Aligners(args, workloads.chrx())
    with workloads.reads(chrx.fasta, "wgs", args.reads) as files:
        reads = files[0].read_text().splitlines()[1::4]
    aligner, array = nvbio.Aligner(chrx.index(), device=args.device), np.array(reads, "S")
    print(f"| On {aligner.device} | Reads/s | µs a read |\n|---|--:|--:|")
    show("`map_batch`", len(reads), lambda: aligner.map_batch(array))
    few = reads[: SINGLE_CALLS if args.device == "cpu" else 200]
    show("`map`", len(few), lambda: [aligner.map(read) for read in few])
    if importlib.util.find_spec("mappy"):
        time_mappy(chrx.fasta, reads)


if __name__ == "__main__":
    main()
