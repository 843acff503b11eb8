"""Holds the files of --stats and --report against the SAM file and the summary of the same run.

usage: check_report.py NAME [FASTQ...], for NAME.json, NAME.html, NAME.sam and NAME.log.
The FASTQ files, one for each mate, show how much was trimmed off the start of each read.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

Json = dict[str, Any]
PROPER, UNMAPPED, REVERSE, FIRST, SECOND, SECONDARY = 2, 4, 16, 64, 128, 256
TAGS = (
    "html head meta style title body h1 h2 p code header div b main section table tr th td "
    "dl dt dd br svg path text g rect ul li details summary"
)
ATTRIBUTES = (
    "lang charset name content http-equiv class colspan style viewBox role aria-label d x y "
    "width height text-anchor"
)


def expect(what: str, found: object, expected: object) -> None:
    if found != expected:
        sys.exit(f"{what}: expected {expected!r}, got {found!r}")


def read(path: str) -> str:
    """Each byte that is not UTF-8 becomes one U+FFFD."""
    text = Path(path).read_bytes().decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", "\ufffd", text)


def columns(cigar: str, md: str) -> Iterator[tuple[int, bool]]:
    """The place in SEQ of each base that faces a reference base, and whether they differ."""
    spelled = re.sub(r"\d+", lambda run: "=" * int(run[0]), re.sub(r"\^[A-Z]+", "^", md))
    faced = iter(spelled.replace("^", ""))
    row = 0
    for length, operation in re.findall(r"(\d+)([MIS=X])", cigar):
        if operation not in "IS":
            yield from ((at, next(faced) != "=") for at in range(row, row + int(length)))
        row += int(length)


def sequences_in(path: str) -> dict[str, str]:
    lines = read(path).split("\n")
    return {re.split("[/ ]", lines[i][1:])[0]: lines[i + 1] for i in range(0, len(lines) - 1, 4)}


def count_cycles(records: list[list[str]], originals: list[dict[str, str]], mate: int) -> Json:
    bases: Counter[int] = Counter()
    mismatches: Counter[int] = Counter()
    for r in records:
        flags, shown = int(r[1]), r[9]
        if bool(flags & SECOND) != mate:
            continue
        flipped = shown[::-1].translate(str.maketrans("ACGT", "TGCA"))
        start = (
            originals[mate][r[0]].index(flipped if flags & REVERSE else shown) if originals else 0
        )
        for row, differs in columns(r[5], tag(r, "MD")):
            cycle = start + (len(shown) - 1 - row if flags & REVERSE else row)
            bases[cycle] += 1
            mismatches[cycle] += differs
    cycles = range(max(bases, default=-1) + 1)
    return {"bases": [bases[c] for c in cycles], "mismatches": [mismatches[c] for c in cycles]}


def tag(record: list[str], name: str) -> str:
    return next(field[5:] for field in record[11:] if field[:2] == name)


def occurring(values: Iterator[int]) -> list[list[int]]:
    return sorted(map(list, Counter(min(value, 65535) for value in values).items()))


def check_records(stats: Json, sam: str, originals: list[dict[str, str]]) -> None:
    lines = [line.split("\t") for line in sam.split("\n")[:-1]]
    records = [r for r in lines if r[0][0] != "@" and not int(r[1]) & (UNMAPPED | SECONDARY)]
    proper = [r for r in records if int(r[1]) & PROPER and int(r[1]) & FIRST]
    reads = Counter(r[2] for r in records)
    contigs: list[Json] = [
        {"name": h[1][3:], "length": int(h[2][3:]), "reads": reads[h[1][3:]]}
        for h in lines
        if h[0] == "@SQ"
    ]
    listed = sorted((c for c in contigs if c["reads"]), key=lambda c: -c["reads"])[:100]
    for key, expected in {
        "aligned_reads": len(records),
        "mapq": occurring(int(r[4]) for r in records),
        "edit_distance": occurring(int(tag(r, "NM")) for r in records),
        "fragment_length": occurring(abs(int(r[8])) for r in proper),
        "cycles": [count_cycles(records, originals, mate) for mate in (0, 1)],
        "contigs": listed,
        "other_contigs": {
            "count": len(contigs) - len(listed),
            "reads": len(records) - sum(c["reads"] for c in listed),
        },
    }.items():
        expect(key, stats[key], expected)
    pairs, singles, mates = stats["pairs"], stats["single_reads"], stats["other_mates"]
    found = Counter(
        CP=2 * (pairs["concordant_once"] + pairs["concordant_repeatedly"]),
        DP=2 * pairs["discordant"],
        UP=mates["once"] + mates["repeatedly"],
        UU=singles["once"] + singles["repeatedly"],
    )
    expect("outcomes", +found, Counter(tag(r, "YT") for r in records))


def check_summary(stats: Json, log: str) -> None:
    """Records do not show whether a pair aligned more than once."""

    def count(indent: int, words: str) -> int:
        line = re.search(rf"^ {{{indent}}}(\d+) (\(.*\) )?{words}", log, re.MULTILINE)
        return int(line[1]) if line else 0

    often = {"unaligned": "0 times", "once": "exactly 1 time", "repeatedly": ">1 times"}
    for key, indent in ("single_reads", 4), ("other_mates", 8):
        expect(key, stats[key], {k: count(indent, f"aligned {v}") for k, v in often.items()})
    pairs = {
        "concordant_once": count(4, "aligned concordantly exactly"),
        "concordant_repeatedly": count(4, "aligned concordantly >1"),
        "discordant": count(6, "aligned discordantly"),
        "neither": count(4, "pairs aligned 0 times"),
    }
    expect("pairs", stats["pairs"], pairs)
    expect("reads", stats["reads"], count(0, "reads") + count(2, "were paired"))


def text_of(element: ElementTree.Element) -> str:
    return "".join(element.itertext())


def as_shown(name: str) -> str:
    pictures = {c: 0x2400 + c for c in range(32)} | {127: 0x2421}
    return name.translate(pictures | dict.fromkeys([*range(128, 160), 0xFFFE, 0xFFFF], 0xFFFD))


def check_plot(section: ElementTree.Element, parts: dict[int, int], wholes: dict[int, int]) -> None:
    """With no wholes, each bar is a share of all the parts."""
    left_out = re.search(r"Not drawn: (\d+)", text_of(section).replace(",", ""))
    total = int(left_out[1]) if left_out else 0
    for title in section.iter("title"):
        bar = re.search(r"(\d+)(?: to (\d+))?: (\d+) of (\d+)", text_of(title).replace(",", ""))
        assert bar
        values = range(int(bar[1]), int(bar[2] or bar[1]) + 1)
        whole = sum(wholes[v] for v in values) if wholes else sum(parts.values())
        expect(bar[0], (int(bar[3]), int(bar[4])), (sum(parts.get(v, 0) for v in values), whole))
        total += int(bar[3])
    expect("the sum of a plot", total, sum(parts.values()))


def rows_of(section: ElementTree.Element, cells: int) -> list[list[str]]:
    return [[text_of(cell) for cell in row[:cells]] for row in section.iterfind(".//tr[td]")]


def check_sample(
    stats: Json, page: ElementTree.Element, sections: dict[str, ElementTree.Element]
) -> None:
    expect("sample", text_of(page.findall(".//h1")[0]), as_shown(stats["sample"]))
    expect("findings", [text_of(item) for item in page.iter("li")], stats["findings"])
    tiles = {tile[0].tail: tile[0].text for tile in page.iterfind(".//header/div")}
    if stats["depth"] >= 0.005:
        expect("depth", tiles[" mean depth"], f"{stats['depth']:.2f}\u00d7")
    if stats["mitochondrial_reads"]:
        share = stats["mitochondrial_reads"] / stats["aligned_reads"]
        expect("mitochondrial", tiles[" mitochondrial"], f"{share:.2%}")
    if d := stats.get("duplicates"):
        rate = (d["singles"] + 2 * d["pairs"]) / (d["examined_singles"] + 2 * d["examined_pairs"])
        expect("duplicates", tiles[" duplicates"], f"{rate:.2%}")
    if stats["fates"]["written"] < stats["input_reads"]:
        shown = [row[1] for row in rows_of(sections["Where the reads went"], 2)]
        expect("fates", shown, [f"{count:,}" for count in stats["fates"].values() if count])
    expect("details", len(page.findall(".//details/section")), 2)


def check_page(stats: Json, page: ElementTree.Element) -> None:
    for element in page.iter():
        assert element.tag in TAGS.split() and set(element.attrib) <= set(ATTRIBUTES.split())
    assert not re.search(r"url\(|@import", text_of(page.findall(".//style")[0]))
    sections = {text_of(s[0]): s for s in page.iter("section")}
    for key, title in {
        "mapq": "Mapping quality",
        "edit_distance": "Edit distance",
        "fragment_length": "Fragment length",
    }.items():
        if stats[key]:
            check_plot(sections[title], dict(stats[key]), {})
    plots = [s for title, s in sections.items() if title.startswith("Mismatches by cycle")]
    for plot, mate in zip(plots, (m for m in stats["cycles"] if m["bases"]), strict=True):
        check_plot(plot, dict(enumerate(mate["mismatches"], 1)), dict(enumerate(mate["bases"], 1)))

    check_sample(stats, page, sections)
    order = "once", "repeatedly", "unaligned"
    groups = [list(stats["pairs"].values())]
    groups += [[stats[key][k] for k in order] for key in ("other_mates", "single_reads")]
    outcomes = [f"{count:,}" for group in groups if any(group) for count in group]
    expect("outcomes", [row[1] for row in rows_of(sections["Outcomes"], 2)], outcomes)
    if stats["contigs"]:
        rows = [
            [as_shown(c["name"]), f"{c['length']:,}", f"{c['reads']:,}"] for c in stats["contigs"]
        ]
        expect("contigs", rows_of(sections["Aligned reads by contig"], 3), rows)
    stages = [[stage, f"{seconds:.3f}"] for stage, seconds in stats["stage_seconds"].items()]
    expect("stages", rows_of(sections["Time per stage"], 2), stages)
    inputs = [path for source in stats["inputs"] for path in source]
    names = [*stats["command"], stats["index"], *inputs, *stats["devices"]]
    found = [text_of(code) for code in sections["Run"].iter("code") if code.text != " "]
    expect("names", found, list(map(as_shown, names)))


def main(name: str, *fastqs: str) -> None:
    stats = json.loads(Path(f"{name}.json").read_text(encoding="utf-8"))
    expect("format", (stats["format"], stats["version"]), ("nvBowtie-stats", 1))
    check_records(stats, read(f"{name}.sam"), list(map(sequences_in, fastqs)))
    check_summary(stats, read(f"{name}.log"))
    check_page(stats, ElementTree.parse(f"{name}.html").getroot())


if __name__ == "__main__":
    main(*sys.argv[1:])
