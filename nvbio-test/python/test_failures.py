"""Bad arguments, warnings and Ctrl-C."""

import contextlib
import gc
import itertools
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import nvbio

ODD = [
    *(None, True, -1, 2**31, 2**64, 1.5, "", "A\0C", "\udc80", "é", "A" * 70000, b"\xff", object()),
    *(
        [],
        [None],
        [1],
        [""],
        ["A\0"],
        ["é"],
        ["ACGT"],
        ["AC", "GT"],
        [["A"]],
        ["A" * 70000],
        {"A": 1},
    ),
    *(np.zeros((2, 2)), np.array([], "S1"), np.array([["A"]]), np.array("A"), np.array(["é"])),
    np.array(["AAAA", "C", "GG"], "S")[::2],
]


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: nvbio.Aligner("absent"), OSError, "absent"),
        (lambda: nvbio.Aligner("index", locl=True), ValueError, "local"),
        (lambda: nvbio.Aligner("index", X="wide"), ValueError, "'wide' is not a whole number"),
        (lambda: nvbio.Aligner("index", phred64=True), ValueError, "phred64 applies only"),
        (lambda: nvbio.Aligner("index", min_mapq=30), ValueError, "min-mapq applies only"),
        (lambda: nvbio.Aligner("index", device=15), RuntimeError, "GPU"),
        (lambda: nvbio.Aligner("index", memory="1K", device="cpu"), MemoryError, "memory"),
        (lambda: nvbio.Aligner("index").map("ACGT", qualities="II"), ValueError, "quality"),
        (
            lambda: nvbio.Aligner("index").map_batch(["A"] * 5000 + ["A" * 70000]),
            ValueError,
            "read 5000 is longer",
        ),
        (lambda: nvbio.run(index="index", reads="genome.fa", output="o.sam"), ValueError, "FASTA"),
        (lambda: nvbio.build_index("absent.fa", "o"), OSError, "No such file"),
        (lambda: nvbio.align_pairs(["A!"], ["AC"]), ValueError, "!"),
    ],
)
def test_a_failure_has_the_librarys_message(call, kind, words):
    with pytest.raises(kind, match=words) as failure:
        call()
    assert isinstance(failure.value, nvbio.Error)


def test_no_argument_crashes(genome):
    aligner, one = nvbio.Aligner("index"), ["ACGT"]
    calls = [
        (aligner.map, {"sequence": "ACGT", "mate": "ACGT"}, "name qualities mate_qualities"),
        (
            aligner.map_batch,
            {"sequences": one, "mates": one},
            "names qualities mate_qualities with_text",
        ),
        (aligner.fetch, {"contig": "chr1"}, "start end"),
        (aligner.count, {"patterns": one}, "mismatches"),
        (aligner.locate, {"patterns": one}, "mismatches limit"),
        (
            nvbio.align_pairs,
            {"patterns": one, "texts": one},
            "mode alphabet match mismatch gap_open gap_extend band cigars device",
        ),
        (nvbio.Aligner, {"index": "index"}, "expected_reads threads k L dpad score_min"),
    ]
    for (function, usual, others), value in itertools.product(calls, ODD):
        for name in [*usual, *others.split()]:
            with contextlib.suppress(nvbio.Error, TypeError, ValueError, KeyError):
                function(**usual | {name: value})
    assert aligner.map(genome["chr1"][70:150])[0].position == 70


@pytest.mark.parametrize("kind", [list, np.array])
def test_a_zero_byte_does_not_cut_a_read_short(kind):
    with pytest.raises(ValueError, match="zero byte"):
        nvbio.Aligner("index").map_batch(kind(["AC\0GT"]))


def test_a_table_outlives_its_aligner(genome):
    table = nvbio.Aligner("index").map_batch([genome["chr1"][70:150]])
    gc.collect()
    assert table["position"].tolist() == [70]


def test_warnings_are_pythons(pairs):
    with pytest.warns(UserWarning, match="same file"):
        nvbio.run(index="index", reads=[("r1.fq.gz", "r1.fq.gz")], output="o.sam")


def test_ctrl_c_stops_a_job_and_leaves_no_file(pairs):
    code = """import signal, nvbio
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.
def tell(stage, done, total):
    if done:
        print(flush=True)
nvbio.run(index="index", reads="-", output="stopped.bam", progress=tell)"""
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with (
        subprocess.Popen(
            ["sh", "-c", "while cat 1.fq; do :; done"], stdout=subprocess.PIPE
        ) as feed,
        subprocess.Popen([sys.executable, "-c", code], stdin=feed.stdout, **pipes) as job,
    ):
        job.stdout.readline()
        job.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in job.communicate(timeout=60)[1]
    assert not list(Path().glob("stopped*"))
