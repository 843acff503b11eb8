#!/usr/bin/env bash
# Duplicates against Picard, and read groups and the ms tag against samtools.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/oracles.bash"

PAIRS=(-1 1.fq -2 2.fq)

group() { printf '%s\n' --read-group "@RG\\tID:$1\\tSM:s${2:+\\tLB:$2}"; }

# Cuts the pairs into a1.fq, a2.fq, b1.fq and so on.
cut_into_lanes() {
    for mate in 1 2; do split -a 1 -l "$((4 * $1))" --additional-suffix $mate.fq $mate.fq ''; done
}

test_pairs_and_single_reads() {
    crowd 1 6000
    like_picard 100 --trim --local --dovetail "${PAIRS[@]}" -U single.fq
    expect_contains "$(<ours.txt)" optical_sets CoverageMult
}

test_libraries_and_secondary_records() {
    local groups
    crowd 2 6000
    cut_into_lanes 1500
    mapfile -t groups < <(group 1 b && group 2 a && group 3 b && group 4 && group 5 b)
    like_picard 2500 --trim -k 2 -1 a1.fq,b1.fq,c1.fq,d1.fq -2 a2.fq,b2.fq,c2.fq,d2.fq -U single.fq "${groups[@]}"
    expect_equal 'Unknown a b' "$(sed -n 8,10p ours.txt | cut -f 1 | cut -d ' ' -f 1 | xargs)"
}

test_libraries_of_an_unaligned_bam() {
    crowd 3 2000
    cut_into_lanes 1000
    for lane in a b; do samtools import -r ID:$lane -r LB:$lane -r SM:s -1 ${lane}1.fq -2 ${lane}2.fq -o $lane.bam; done
    samtools merge -n both.bam a.bam b.bam
    like_picard 100 --trim --no-unal -b both.bam --align-paired-reads --preserve-tags
    expect_equal 'a b' "$(sed -n 8,9p ours.txt | cut -f 1 | xargs)"
}

test_single_reads_alone() {
    crowd 4 2000
    like_picard 100 --local -U 1.fq
}

test_all_records_of_a_template_go_together() {
    crowd 5 2000
    local run=(nvBowtie -x index --quiet --trim -k 3 --sort "${PAIRS[@]}")
    "${run[@]}" --mark-duplicates -S marked.bam
    samtools view -f 0x400 -F 0x904 marked.bam >duplicates.sam
    expect_same_files <(without_names duplicates.sam marked.bam) <(samtools view -F 0x400 marked.bam)
    (($(samtools view -c -f 0x500 marked.bam) && $(samtools view -c -f 0x404 marked.bam))) || fail 'too few kinds'
    for format in bam cram sam; do
        "${run[@]}" --remove-duplicates -S removed.$format
        expect_same_files <(samtools view -F 0x400 marked.bam | cut -f 1-11) <(samtools view removed.$format | cut -f 1-11)
    done
    samtools index -o samtools.bai removed.bam
    expect_same_files <(samtools view -X removed.bam samtools.bai chr2:100-900) <(samtools view removed.bam chr2:100-900)
}

test_memory_threads_and_mixed_input_change_nothing() {
    crowd 6 30000
    paste <(paste - - - - <1.fq) <(paste - - - - <2.fq) | cut -f 1,2,4,6,8 | cat - <(paste - - - - <single.fq | cut -f 1,2,4) |
        cut -c 2- | shuf --random-source 1.fq >mixed.tab5
    outputs() {
        nvBowtie -x index --quiet --trim --tab5 mixed.tab5 --sort --remove-duplicates --min-mapq 2 --duplicate-metrics m.txt \
            --coverage out.bw --fragments out.gz -S out.bam "$@"
        samtools view out.bam && grep -v '^# ' m.txt && zcat out.gz && cksum <out.bw
    }
    outputs -p 1 >ample
    NVBIO_LOG=debug outputs -p 3 --memory 12M >scant 2>log
    grep -Eq 'and [1-9][0-9]*K in the temporary file' log || fail 'nothing was spilled'
    expect_same_files ample scant
}

test_a_pile_at_one_place() {
    crowd 7 1
    awk -v bases="$(sed -n 2p ref.fa | cut -c 101-130)" 'BEGIN { for (i = 0; i < 60000; i++)
        print "@" i "\n" bases "\n+\n" (i == 41234 ? "J" : "I") "IIIIIIIIIIIIIIIIIIIIIIIIIIIII" }' >pile.fq
    nvBowtie -x index --quiet -U pile.fq --sort --remove-duplicates --memory 40M --fragments f.gz -S out.bam
    expect_equal 41234 "$(samtools view out.bam | cut -f 1)"
    expect_equal $'chr1\t100\t130\tN\t1' "$(zcat f.gz)"
}

test_lanes_are_as_samtools_merges_them() {
    local groups
    crowd 8 1000
    cut_into_lanes 500
    mapfile -t groups < <(group a x && group b y && group u x)
    lane() { nvBowtie -x index --quiet --sort -S "$1.bam" --rg-id "$1" --rg SM:s --rg "LB:$2" "${@:3}"; }
    lane a x -1 a1.fq -2 a2.fq && lane b y -1 b1.fq -2 b2.fq && lane u x -U single.fq
    samtools merge merged.bam a.bam b.bam u.bam
    shown() { samtools view -h --no-PG "$1" | grep -v '^@PG' | sed -E 's/\t(RG:Z:[a-z])(.*)/\2\t\1/'; }
    nvBowtie -x index --quiet --sort -S one.bam -1 a1.fq,b1.fq -2 a2.fq,b2.fq -U single.fq "${groups[@]}"
    expect_same_files <(shown merged.bam) <(shown one.bam)

    # Groups follow the order of the command line, though pairs are aligned first.
    nvBowtie -x index --quiet --sort -S other.bam -1 a1.fq -2 a2.fq "${groups[@]:0:2}" -U single.fq "${groups[@]:4}" \
        -1 b1.fq -2 b2.fq "${groups[@]:2:2}"
    expect_same_files <(samtools view one.bam) <(samtools view other.bam)
}

test_a_read_group_as_users_type_it() {
    crowd 9 5
    header() { nvBowtie -x index --quiet "${PAIRS[@]}" -U 1.fq "$@" | grep -o '^@RG.*\|RG:Z:.*' | uniq; }
    expected=$'@RG\tID:a b\tDS:c:\\d\nRG:Z:a b'
    expect_equal "$expected" "$(header --read-group '@RG\tID:a b\tDS:c:\d')"
    expect_equal "$expected" "$(header --read-group $'@RG\tDS:c:\\\\d\tID:a b\t\r\n')"
    printf 'read-group = "@RG\\tID:a b\\tDS:c:\\d"\r\n' >config
    expect_equal "$expected" "$(header --config config --read-group '@RG\tID:a b\tDS:c:\d')"
    expect_equal $'@RG\tID:2\nRG:Z:2' "$(header --rg-id 1 --rg-id 2 2>log)"
    expect_contains "$(<log)" 'Warning: only the last --rg-id counts' --read-group
}

test_bad_options_are_refused_at_once() {
    touch a.fq
    refused() { expect_failure "$1" -- nvBowtie -x absent -U a.fq,a.fq,a.fq "${@:2}"; }
    refused 'only with --sort' --remove-duplicates
    refused "--read-group 'ID:a': it must start with @RG" --read-group ID:a
    refused 'put it in quotes' --read-group @RGtID:a
    refused 'not blanks' --read-group '@RG\tID:a SM:b'
    refused 'needs one ID field, and has 0' --read-group '@RG\tSM:b'
    refused 'needs one ID field, and has 2' --read-group '@RG\tID:a\tID:b'
    refused "field 'SM:' is not of the form" --read-group '@RG\tID:a\tSM:\tLB:c'
    refused 'control byte' --read-group $'@RG\tID:a\n@SQ\tSN:x'
    refused '2 of --read-group for 3 inputs' --read-group '@RG\tID:a' --read-group '@RG\tID:b'
    refused "different read groups have the ID 'a'" --read-group='@RG\tID:a\tSM:'{1,2,3}
    refused 'cannot go with --rg-id' --read-group '@RG\tID:a' --rg-id b
}

test_samtools_markdup_takes_the_mate_tags() {
    crowd 10 2000
    nvBowtie -x index --quiet --trim --mate-tags "${PAIRS[@]}" -S unsorted.bam
    nvBowtie -x index --quiet --trim --mate-tags "${PAIRS[@]}" --sort -S sorted.bam
    scores() { samtools view | sed -E 's/\t.*\tms:i:([0-9]+).*/ \1/'; }
    samtools view -u -x ms -x MC -x MQ unsorted.bam | samtools fixmate -m - fixed.bam
    expect_same_files <(scores <fixed.bam) <(scores <unsorted.bam)
    expect_same_files <(samtools sort unsorted.bam | samtools view) <(samtools view sorted.bam)
    expect_same_files <(samtools sort fixed.bam | samtools markdup - - | samtools view -f 0x400 | cut -f 1) \
        <(samtools markdup sorted.bam - | samtools view -f 0x400 | cut -f 1)
}

run_tests "$@"
