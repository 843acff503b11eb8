"""Holds what nvBowtie made of a pipeline's command against what Bowtie 2 made of it."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).parent / "yardstick"))
import check
import judge
from pipeline_commands import Pipeline

LEAST_PLACES, LEAST_SIDE_FILE = 98, 99  # Percentages.
Key = tuple[str, int]  # A read's name and its mate flags.


def sam_lines(folder: Path) -> list[str]:
    return [
        line for sam in sorted(folder.glob("*.sam")) for line in sam.read_text().splitlines(True)
    ]


def by_read(folder: Path) -> dict[Key, list[str]]:
    reads = defaultdict(list)
    for line in sam_lines(folder):
        if line[0] != "@":
            name, flag, _ = line.split("\t", 2)
            reads[name, int(flag) & (judge.FIRST | judge.SECOND)].append(line)
    return reads


def put_in_step(*folders: Path) -> list[Path]:
    """Gives the runs the same reads in the same order, with those that --no-unal dropped."""
    runs = [by_read(folder) for folder in folders]
    names = sorted({name for run in runs for name, _ in run})
    mates = (judge.FIRST, judge.SECOND) if any(mate for _, mate in runs[0]) else (0,)
    for folder, run in zip(folders, runs, strict=True):
        with (folder / "in-step").open("w") as out:
            for name, mate in ((name, mate) for name in names for mate in mates):
                flag = mate | judge.UNMAPPED | bool(mate)
                out.writelines(
                    run.get((name, mate)) or f"{name}\t{flag}\t*\t0\t0\t*\t*\t0\t0\t*\t*\n"
                )
    return [folder / "in-step" for folder in folders]


def places(sam: Path) -> dict[Key, list[judge.Record]]:
    found = defaultdict(list)
    for record in judge.parse(str(sam)):
        if record.mapped:
            found[record.name, record.flag & judge.SECOND].append(record)
    return found


def share_of_places(ours: Path, theirs: Path, cap: int) -> float:
    """Of Bowtie 2's places, for the reads for which neither aligner reached the cap."""
    mine, found, total = places(ours), 0, 0
    for read, records in places(theirs).items():
        if max(len(records), len(mine[read])) < cap:
            total += len(records)
            found += sum(
                any(
                    (r.contig, r.flag & judge.REVERSE) == (m.contig, m.flag & judge.REVERSE)
                    and abs(r.start - m.start) <= judge.TOLERANCE
                    for m in mine[read]
                )
                for r in records
            )
    return 100 * found / total


def share_alike(ours: Path, theirs: Path, fragments: int) -> float:
    """Of the input's records, those that are in both side files or in neither."""
    a, b = ({*judge.read_fastq(str(path))} for path in (ours, theirs))
    return 100 - 100 * len(a ^ b) / fragments


def wording(messages: str) -> str:
    return re.sub(r"[\d.]+", "0", messages)


def shortfalls(
    pipeline: Pipeline, ours: Path, theirs: Path, messages: list[str], fragments: int
) -> Iterator[str]:
    if wording(messages[0]) != wording(messages[1]):
        yield "standard error differs"
    names, their_names = (
        sorted(path.name for path in folder.iterdir()) for folder in (ours, theirs)
    )
    headers = [
        [line for line in sam_lines(folder) if re.match("@(?!PG)", line)]
        for folder in (ours, theirs)
    ]
    if names != their_names or headers[0] != headers[1]:
        yield "the files' names or the headers differ"
        return
    sams = put_in_step(ours, theirs)
    figures = judge.compare_runs(*map(str, sams))
    least = {
        figure: limits["local" in pipeline.command] for figure, limits in check.AGREEMENT.items()
    }
    if pipeline.cap:  # MAPQ means little then, and Bowtie 2's first record need not be its best.
        figures = {figure: figures[figure] for figure in ("templates", "better%", "worse%")}
        least = {}
    if pipeline.cap > 1:
        figures["places%"], least["places%"] = (
            share_of_places(sams[0], sams[1], pipeline.cap),
            LEAST_PLACES,
        )
    if side_files := [name for name in names if not name.endswith(".sam")]:
        figures["side_files%"] = min(
            share_alike(ours / name, theirs / name, fragments) for name in side_files
        )
        least["side_files%"] = LEAST_SIDE_FILE
    judge.show(pipeline.name, figures)
    yield from (
        f"{figure} is under {limit}" for figure, limit in least.items() if figures[figure] < limit
    )
    if figures["worse%"] > 0.05 + min(figures["better%"], 0.2):
        yield "a worse alignment too often"
    if figures.get("overconfident%", 0) > 1:
        yield "MAPQ 30 or more where Bowtie 2 doubts, too often"
