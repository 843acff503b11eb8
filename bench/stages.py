#!/usr/bin/env python3
"""Sets each stage's time on the GPU against its floor, for one batch of wgs pairs against big.

Nsight Compute (ncu) times the kernels one at a time, so the figures leave out the overlap between
batches. The floors are for an H100. Standard library only.
"""

import argparse
import csv
import re
import subprocess
from collections import Counter
from pathlib import Path

from aligners import NOWHERE, Aligners
from workloads import BIG_BASES, Workloads, add_common_arguments

PAIRS = 49_000  # One batch.

# Per nanosecond, as measured on an H100: dependent random reads of 32 bytes, streamed bytes, and
# cells of a bare banded kernel with two 16-bit alignments to a thread.
SECTORS, BYTES, CELLS = 31.6, 3000, 5700

STAGES = {
    "read": "newlines|line_ends|check_record|check_bytes",
    "pack": "trim_read|bound_strands|assess_read|_words?_kernel|_losses",
    "seed": "_seeds|share_hits",
    "gather": "locate|bound_hits|sort_groups|_diagonal|_candidate",
    "score": "_bands?(_short)?_kernel|bands_kernel<.*0>|(?<!trace_)halves|size_workspace",
    "trace": "trace|bands_kernel<.*1>|size_cigar",
    "pair": "choose_alignments|_unit",
    "collect": "_alignments|keep_distinct",
    "rescue": "anchors|window|_tile|rescued",
    "report": "judge_template|_record|keep_cigar|symptoms",
    "scans between them": "scan_kernel|post_kernel",
}


def kernel_times(log: Path) -> Counter[str]:
    """Nanoseconds by stage, from the first kernel that touches the reads."""
    times, started = Counter[str](), False
    for row in csv.DictReader(line for line in log.open() if line.startswith('"')):
        name = row["Kernel Name"].rsplit("(", 1)[0]
        started |= "newlines" in name
        if started:
            stage = next(stage for stage, pattern in STAGES.items() if re.search(pattern, name))
            times[stage] += int(float(row["Metric Value"].replace(",", "")))
    return times


def floors(work: dict[str, float], fastq_bytes: float, sam_bytes: float) -> dict[str, float]:
    """Nanoseconds a read, from the least that each stage must touch or compute."""
    search_steps = 5 * work["seeds"] / 2  # Past the table, on the strand where seeds match.
    return {
        "read": fastq_bytes / BYTES,
        "seed": (work["seeds"] + search_steps) / SECTORS,
        "gather": (work["seeds"] / 2 + work["hits"] / 8 + 2 * work["candidates"]) / SECTORS,
        "score": work["scored-cells"] / CELLS,
        "trace": work["traced-cells"] / CELLS,
        "rescue": work["tiles"] / 4 / SECTORS,
        "report": (fastq_bytes + sam_bytes) / BYTES,
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add_common_arguments(parser)
    args = parser.parse_args()
    workloads = Workloads(args.work, args.chrx)
    big = Aligners(args, workloads.genome(BIG_BASES))
    with workloads.reads(big.fasta, "wgs", PAIRS) as files:
        log, sam = files[0].with_name("ncu.csv"), files[0].with_name("out.sam")
        report = big.run("nvBowtie", files, sam, "--time").messages
        words = report.split("Work per read:")[1].splitlines()[0].split()
        work = dict(zip(words[::2], map(float, words[1::2]), strict=True))
        least = floors(work, files[0].stat().st_size / PAIRS, sam.stat().st_size / PAIRS / 2)
        # From a pipe, the input could be of any size, so the index is expanded in full.
        command = big.command("nvBowtie", [Path("-"), files[1]], NOWHERE, ("--quiet",))
        profiler = [
            "ncu",
            "--clock-control=none",
            "--metrics=gpu__time_duration.sum",
            "--csv",
            f"--log-file={log}",
        ]
        subprocess.run([*profiler, *command], input=files[0].read_bytes(), check=True)
        times = kernel_times(log)

    print("Work per read:", *words)
    print("| Stage | ns a read | Floor | Times the floor |\n|---|---|---|---|")
    least["All"] = sum(least.values())
    for stage, total in [*((stage, times[stage]) for stage in STAGES), ("All", times.total())]:
        each = total / PAIRS / 2
        against = f"{least[stage]:.2f} | {each / least[stage]:.1f}" if stage in least else "|"
        print(f"| {stage} | {each:.1f} | {against} |")


if __name__ == "__main__":
    main()
