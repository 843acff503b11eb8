#!/usr/bin/env bash
# The programs under Bowtie 2's names, and real clients of Bowtie 2 on top of them.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

COMPAT=$NVBIO_BIN/compat

test_versions_as_pipelines_read_them() {
    local name
    expect_equal 2.5.4 "$("$COMPAT/bowtie2" --version | xargs | sed 's/^.*bowtie2-align-s version //; s/ .*$//')"
    expect_contains "$("$COMPAT/bowtie2" --version | sed -n 2p)" nvBowtie
    for name in bowtie2{,-build,-inspect}; do
        expect_equal 'version 2.5.4' "$("$COMPAT/$name" --version | head -n 1 | cut -d ' ' -f 2-)"
        expect_failure 'standard output' -- "$COMPAT/$name" --version >/dev/full
    done
    expect_contains "$("$COMPAT/bowtie2-build" --usage)" threads
}

test_builds_inspects_and_aligns_without_a_further_word() {
    plant 20
    "$COMPAT/bowtie2-build" -f ref.fa new --threads 2 --large-index >/dev/null 2>log
    "$COMPAT/bowtie2-inspect" -a 6000 new 2>>log | expect_same_files - ref.fa
    "$COMPAT/bowtie2" -x new -U 1.fq --quiet -S out.sam 2>>log
    expect_empty "$(<log)"
    expect_contains "$(grep '^@PG' out.sam)" $'ID:nvBowtie\tPN:nvBowtie'
    expect_same_files <(records -U 1.fq) <(grep -v '^@' out.sam)
}

test_times_in_the_words_of_bowtie2() {
    need_bowtie2
    plant 20
    messages() { "$1" -x index -U 1.fq -t -S out.sam 2>&1 | sed 's/00:00:[0-9]*/TIME/'; }
    expect_same_files <(messages bowtie2) <(messages "$COMPAT/bowtie2")
}

test_installed_links_survive_a_move() {
    need cmake
    [[ -e $NVBIO_BIN/../cmake_install.cmake ]] || skip 'the programs are not in their build folder'
    cmake --install "$NVBIO_BIN/.." --prefix first >/dev/null
    mv first moved
    plant 5
    moved/libexec/nvbio/compat/bowtie2-build -q ref.fa new
    expect_same_files <(records -U 1.fq) <(moved/libexec/nvbio/compat/bowtie2 -x new -U 1.fq --quiet --no-hd)
}

run_tests "$@"
