"""Reads the workflow's sample sheet."""

import csv
import re
import sys
from dataclasses import dataclass
from pathlib import Path

NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]*"  # It goes into file names and read groups.
# What SAM allows in PL.
PLATFORMS = re.compile(
    "CAPILLARY|DNBSEQ|ELEMENT|HELICOS|ILLUMINA|IONTORRENT|LS454|ONT|PACBIO|SINGULAR|SOLID|ULTIMA"
)


@dataclass
class Lane:
    files: list[str]
    library: str
    platform: str


Samples = dict[str, dict[str, Lane]]


def read_rows(path: str) -> list[tuple[int, list[str]]]:
    """The rows that are not blank, with their line numbers."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines(keepends=True)
    except UnicodeDecodeError:
        sys.exit(f"{path}: this is not UTF-8; save it as CSV UTF-8")
    except OSError as error:
        sys.exit(f"{path}: {error.strerror}")
    heading = next((line for line in lines if line.strip()), "")
    reader = csv.reader(lines, delimiter=max(",\t;", key=heading.count), skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return [(number, row) for number, row in rows if any(row)]


def sample_of(cells: dict[str, str]) -> str:
    """nf-core's sheets, which have no lanes, make each replicate a sample."""
    sample = cells.get("sample", cells.get("group", ""))
    replicate = "" if "lane" in cells else cells.get("replicate")
    return f"{sample}_REP{replicate}" if replicate else sample


def read_lanes(path: str) -> Samples:
    """Each sample's lanes. Exits if the sheet is at fault."""
    rows = read_rows(path)
    heading = [name.lower() for name in rows[0][1]] if rows else []
    if len(rows) < 2 or "fastq_1" not in heading or not {"sample", "group"} & set(heading):
        sys.exit(f"{path}: it needs a heading with sample and fastq_1, and a row for each lane")
    if odd := [
        name for name in heading if name.startswith("fastq") and name[5:] not in ("_1", "_2")
    ]:
        sys.exit(f"{path}: the column {odd[0]} should be fastq_1 or fastq_2")
    samples: Samples = {}
    taken: set[Path] = set()
    for number, row in rows[1:]:
        cells = dict.fromkeys(heading, "") | dict(zip(heading, row, strict=False))
        where, sample = f"{path}: line {number}", sample_of(cells)
        lanes = samples.setdefault(sample, {})
        lane = cells.get("lane", str(len(lanes) + 1))
        if any(row[len(heading) :]) or not cells["fastq_1"]:
            sys.exit(f"{where}: the cells do not fit the heading, or fastq_1 is empty")
        if not re.fullmatch(NAME, sample) or not re.fullmatch(NAME, lane):
            sys.exit(
                f"{where}: a sample and a lane are named with letters, digits and _ . + - only"
            )
        if lane in lanes:
            sys.exit(f"{where}: {sample} already has a lane {lane}")
        names = filter(None, (cells["fastq_1"], cells.get("fastq_2")))
        files = [(Path(path).parent / name).absolute() for name in names]
        for file in files:
            if file in taken or "," in str(file):
                sys.exit(f"{where}: {file} is listed twice, or has a comma in its path")
            taken.add(file)
        lanes[lane] = Lane(
            list(map(str, files)),
            cells.get("library") or sample,
            cells.get("platform") or "ILLUMINA",
        )
    return samples


def read_group(sample: str, name: str, lane: Lane) -> str:
    """A platform that SAM does not know, such as NovaSeq, is the machine's model."""
    platform = lane.platform.upper()
    maker = f"PL:{platform}" if PLATFORMS.fullmatch(platform) else f"PM:{lane.platform}"
    fields = ("@RG", f"ID:{sample}@{name}", f"SM:{sample}", f"LB:{lane.library}", maker)
    return r"\t".join(" ".join(field.split()).replace("\\", "\\\\") for field in fields)


def input_options(sample: str, lanes: dict[str, Lane]) -> list[str]:
    """nvBowtie's options for a sample's reads and read groups."""
    words = []
    for name, lane in lanes.items():
        flags = ("-1", "-2") if len(lane.files) == 2 else ("-U",)
        words += [word for option in zip(flags, lane.files, strict=True) for word in option]
        words += ["--read-group", read_group(sample, name, lane)]
    return words
