"""The Bowtie 2 command lines of real pipelines, and inputs that suit each."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from aligners import THREADS
from workloads import Timing, Workloads, timed


@dataclass(frozen=True)
class Pipeline:
    name: str
    reads: str  # A profile of simulate.c's, and perhaps `bisulfite`.
    command: (
        str  # For sh: $1 and $2 are the mates, $I the index, $L its .bt2l twin, $N the threads.
    )
    cap: int = 0  # Its -k.
    cost: int = 1  # A slow one gets this many times fewer reads.

    @property
    def mates_used(self) -> int:
        return self.command.count("$1") + self.command.count("$2")


PAIRS = "-x $I -1 $1 -2 $2"
CUT_AND_RUN = "--end-to-end --very-sensitive --no-mixed --no-discordant --phred33 -I 10 -X 700"
METAPHLAN = "--seed 1992 --quiet --no-unal --very-sensitive -S - -U - -x $I -p $N"
PIPELINES = (
    Pipeline(
        "nf-core modules", "wgs", f"bowtie2 {PAIRS} --threads $N --un-conc-gz P.unmapped.fastq.gz"
    ),
    Pipeline("nf-core chipseq", "chip", "bowtie2 -x $I -U $1 --threads $N --rg-id P --rg SM:P"),
    Pipeline("nf-core atacseq", "atac", f"bowtie2 {PAIRS} --threads $N --rg-id P --rg SM:P"),
    Pipeline("nf-core cutandrun", "atac", f"bowtie2 {PAIRS} --threads $N {CUT_AND_RUN}"),
    Pipeline(
        "nf-core cutandrun, spike-in",
        "atac",
        f"bowtie2 {PAIRS} --threads $N {CUT_AND_RUN} --no-overlap --no-dovetail",
    ),
    Pipeline(
        "nf-core mag",
        "wgs",
        "bowtie2 -p $N -x $L -1 $1 -2 $2 --very-sensitive"
        " --un-conc-gz P.unmapped_%.fastq.gz --al-conc-gz P.mapped_%.fastq.gz",
    ),
    Pipeline("ENCODE ATAC", "atac", f"bowtie2 -k 5 -X2000 --mm --threads $N {PAIRS}", 5, cost=2),
    Pipeline(
        "KneadData",
        "wgs",
        "bowtie2 --threads $N -x $I -S out.sam --no-head -U $1,$2,$1 --reorder",
    ),
    Pipeline("MetaPhlAn", "wgs", f"cat $1 | bowtie2 {METAPHLAN}"),
    Pipeline("MetaPhlAn, FASTA", "wgs", f"cat $1.fa | bowtie2 {METAPHLAN} -f"),
    Pipeline("HUMAnN", "wgs", "bowtie2 -f -x $I -U $1.fa -S out.sam -p $N --very-sensitive"),
    Pipeline("hostile", "wgs", f"bowtie2 {PAIRS} -k 1 --mm -p $N", 1),
    Pipeline(
        "Bismark",
        "wgs bisulfite",
        "bowtie2 -q --score-min L,0,-0.2 -N 1 -p $N --reorder --ignore-quals --norc"
        f" --no-mixed --no-discordant --dovetail --maxins 500 {PAIRS}",
        cost=4,
    ),
    Pipeline(
        "RSEM",
        "wgs",
        "bowtie2 -q --phred33 --sensitive --dpad 0 --gbar 99999999 --mp 1,1 --np 1"
        f" --score-min L,0,-0.1 -I 1 -X 1000 --no-mixed --no-discordant -p $N -k 200 {PAIRS}",
        200,
        cost=10,
    ),
    Pipeline(
        "HiC-Pro",
        "wgs",
        "bowtie2 --very-sensitive -L 30 --score-min L,-0.6,-0.2 --end-to-end --reorder"
        " --un P.unmap.fastq --rg-id BMG --rg SM:x --phred33-quals -p $N -x $I -U $1",
    ),
    Pipeline(
        "FastQ Screen",
        "wgs",
        "bowtie2 -k 2 --very-fast-local --no-hd --no-unal -p $N -x $I -U $1",
        2,
    ),
    Pipeline(
        "Woltka",
        "wgs",
        "bowtie2 -k 16 --np 1 --mp 1,1 --rdg 0,1 --rfg 0,1 --score-min L,0,-0.05"
        f" --no-head --no-unal -p $N {PAIRS}",
        16,
        cost=4,
    ),
)


def shell(command: str, *files: Path) -> None:
    subprocess.run(["sh", "-ec", command, "sh", *files], check=True)


@dataclass
class Inputs:
    """Indexes are built through the links in `compat`, as pipelines build them."""

    workloads: Workloads
    compat: Path

    def index(self, is_bisulfite: bool, suffix: str) -> Path:
        fasta = self.workloads.chrx()
        if is_bisulfite:
            command = ("sed", "/^>/!y/Cc/Tt/", fasta)
            fasta = self.workloads.made(
                "chrX-CT.fa", lambda out: subprocess.run(command, stdout=out, check=True)
            )
        prefix = fasta.with_name(f"{fasta.stem}-{suffix}")
        if not Path(f"{prefix}.rev.2.{suffix}").exists():
            large = ["--large-index"] * (suffix == "bt2l")
            timed(self.compat / "bowtie2-build", "-f", fasta, prefix, "--threads", THREADS, *large)
        return prefix

    @contextmanager
    def reads(self, kind: str, fragments: int, seed: int) -> Iterator[list[Path]]:
        with self.workloads.reads(self.workloads.chrx(), kind.split()[0], fragments, seed) as files:
            if "bisulfite" in kind:
                shell("sed -i '2~4y/C/T/' \"$1\" & sed -i '2~4y/G/A/' \"$2\"; wait $!", *files)
            yield files

    def run(
        self,
        pipeline: Pipeline,
        programs: Path,
        files: list[Path],
        folder: Path,
        *,
        keeps_output: bool = True,
        hides_gpu: bool = False,
    ) -> Timing:
        """Runs it in `folder`, where standard output goes to stdout.sam."""
        if "$1.fa" in pipeline.command and not Path(f"{files[0]}.fa").exists():
            shell('sed -n \'1~4s/^@/>/p;2~4p\' "$1" >"$1.fa"', files[0])
        is_large = "$L" in pipeline.command
        index = self.index("bisulfite" in pipeline.reads, "bt2l" if is_large else "bt2")
        settings = [
            f"PATH={programs}:{os.environ['PATH']}",
            f"{'L' if is_large else 'I'}={index}",
            f"N={THREADS}",
        ]
        settings += ["CUDA_VISIBLE_DEVICES="] * hides_gpu
        folder.mkdir()
        command = f"{pipeline.command} >{'stdout.sam' if keeps_output else os.devnull}"
        return timed("env", "-C", folder, *settings, "sh", "-c", command, "sh", *files)
