"""A genome with a repeat, and reads from it, in the folder where the tests run."""

import gzip
import os
import random
import sys
from pathlib import Path

import pytest

import nvbio


def draw_read(draw, text):
    letters = [base if draw.random() > 0.02 else draw.choice("ACGTN") for base in text]
    if draw.random() < 0.2:
        del letters[50 : 50 + draw.randint(1, 3)]
    if draw.random() < 0.1:
        draw.shuffle(letters)
    return "".join(letters), "".join(draw.choices("#5I", k=len(letters)))


@pytest.fixture(scope="session", autouse=True)
def genome(tmp_path_factory):
    os.chdir(tmp_path_factory.mktemp("work"))
    os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    draw = random.Random(1)
    first = "".join(draw.choices("ACGT", k=20000))
    contigs = {"chr1": first, "chr2": first[5000:8000] + "N" * 9 + first[::-1]}
    Path("genome.fa").write_text("".join(f">{name} x\n{text}\n" for name, text in contigs.items()))
    nvbio.build_index("genome.fa", Path("index"), ftabchars=6)
    return contigs


@pytest.fixture(scope="session")
def pairs(genome):
    """For each, its name and then both mates' letters and qualities. They fill several threads."""
    draw, text, made = random.Random(2), genome["chr1"], []
    for number in range(2500):
        at = draw.randrange(len(text) - 400)
        down = text[at + 200 : at + 300][::-1].translate(str.maketrans("ACGT", "TGCA"))
        made.append((f"r{number}", *draw_read(draw, text[at : at + 100]), *draw_read(draw, down)))
    for mate in (1, 2):
        records = [f"@{p[0]}\n{p[2 * mate - 1]}\n+\n{p[2 * mate]}\n" for p in made]
        Path(f"{mate}.fq").write_text("".join(records))
        Path(f"r{mate}.fq.gz").write_bytes(gzip.compress("".join(records[:200]).encode()))
    return made
