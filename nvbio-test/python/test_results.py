"""The installed package against nvBowtie, naive searches and its manual."""

import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas
import pytest

import nvbio

MANUAL = Path(__file__).parents[2] / "docs" / "python.md"
MODES = [
    ({}, []),
    ({"local": True, "k": 3, "mp": (5, 1)}, ["--local", "-k", "3", "--mp", "5,1"]),
    ({"variant_calling": True, "xeq": False}, ["--variant-calling"]),
]


def sam(*arguments):
    command = ["nvBowtie", "-x", "index", "--quiet", "--no-hd", "--device", "cpu", *arguments]
    for line in subprocess.check_output(command, text=True).splitlines():
        fields = line.split("\t")
        yield fields, {tag[:2]: tag[5:] for tag in fields[11:]}


def as_row(fields, tags):
    place = {"*": -1, "chr1": 0, "chr2": 1}
    return {
        "read": int(fields[0][1:]),
        "flags": int(fields[1]),
        "contig": place[fields[2]],
        "position": int(fields[3]) - 1,
        "mapq": int(fields[4]),
        "cigar": fields[5].strip("*"),
        "mate_contig": place[fields[2 if fields[6] == "=" else 6]],
        "mate_position": int(fields[7]) - 1,
        "fragment_length": int(fields[8]),
        "MD": tags.get("MD", ""),
        **{tag: int(tags[tag]) if tag in tags else None for tag in ("AS", "XS", "YS", "NM")},
    }


@pytest.mark.parametrize(("options", "words"), MODES)
def test_a_batch_equals_nvbowtie(pairs, options, words):
    names, first, first_qualities, second, second_qualities = zip(*pairs, strict=True)
    aligner = nvbio.Aligner("index", threads=3, **options)
    common = {"names": names, "qualities": np.array(first_qualities), "with_text": True}
    for table, files in (
        (aligner.map_batch(np.array(first, "S"), **common), ["-U", "1.fq"]),
        (
            aligner.map_batch(iter(first), second, mate_qualities=second_qualities, **common),
            ["-1", "1.fq", "-2", "2.fq"],
        ),
    ):
        expected = [as_row(*record) for record in sam(*files, *words)]
        assert {name: column.tolist() for name, column in table.items()} == {
            name: [row[name] for row in expected] for name in expected[0]
        }
        assert len(pandas.DataFrame(table)) == len(expected)


def test_single_calls_on_many_threads_equal_nvbowtie(pairs):
    aligner = nvbio.Aligner("genome.fa")
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(
            lambda p: aligner.map(p[1], p[3], name=p[0], qualities=p[2], mate_qualities=p[4]),
            pairs[:300],
        )
    expected = [
        (
            *(int(f[1]) >> 7, int(f[1]), f[2], int(f[3]) - 1),
            int(f[3]) - 1 + sum(map(int, re.findall(r"(\d+)[MD]", f[5]))),
            *(int(f[4]), f[5], int(tags["AS"]), int(tags["XS"]) if "XS" in tags else None),
            *(int(tags["NM"]), tags["MD"], int(f[8])),
        )
        for f, tags in sam("-1", "1.fq", "-2", "2.fq", "-u", "300")
        if "AS" in tags
    ]
    assert [hit for hits in found for hit in hits] == expected


def test_a_job_equals_nvbowtie(pairs):
    stages = set()
    stats = nvbio.run(
        index="index",
        reads=[("1.fq", Path("2.fq")), "r1.fq.gz"],
        output="job.sam",
        no_hd=True,
        sort=True,
        progress=lambda stage, done, total: stages.add(stage),
    )
    expected = [fields for fields, _ in sam("-1", "1.fq", "-2", "2.fq", "-U", "r1.fq.gz", "--sort")]
    assert [line.split("\t") for line in Path("job.sam").read_text().splitlines()] == expected
    assert stats["aligned_reads"] == sum(fields[5] != "*" for fields in expected)
    assert "sorting" in stages


def test_an_aligner_takes_a_servers_index(genome):
    name = f"python {Path.cwd()}"
    with subprocess.Popen(["nvFM-server", "index", name], stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            aligner = nvbio.Aligner(name)
        finally:
            server.terminate()
    assert aligner.map(genome["chr1"][70:150])[0].position == 70
    assert aligner.count([genome["chr1"][5000:5040]]).tolist() == [2]


def test_fetching_and_searching_equal_python(genome):
    aligner = nvbio.Aligner("index")
    assert {name: aligner.fetch(name) for name in aligner.contigs} == genome
    patterns = [genome["chr1"][at : at + 7] for at in range(4990, 5010)]
    patterns.append(genome["chr1"][-4:] + genome["chr2"][:20])
    expected = [
        (number, contig, found.start())
        for number, pattern in enumerate(patterns)
        for contig, text in enumerate(genome.values())
        for found in re.finditer(f"(?={pattern})", text)
    ]
    table = aligner.locate(patterns)
    assert (
        sorted(zip(table["pattern"], table["contig"], table["position"], strict=True)) == expected
    )
    assert aligner.count(patterns).tolist() == [sum(e[0] == n for e in expected) for n in range(21)]


def test_pairs_of_strings():
    costs = {"match": 0, "mismatch": 1, "gap_open": 0, "gap_extend": 1}
    table = nvbio.align_pairs(
        ["kitten", ""], ["sitting", "abc"], mode="global", alphabet="text", **costs
    )
    assert (table["score"].tolist(), table["cigar"].tolist()) == ([-3, -3], ["6M1D", "3D"])
    assert nvbio.align_pairs(["WW"], ["AWWA"], alphabet="protein", cigars=False)["score"] == [22]


def test_the_manuals_examples_print_what_it_says(pairs):
    code = "".join(re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S))
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == " ".join(re.findall(r"^# (.*)", code, re.M)).split()


@pytest.mark.parametrize(
    "name", ["nvBowtie", "nvBWT", "nvFM-server", "nvbio-aln-diff", "nvSetBWT", "nvLighter"]
)
def test_the_programs_are_installed(name):
    assert Path(shutil.which(name)).parent == Path(sys.executable).parent
    assert (
        subprocess.check_output([name, "--version"], text=True)
        == f"{name} version {nvbio.__version__}\n"
    )
