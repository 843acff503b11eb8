"""variants.py SEED PAIRS LAYOUT INSERT: writes ref.fa, and pairs in 1.fq and 2.fq. The name of each
is its kind, its number, and what its first mate should get: CONTIG,POSITION,CIGAR for each part."""

import random
import sys

seed, pairs, layout, insert = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3], int(sys.argv[4])
rng = random.Random(seed)
READ, UNIQUE = 150, 30000


def noise(length: int) -> str:
    return "".join(rng.choices("ACGT", k=length))


def flip(bases: str) -> str:
    return bases.translate(str.maketrans("ACGT", "TGCA"))[::-1]


def change(bases: str, *places: int) -> str:
    return "".join(flip(base) if i in places else base for i, base in enumerate(bases))


one, two = noise(UNIQUE), noise(UNIQUE)
# The third contig has a copy of the first one's start, exact for 3,000 bases and then 1% apart.
copy = one[:3000] + change(one[3000:9000], *range(0, 6000, 100))
with open("ref.fa", "w") as fasta:
    fasta.write(f">one\n{one}\n>two\n{two}\n>copy\n{noise(50)}{copy}{'G' * 100}\n")


def differ(a: str, b: str) -> bool:
    """So that a junction has only one place."""
    return all(x != y for x, y in zip(a, b, strict=True))


def draw(kind: str) -> tuple[str, str, str] | None:
    """The first mate, the second as it lies on the genome, and the first one's parts."""
    low, high = {"exact": (0, 2000), "paralog": (3000, 8000)}.get(kind, (10000, 20000))
    at, size = rng.randrange(low, high), rng.randrange(insert * 9 // 10, insert * 11 // 10)
    read, mate, whole = one[at : at + READ], one[at + size - READ : at + size], f"one,{at + 1}"
    cut, gap, other = rng.randrange(40, 100), rng.randrange(1, 101), rng.randrange(100, 9000)
    if kind == "deletion" and one[at + cut - 1] != one[at + cut + gap - 1]:
        read = read[:cut] + one[at + cut + gap : at + gap + READ]
        return read, mate, f"{whole},{cut}M{gap}D{READ - cut}M"
    gap, added = (gap + 1) // 2, noise((gap + 1) // 2)
    if kind == "insertion" and cut < 70 and added[-1] != read[cut - 1]:
        read = read[:cut] + added + read[cut : READ - gap]
        return read, mate, f"{whole},{cut}M{gap}I{READ - cut - gap}M"
    cut = rng.randrange(85, 112)
    far = two[other : other + READ] if kind == "split" else flip(two[other : other + READ])
    if kind in ("split", "inverted") and differ(read[cut - 3 : cut + 3], far[cut - 3 : cut + 3]):
        rest = f"{cut}S{READ - cut}M" if kind == "split" else f"{READ - cut}M{cut}S"
        start = other + 1 + cut * (kind == "split")
        return read[:cut] + far[cut:], mate, f"{whole},{cut}M{READ - cut}S+two,{start},{rest}"
    tail = ("AGATCGGAAGAGC" + "G" * READ)[: READ - cut]
    if kind == "adapter" and differ(read[cut : cut + 5], tail[:5]):
        return read[:cut] + tail, flip(tail) + read[:cut], f"{whole},{cut}M{READ - cut}S"
    if kind == "variant":
        return change(read, 0, 40, 75, 110, READ - 1), mate, f"{whole},150M"
    if kind == "apart":
        return read, two[other : other + READ], f"{whole},150M"
    if kind == "lone":
        return read, noise(READ), f"{whole},150M"
    return (read, mate, f"{whole},150M") if kind in ("plain", "exact", "paralog") else None


KINDS = ["plain"] * 10 + ["deletion", "insertion", "split", "inverted", "variant", "apart", "lone"]
KINDS += ["exact", "paralog"] + ["adapter"] * (layout == "fr") if insert < 900 else []
with open("1.fq", "w") as first, open("2.fq", "w") as second:
    for number in range(pairs):
        kind = KINDS[number % len(KINDS)]
        while not (drawn := draw(kind)):
            pass
        up, down, parts = drawn
        up, down = flip(up) if layout == "rf" else up, flip(down) if layout == "fr" else down
        for out, bases in ((first, up), (second, down)):
            out.write(f"@{kind}:{number}:{parts}\n{bases}\n+\n{'I' * READ}\n")
