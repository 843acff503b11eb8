"""Reads the workflow's sample sheet."""

import csv
import re
import sys
from pathlib import Path

NAME = r"[A-Za-z0-9][A-Za-z0-9_.+-]*"  # It goes into file names and read groups.
COLUMNS = ("sample", "lane", "fastq_1")


def read_rows(path: str) -> list[tuple[int, list[str]]]:
    """The rows that are not blank, with their line numbers."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        sys.exit(f"{path}: this is not UTF-8; save it as CSV UTF-8")
    except OSError as error:
        sys.exit(f"{path}: {error.strerror}")
    heading = next((line for line in lines if line.strip()), "")
    reader = csv.reader(lines, delimiter=max(",\t;", key=heading.count), skipinitialspace=True)
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return [(number, row) for number, row in rows if any(row)]


def read_lanes(path: str) -> dict[str, dict[str, list[str]]]:
    """Each sample's lanes, and each lane's one or two files. Exits if the sheet is at fault."""
    rows = read_rows(path)
    heading = [name.lower() for name in rows[0][1]] if rows else []
    if len(rows) < 2 or not set(COLUMNS) <= set(heading):
        sys.exit(f"{path}: it needs a heading with {', '.join(COLUMNS)}, and a row for each lane")
    if odd := [
        name for name in heading if name.startswith("fastq") and name[5:] not in ("_1", "_2")
    ]:
        sys.exit(f"{path}: the column {odd[0]} should be fastq_1 or fastq_2")
    samples: dict[str, dict[str, list[str]]] = {}
    taken: set[Path] = set()
    for number, row in rows[1:]:
        cells, where = dict(zip(heading, row, strict=False)), f"{path}: line {number}"
        sample, lane, first = (cells.get(column, "") for column in COLUMNS)
        if any(row[len(heading) :]) or not first:
            sys.exit(f"{where}: the cells do not fit the heading, or fastq_1 is empty")
        if not re.fullmatch(NAME, sample) or not re.fullmatch(NAME, lane):
            sys.exit(
                f"{where}: a sample and a lane are named with letters, digits and _ . + - only"
            )
        if lane in samples.setdefault(sample, {}):
            sys.exit(f"{where}: {sample} already has a lane {lane}")
        files = [
            (Path(path).parent / name).absolute() for name in (first, cells.get("fastq_2")) if name
        ]
        for file in files:
            if file in taken or "," in str(file):
                sys.exit(f"{where}: {file} is listed twice, or has a comma in its path")
            taken.add(file)
        samples[sample][lane] = list(map(str, files))
    return samples
