#!/usr/bin/env python3
"""Holds nvLighter against Lighter, on 30x reads that ART simulates from E. coli.

Needs Debian's lighter, art-nextgen-simulation-tools and bowtie-examples.
"""

import argparse
import gzip
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from aligners import THREADS
from workloads import add_common_arguments, timed

GENOME = Path("/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz")
PROFILES = (("HS25", 150), ("HS20", 100), ("MSv3", 250))
COMPLEMENT = bytes.maketrans(b"ACGT", b"TGCA")


def letters(fastq: Path) -> Iterator[bytes]:
    with fastq.open("rb") as lines:
        yield from (line.rstrip() for number, line in enumerate(lines) if number % 4 == 1)


def true_letters(sam: Path, mate_flag: int) -> Iterator[bytes]:
    with sam.open("rb") as lines:
        for fields in (line.split(b"\t") for line in lines if not line.startswith(b"@")):
            if int(fields[1]) & mate_flag:
                yield fields[9][::-1].translate(COMPLEMENT) if int(fields[1]) & 16 else fields[9]


def count_errors(work: Path, outputs: dict[str, list[Path]]) -> Counter[tuple[str, str]]:
    counts = Counter[tuple[str, str]]()
    for mate in range(2):
        truths = true_letters(work / "r_errFree.sam", 64 << mate)
        files = (letters(paths[mate]) for paths in outputs.values())
        for truth, *versions in zip(truths, *files, strict=True):
            for name, read in zip(outputs, versions, strict=True):
                if read != truth:
                    wrong = [i for i, base in enumerate(read) if base != truth[i]]
                    counts[name, "left"] += len(wrong)
                    counts[name, "made"] += sum(versions[0][i] == truth[i] for i in wrong)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_common_arguments(parser)
    parser.add_argument("--seed", default="1")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    print("| Reads | Program | Wrong bases | Of which new | Seconds |\n|---|---|--:|--:|--:|")
    for profile, length in PROFILES:
        with tempfile.TemporaryDirectory(dir=args.work) as name:
            work = Path(name)
            size = str((work / "genome.fa").write_bytes(gzip.decompress(GENOME.read_bytes())))
            simulating = f"-ss {profile} -l {length} -f 30 -p -m 500 -s 50 -ef -na -rs {args.seed}"
            no_indels = [word for flag in ("ir", "ir2", "dr", "dr2") for word in (f"-{flag}", "0")]
            timed(
                "art_illumina",
                *simulating.split(),
                *no_indels,
                "-i",
                work / "genome.fa",
                "-o",
                work / "r",
            )
            reads, seconds = [work / "r1.fq", work / "r2.fq"], {}
            commands: dict[str, list[str | Path]] = {
                "Lighter": [
                    "lighter",
                    "-r",
                    reads[0],
                    "-r",
                    reads[1],
                    "-K",
                    "23",
                    size,
                    "-t",
                    THREADS,
                    "-od",
                ],
                "nvLighter": [
                    args.bin / "nvLighter",
                    *reads,
                    "-g",
                    size,
                    "--device",
                    args.device,
                    "-o",
                ],
            }
            outputs = {"None": reads}
            for program, command in commands.items():
                (work / program).mkdir()
                seconds[program] = f"{timed(*command, work / program).seconds:.2f}"
                outputs[program] = [work / program / f"r{mate}.cor.fq" for mate in (1, 2)]
            counts = count_errors(work, outputs)
            for p in outputs:
                cells = (f"{counts[p, 'left']:,}", f"{counts[p, 'made']:,}", seconds.get(p, ""))
                print(f"| {profile}, 2 x {length} | {p} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
