#!/usr/bin/env python3
"""Runs real pipelines' Bowtie 2 command lines through compat/, on reads simulated from chrX.

  agree  holds each against Bowtie 2, by check.py's limits; needs no GPU
  same   checks that the GPU's files and messages equal the CPU's
  speed  times each whole process, beside Bowtie 2 on the first reads and less its start-up

NAME picks the pipelines whose names contain it. Exits 1 if any falls short. Standard library only.
"""

import argparse
import gzip
import itertools
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pipeline_agreement
from pipeline_commands import PIPELINES, Inputs, Pipeline
from workloads import Workloads, add_common_arguments, first_reads

FRAGMENTS = {"agree": 5_000, "same": 50_000, "speed": 4_000_000}
ORACLE_SHARE, LEAST_SPEED_UP = 100, 20


def text_of(path: Path) -> bytes:
    """Compressed files may be cut into members differently."""
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: text_of(path) for path in folder.iterdir()}


@dataclass
class Trial:
    """Each job yields what falls short."""

    inputs: Inputs
    bowtie2: Path
    pipeline: Pipeline
    files: list[Path]
    fragments: int
    folder: Path

    def agree(self) -> Iterator[str]:
        folders = self.folder / "ours", self.folder / "theirs"
        messages = [
            self.inputs.run(self.pipeline, programs, self.files, folder).messages
            for programs, folder in zip((self.inputs.compat, self.bowtie2), folders, strict=True)
        ]
        yield from pipeline_agreement.shortfalls(self.pipeline, *folders, messages, self.fragments)

    def same(self) -> Iterator[str]:
        results = []
        for device in ("gpu", "cpu"):
            folder = self.folder / device
            timing = self.inputs.run(
                self.pipeline, self.inputs.compat, self.files, folder, hides_gpu=device == "cpu"
            )
            results.append((timing.messages, contents(folder)))
        if results[0] != results[1]:
            yield "the back ends differ"

    def seconds(self, programs: Path, files: list[Path]) -> float:
        folder = self.folder / "timed"
        seconds = self.inputs.run(
            self.pipeline, programs, files, folder, keeps_output=False
        ).seconds
        shutil.rmtree(folder)
        return seconds

    def speed(self) -> Iterator[str]:
        few = self.fragments // ORACLE_SHARE
        ours = self.fragments / self.seconds(self.inputs.compat, self.files)
        start_up, whole = (self.seconds(self.bowtie2, first_reads(self.files, n)) for n in (1, few))
        theirs, mates = few / (whole - start_up), self.pipeline.mates_used
        cells = f"{mates * ours / 1e6:.3g} | {mates * theirs / 1e6:.3f} | {ours / theirs:.0f}"
        print(f"| {self.pipeline.name} | {cells} |", flush=True)
        if ours < LEAST_SPEED_UP * theirs:
            yield f"under {LEAST_SPEED_UP} times as fast"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=FRAGMENTS)
    parser.add_argument("only", nargs="*", metavar="NAME")
    parser.add_argument("--fragments", type=int)
    parser.add_argument("--seed", type=int, default=1)
    add_common_arguments(parser)
    args = parser.parse_args()
    if args.job != "same" and not args.bowtie2:
        parser.error(f"{args.job} needs --bowtie2")
    inputs = Inputs(Workloads(args.work.resolve(), args.chrx), args.bin.resolve() / "compat")
    bowtie2, fragments = (args.bowtie2 or Path()).resolve(), args.fragments or FRAGMENTS[args.job]
    chosen = [p for p in PIPELINES if not args.only or any(word in p.name for word in args.only)]
    if args.job == "speed":
        print("| Pipeline | M reads/s | Bowtie 2 | Times as fast |\n|---|--:|--:|--:|")
    held = 0
    for kind, group in itertools.groupby(sorted(chosen, key=lambda p: p.reads), lambda p: p.reads):
        with inputs.reads(kind, fragments, args.seed) as files:
            for pipeline in group:
                with tempfile.TemporaryDirectory(dir=inputs.workloads.work) as folder:
                    count = fragments // pipeline.cost
                    sample = files if count == fragments else first_reads(files, count)
                    trial = Trial(inputs, bowtie2, pipeline, sample, count, Path(folder))
                    reasons = list(getattr(trial, args.job)())
                held += not reasons
                if reasons:
                    print(f"  SHORT {pipeline.name}: {'; '.join(reasons)}", flush=True)
    print(f"{held} passed, {len(chosen) - held} failed")
    return int(held < len(chosen) or not chosen)


if __name__ == "__main__":
    sys.exit(main())
