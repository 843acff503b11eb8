#!/usr/bin/env bash
# Compressed reads, as the usual programs make them.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

# damage FILE OFFSET: prints the file with one byte changed.
damage() {
    head -c "$2" "$1"
    head -c "$(($2 + 1))" "$1" | tail -c 1 | tr '\000-\377' '\125-\377\000-\124'
    tail -c "+$(($2 + 2))" "$1"
}

# check_packing NAME: the program of that name packs standard input.
check_packing() {
    need "$1"
    plant 40
    records -U 1.fq >plain.sam
    { head -n 50 1.fq | "$1" && "$1" </dev/null && tail -n +51 1.fq | "$1"; } >packed
    records -U packed >file.sam
    expect_same_files plain.sam file.sam
    records -U <(dd if=packed bs=3 status=none) >pipe.sam
    expect_same_files plain.sam pipe.sam

    head -c -3 packed >short
    expect_failure short "the $1 data is cut short" -- records -U short >/dev/null
    damage packed $(($(wc -c <packed) - 2)) >changed
    expect_failure changed "the $1 " -- records -U changed >/dev/null
    cat packed 1.fq >longer
    expect_failure longer 'followed by other bytes' -- records -U longer >/dev/null
}

test_gzip() { check_packing gzip; }
test_bzip2() { check_packing bzip2; }
test_zstd() { check_packing zstd; }
test_lz4() { check_packing lz4; }

# Noise in the names makes the file large, but leaves little to align.
noisy_reads() {
    awk 'BEGIN { for (state = 1; i < 600; i++) {
            printf "@r%d ", i
            for (j = 0; j < 900; j++) printf "%x", state = state * 16807 % 2147483647
            print "\nACGT\n+\nIIII" } }'
}

# unpack FILE: what nvBowtie makes of reads, on a GPU if there is one, and what nvBWT's threads make
# of a reference. These are the two uses of our own inflater.
unpack() {
    if [[ $1 == *.fa ]]; then
        NVBIO_LOG=debug nvBWT -q --device cpu --threads 8 -3 "$1" out 2>log || { tail -n 1 log >&2 && return 1; }
        cat out.[34].bt2
    else
        records -U "$1"
    fi
}

# check_maker PROGRAM OPTION...: with each option, a large file gives what its text does. Cut or
# changed at a seeded point, it gives an error, or again the same.
check_maker() {
    local option state=${#1} at kind inflated=0
    plant 1
    noisy_reads >plain.fq
    sed -n '1~4s/@\(.*\)/>\1\nACGT/p' plain.fq >plain.fa
    for kind in fq fa; do
        unpack plain.$kind >expected
        for option in "${@:2}"; do
            "$1" "$option" <plain.$kind >packed.$kind
            unpack packed.$kind >unpacked
            expect_same_files expected unpacked
            [[ $kind == fq ]] || inflated=$((inflated + $(matches -c 'inflating on' log)))
            state=$((state * 950706376 % 2147483647))
            at=$((100 + state % ($(wc -c <packed.$kind) - 200)))
            head -c "$at" packed.$kind >short.$kind
            expect_failure short 'cut short' -- unpack short.$kind >/dev/null
            damage packed.$kind "$at" >changed.$kind
            if unpack changed.$kind >unpacked 2>/dev/null; then
                expect_same_files expected unpacked
            else
                expect_failure changed -- unpack changed.$kind >/dev/null
            fi
        done
    done
    ((inflated > 0)) || fail 'ISA-L had every file'
}

by_7z() { 7z a -tgzip -si -so "$1" unused; }

test_files_from_gzip() { check_maker gzip -1 -9; }
test_files_from_pigz() { need pigz && check_maker pigz -0 -1 --independent; }
test_files_from_igzip() { need igzip && check_maker igzip -0 -1 -3; }
test_files_from_bgzip() { need bgzip && check_maker bgzip -l0 -l6; }
test_files_from_libdeflate() { need libdeflate-gzip && check_maker libdeflate-gzip -1 -9; }
test_files_from_7z() { need 7z && check_maker by_7z -mx1; }

test_gzip_that_starts_within_standard_input() {
    plant 1
    noisy_reads >reads.fq
    { echo title && gzip -1 <reads.fq; } >titled
    expect_same_files <(records -U reads.fq) <({ read -r && records -U -; } <titled)
}

test_zstd_with_skippable_frames_and_a_long_window() {
    need zstd
    plant 10
    printf '\x50\x2a\x4d\x18\x02\0\0\0hi' >skippable
    { cat skippable && zstd --long=28 <1.fq && cat skippable; } >packed
    expect_equal "$(records -U 1.fq)" "$(records -U packed)"
}

test_other_packings_are_named() {
    need xz
    plant 1
    xz 1.fq ref.fa
    expect_failure 1.fq.xz 'packed as xz' -- records -U 1.fq.xz
    expect_failure ref.fa.xz 'packed as xz' -- nvBWT -q ref.fa.xz other
    printf 'PK\3\4\24\0\0\0' >archive
    expect_failure archive 'packed as zip' -- records -U archive
}

test_archives_and_double_compression_are_named() {
    local format
    plant 1
    for format in gnu posix; do
        tar --format $format -cf reads.tar 1.fq
        expect_failure reads.tar 'tar archive' -- records -U reads.tar
        expect_failure 'tar archive' -- records -r -U <(gzip <reads.tar)
    done
    tar -czf ref.tgz ref.fa
    expect_failure ref.tgz 'tar archive' -- nvBWT -q ref.tgz other
    gzip <1.fq | gzip >twice.gz
    expect_failure twice.gz 'compressed twice, with gzip and then gzip' -- records -U twice.gz
    need bzip2
    expect_failure 'compressed twice, with bzip2 and then gzip' -- nvBWT -q <(bzip2 <ref.fa | gzip) other
}

test_bgzf_without_its_end_marker() {
    local warning='the BGZF data has no end marker'
    need bgzip
    plant 1
    noisy_reads | bgzip >whole.gz
    head -c -28 whole.gz >cut.gz
    expect_empty "$(records -U whole.gz,<(cat whole.gz) 2>&1 >expected.sam)"
    expect_contains "$(records -U cut.gz,whole.gz 2>&1 >out.sam)" "cut.gz: $warning"
    expect_same_files expected.sam out.sam
    expect_contains "$(records -1 whole.gz -2 - <cut.gz 2>&1 >/dev/null)" "-: $warning"
    expect_contains "$(records -U <(gzip <1.fq && dd if=cut.gz bs=999 status=none) 2>&1 >/dev/null)" "$warning"
    expect_empty "$(records -U <(cat cut.gz && gzip <1.fq) 2>&1 >/dev/null)"
    expect_empty "$(records -U cut.gz -u 5 2>&1 >/dev/null)"

    bgzip <ref.fa | head -c -28 >cut.fa.gz
    expect_contains "$(nvBWT -q cut.fa.gz other 2>&1)" "cut.fa.gz: $warning"
    expect_contains "$(nvBWT -q - other <cut.fa.gz 2>&1)" "$warning"
    expect_contains "$(nvBowtie --quiet -x cut.fa.gz -U 1.fq 2>&1 >/dev/null)" "cut.fa.gz: $warning"
    noisy_reads | sed -n '1~4s/@\(.*\)/>\1\nACGT/p' | bgzip | head -c -28 >large.fa.gz
    expect_contains "$(nvBWT -q -3 --threads 8 large.fa.gz other 2>&1)" "$warning"
    expect_empty "$(nvBWT -q <(bgzip <ref.fa) other 2>&1)"
}

run_tests "$@"
