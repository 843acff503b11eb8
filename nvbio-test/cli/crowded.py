#!/usr/bin/env python3
"""crowded.py SEED PAIRS ADAPTER: writes ref.fa, 1.fq, 2.fq, single.fq and regions.bed.

The reads are crowded with what trimming and duplicate marking find hard: short inserts, damaged
adapters, poor and poly-G ends, ties, swapped and lone mates, clips and optical neighbours.
"""

import random
import sys
from pathlib import Path

seed, pairs, adapter = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
rng = random.Random(seed)


def bases(count):
    return "".join(rng.choices("ACGT", k=count))


def flip(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def damage(text, errors):
    for _ in range(errors):
        at = rng.randrange(len(text))
        added, removed = rng.choice([(bases(1), 1), (bases(1), 0), ("", 1), ("N", 1)])
        text = text[:at] + added + text[at + removed :]
    return text


repeat = bases(400)
contigs = {
    "chr1": bases(9000) + repeat + bases(3000) + "N" * 30 + bases(4000),
    "empty": bases(50),
    "chr2": bases(3000) + repeat + bases(2000),
    "chrM": bases(700),
}


def stretch(size):
    contig = contigs[rng.choices(["chr1", "chr2", "chrM"], [8, 4, 1])[0]]
    size = min(size, len(contig))
    room = len(contig) - size
    # Few starts, so that reads of different pairs share ends.
    start = rng.choice([0, room] + [rng.randint(0, room) // 40 * 40] * 30)
    return contig[start : start + size]


def molecule():
    """What each mate would read if it went on for ever."""
    insert = stretch(rng.choice([rng.randint(0, 90), rng.randint(4, 14) * 20, 600]))
    kind = rng.randrange(16)
    other = {0: bases(90), 1: stretch(90), 2: insert[-70:]}.get(kind, flip(insert))
    return (insert, other) if rng.random() < 0.5 else (other, insert)


def read(template):
    if rng.random() < 0.15:  # --local clips it.
        template = flip(template[:4])[::-1] + template[4:]
    tail = rng.choice([adapter, adapter[: rng.randint(1, len(adapter))] + adapter])
    tail = damage(tail, rng.choice([0, 0, 1, 1, 2, 3]))
    length = rng.choice([75, 75, 75, rng.randint(1, 110)])
    text = (template + tail + rng.choice([bases(110), "G" * 110]))[:length]
    qualities = rng.choices(rng.choice(["I", "I", "I/0", "IIIF5"]), k=length)
    poor = min(rng.choice([0, 0, 0, rng.randint(1, 40)]), length)
    qualities[length - poor :] = rng.choices("#+456:I", k=poor)
    return f"{text}\n+\n{''.join(qualities)}\n"


def name(number, near):
    tile = rng.choice([1101, 1101, 1101, 1102, 40000])
    x, y = (at + rng.choice([0, 0, 50, 100, 101, 200, 300]) for at in near)
    forms = [f"M{number}:7:FC:1:{tile}:{x}:{y}", f"M{number}:1:{tile}:{x}:{y}#AC", f"SRR1.{number}"]
    return rng.choices([*forms, f"{forms[0]}:UMI"], [8, 1, 1, 1])[0]


files = {"1.fq": [], "2.fq": [], "single.fq": []}
number = 0
while len(files["1.fq"]) < pairs:
    mates, near = molecule(), (rng.choice([1000, 32700]), rng.choice([1000, 32700, 65500]))
    for _ in range(rng.choice([1, 1, 1, 2, 2, 3, 4, 12])):
        number += 1
        title = f"@{name(number, near)}"
        first, second = mates if rng.random() < 0.8 else mates[::-1]
        if rng.random() < 0.15:
            files["single.fq"].append(f"{title}\n{read(first)}")
        else:
            files["1.fq"].append(f"{title} 1:N:0:AC\n{read(first)}")
            files["2.fq"].append(f"{title} 2:N:0:AC\n{read(second)}")

order = rng.sample(range(len(files["1.fq"])), pairs)
for path, records in files.items():
    Path(path).write_text("".join(records if path == "single.fq" else (records[i] for i in order)))
Path("ref.fa").write_text("".join(f">{title}\n{text}\n" for title, text in contigs.items()))
starts = (rng.randint(1, 5000) for _ in range(12))
Path("regions.bed").write_text(
    "".join(
        f"chr{rng.randint(1, 2)}\t{start}\t{start + rng.choice([0, 1, 40, 300])}\n"
        for start in starts
    )
    + "chr2\t3000\t3400\n"
)
