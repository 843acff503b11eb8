# What the benchmark scripts share: chrX, its index, and simulated reads, in a folder that is
# removed on exit.
#
# NVBIO_BIN   the folder of the programs (default: build/bin)
# NVBIO_CHRX  hs37chrXtrunc.fa.gz, the first 70 Mbp of human chrX (default: where Debian's package
#             smalt-examples puts it)
# NVBIO_WORK  where to make the folder (default: /dev/shm)
set -euo pipefail
bench=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
PATH=$(realpath -m "${NVBIO_BIN:-$bench/../build/bin}"):$PATH
work=$(mktemp -d "${NVBIO_WORK:-/dev/shm}/nvbio-bench.XXXXXX")
trap 'rm -rf "$work"' EXIT

# Makes $work/chrX.fa, the index $work/chrX, and $work/simulate.
make_chrx() {
    local source=${NVBIO_CHRX:-/usr/share/doc/smalt/test/data/hs37chrXtrunc.fa.gz}
    [[ -r $source ]] || {
        echo "no $source: install smalt-examples, or set NVBIO_CHRX" >&2
        exit 1
    }
    cc -O2 -fopenmp "$bench/yardstick/simulate.c" -o "$work/simulate"
    gzip -dc "$source" >"$work/chrX.fa"
    nvBWT --quiet "$work/chrX.fa" "$work/chrX"
}

# make_reads GENOME PROFILE FRAGMENTS: sets `reads` to the options that name them.
# shellcheck disable=SC2034  # The caller reads it.
make_reads() {
    rm -f "$work"/reads_[12].fq
    "$work/simulate" reads "$work/$1.fa" "$2" "$3" 1 "$work/reads"
    reads=(-U "$work/reads_1.fq")
    if [[ -e $work/reads_2.fq ]]; then reads=(-1 "$work/reads_1.fq" -2 "$work/reads_2.fq"); fi
}
