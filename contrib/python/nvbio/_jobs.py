"""Whole jobs, as the programs run them."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from nvbio import _native

Path = str | os.PathLike[str]
Progress = Callable[[str, int, int], object]
ALIGN, INDEX = 0, 1
_Result = TypeVar("_Result")


def as_word(value: object) -> bytes:
    if isinstance(value, tuple):
        return b",".join(map(as_word, value))
    if isinstance(value, str | bytes | os.PathLike):
        return os.fsencode(value)
    return str(int(value) if isinstance(value, bool) else value).encode()


def make_job(kind: int, options: Mapping[str, object]) -> _native.Job:
    job = _native.Job(kind)
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None:
                job.set(name.replace("_", "-"), None if value is True else as_word(value))
    return job


def watch(
    job: _native.Job, work: Callable[[], _Result], progress: Progress | None = None
) -> _Result:
    """Does the work on another thread, since only the main one can notice Ctrl-C."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        try:
            while True:
                has_ended = wait([future], timeout=0.1).done
                lines, stage, done, total = job.news()
                for line in lines:
                    warnings.warn(line, stacklevel=3)
                if progress and stage:
                    progress(stage, done, total)
                if has_ended:
                    return future.result()
        finally:
            if not future.done():
                job.cancel()


def listed(path: Path) -> Path:
    if "," in os.fsdecode(path):
        raise ValueError(f"{os.fsdecode(path)}: an input's path cannot hold a comma")
    return path


def figures(job: _native.Job) -> dict[str, float]:
    return {name: x if "seconds" in name else int(x) for name, x in job.statistics().items()}


def run(
    *,
    index: Path,
    output: Path,
    reads: Path | Iterable[Path | tuple[Path, Path]] = (),
    progress: Progress | None = None,
    **options: object,
) -> dict[str, float]:
    """Runs nvBowtie, and returns its statistics, such as "reads" and "aligned_reads".

    `reads` lists files of single reads, and tuples of two files of mates. Any option of nvBowtie is
    a keyword. `progress` gets the stage, how much of it is done, and its total or 0.
    """
    job = make_job(ALIGN, {"index": index, "output": output, **options})
    for entry in [reads] if isinstance(reads, str | os.PathLike) else reads:
        paths = list(entry) if isinstance(entry, tuple | list) else [entry]
        if len(paths) not in (1, 2):
            raise ValueError("an input is one file, or two of mates")
        for flag, path in zip("U" if len(paths) == 1 else "12", paths, strict=True):
            job.set(flag, as_word(listed(path)))
    watch(job, job.run, progress)
    return figures(job)


def build_index(
    reference: Path, prefix: Path, *, progress: Progress | None = None, **options: object
) -> dict[str, float]:
    """Writes the index of a FASTA file, as nvBWT does and with its options.

    Returns the numbers of "bases" and "contigs".
    """
    job = make_job(INDEX, {"reference": listed(reference), "index": prefix, **options})
    watch(job, job.run, progress)
    return figures(job)
