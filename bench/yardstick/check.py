#!/usr/bin/env python3
"""Holds an aligner at its default effort against Bowtie 2 --very-sensitive.

  check.py 'build/bin/nvBowtie --device cpu' [CASE...] [--seed N] [--set DIR...] [--big FASTA INDEX]

Seven cases are simulated from human chrX. Each --set folder of real reads (ref.fa.gz, r1.fq.gz
and, for pairs, r2.fq.gz) adds two more: end-to-end and local. CASE picks the cases whose name
contains it. The first run builds Bowtie 2's indexes and answers (about ten minutes on two cores)
into --cache; later runs take only the aligner's own time. Both SAM files of each case stay there.
With --big, the simulated cases alone run, against that genome and its ready index.
Exits 1 if any case falls short.
"""

import argparse
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import judge

HERE = Path(__file__).resolve().parent
CHRX = Path("/usr/share/doc/smalt/test/data/hs37chrXtrunc.fa.gz")  # Debian: smalt-examples
PROFILES = ("wgs", "diverged", "miseq", "atac", "chip")
LOCAL_PROFILES = ("wgs", "atac")
FRAGMENTS = 20000
# Least agreement, end-to-end and local. A thorough search finds real second hits that Bowtie 2
# misses, which lowers MAPQ, and picks among equal places are random. The limits leave room for
# both.
AGREEMENT = {
    "same_place%": (99.5, 99.5),
    "same_cigar%": (99.5, 99.5),
    "same_side_of_q30%": (98, 95),
    "same_mapq%": (88, 78),
    "same_has_xs%": (95, 92),
}
SLACK = {"right%": 0.4, "right_q10%": 0.9}
THREADS = str(len(os.sched_getaffinity(0)))


@dataclass
class Case:
    name: str
    ref: Path
    index: Path
    reads: list[Path]
    local: bool
    simulated: bool


def run(*command: str | Path) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        line = shlex.join(map(str, command))
        sys.exit(f"{line}\n{done.stderr[-2000:]}exited with status {done.returncode}")


def once(stamp: Path, *command: str | Path) -> None:
    if not stamp.exists():
        run(*command)
        stamp.touch()


def cases(cache: Path, sets: list[Path], seed: int, big: list[Path] | None) -> Iterator[Case]:
    genome = "big" if big else "chrX"
    ref, index = big or (cache / "chrX.fa", cache / "chrX")
    for folder in () if big else sets:
        for local in (False, True):
            yield Case(
                folder.name + "-local" * local,
                folder / "ref.fa.gz",
                cache / folder.name,
                sorted(folder.glob("r[12].fq.gz")),
                local,
                False,
            )
    for profile in PROFILES:
        reads = [
            cache / f"{genome}-{profile}.{seed}_{mate}.fq"
            for mate in ((1,) if profile == "chip" else (1, 2))
        ]
        for local in (False, True) if profile in LOCAL_PROFILES else (False,):
            yield Case(f"{genome}-{profile}" + "-local" * local, ref, index, reads, local, True)


def simulate(case: Case, cache: Path, seed: int) -> None:
    if case.name.startswith("chrX") and not case.ref.exists():
        if not CHRX.exists():
            sys.exit("the simulated cases need human chrX: apt-get install smalt-examples")
        run("sh", "-c", 'gzip -dc "$0" >"$1.part" && mv "$1.part" "$1"', CHRX, case.ref)
    once(
        cache / "simulate.done",
        "cc",
        "-O2",
        "-fopenmp",
        HERE / "simulate.c",
        "-o",
        cache / "simulate",
    )
    prefix, profile = str(case.reads[0]).removesuffix("_1.fq"), case.name.split("-")[1]
    once(
        Path(f"{prefix}.done"),
        cache / "simulate",
        "reads",
        case.ref,
        profile,
        str(FRAGMENTS),
        str(seed),
        prefix,
    )


def shortfalls(case: Case, ours: str, theirs: str) -> Iterator[str]:
    if judge.audit(str(case.ref), ours, list(map(str, case.reads)), case.local):
        yield "the audit found faults"
        return
    versus = judge.compare_runs(ours, theirs)
    judge.show(case.name, versus)
    if versus["worse%"] > 0.05 + min(versus["better%"], 0.2):
        yield "a worse alignment too often"
    for figure, least in AGREEMENT.items():
        if versus[figure] < least[case.local]:
            yield f"{figure} is under {least[case.local]}"
    if versus["overconfident%"] > 1:
        yield "MAPQ 30 or more where Bowtie 2 doubts, too often"
    if case.simulated:
        mine, oracle = judge.accuracy_of(ours), judge.accuracy_of(theirs)
        judge.show("  ours   ", mine)
        judge.show("  bowtie2", oracle)
        for figure, slack in SLACK.items():
            if mine[figure] < oracle[figure] - slack:
                yield f"{figure} is under Bowtie 2's"
        if mine["wrong_q10"] > 1.25 * oracle["wrong_q10"] + 5:
            yield "more confident errors than Bowtie 2"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("aligner")
    parser.add_argument("only", nargs="*", metavar="CASE")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--set", type=Path, nargs="+", default=[], metavar="DIR")
    parser.add_argument("--big", type=Path, nargs=2, metavar=("FASTA", "INDEX"))
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/nvbio-yardstick")
    args = parser.parse_args()
    cache = args.cache.resolve()
    run(HERE / "get-bowtie2", cache / "bowtie2")
    oracle, short, total = cache / "bowtie2/bin/bowtie2", [], 0
    for case in cases(cache, args.set, args.seed, args.big):
        if args.only and not any(word in case.name for word in args.only):
            continue
        if case.simulated:
            simulate(case, cache, args.seed)
        if not args.big:
            once(
                Path(f"{case.index}.index.done"),
                f"{oracle}-build",
                "--threads",
                THREADS,
                case.ref,
                case.index,
            )
        stem = cache / (f"{case.name}.{args.seed}" if case.simulated else case.name)
        ours, theirs = f"{stem}.ours.sam", f"{stem}.bowtie2.sam"
        inputs: list[str | Path] = (
            ["-1", case.reads[0], "-2", case.reads[1]]
            if len(case.reads) == 2
            else ["-U", case.reads[0]]
        )
        mode = ["--local"] * case.local
        options: list[str | Path] = ["-p", THREADS, "--reorder", *mode, "-x", case.index, *inputs]
        # Among a whole genome's repeats, Bowtie 2's default passes over better second pairs, which
        # inflates its MAPQ.
        thorough = ["--very-sensitive", *["--tighten", "0"] * bool(args.big)]
        once(Path(f"{theirs}.done"), oracle, *thorough, *options, "-S", theirs)
        Path(ours).unlink(missing_ok=True)
        run(*shlex.split(args.aligner), *options, "-S", ours)
        reasons = list(shortfalls(case, ours, theirs))
        total += 1
        if reasons:
            short.append(case.name)
            print(f"  SHORT {case.name}: {'; '.join(reasons)}")
    print(f"{total - len(short)} of {total} cases hold", *short)
    return int(bool(short) or not total)


if __name__ == "__main__":
    sys.exit(main())
