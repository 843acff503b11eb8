#!/usr/bin/env bash
# Holds nvBowtie against Bowtie 2, record for record, on reads that have one place.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

# aligns_alike ARGUMENT...: both programs give the same header, records and summary.
aligns_alike() {
    echo "with $*"
    bowtie2 -x index "$@" 2>theirs.log | grep -v '^@PG' >theirs.sam
    nvBowtie -x index "$@" 2>ours.log | grep -v '^@PG' >ours.sam
    expect_same_files theirs.sam ours.sam
    expect_same_files theirs.log ours.log
}

# each_aligns_alike ARGUMENT...: with each line of standard input as further options.
each_aligns_alike() {
    local options
    while read -ra options; do aligns_alike "$@" "${options[@]}" </dev/null; done
}

test_presets() {
    local preset
    need_bowtie2
    plant 60
    for preset in --{very-fast,fast,sensitive,very-sensitive}{,-local}; do
        aligns_alike -U 1.fq,2.fq "$preset"
    done
    aligns_alike -U 1.fq --fast-local --end-to-end -L 18 -i C,5,0 --seed 7
}

test_scoring_options() {
    need_bowtie2
    plant 60
    each_aligns_alike -U 1.fq,2.fq <<'END'
--mp 4
--mp 7,5 --np 3
--ignore-quals --np 0
--rdg 8,2 --rfg 3
--rdg 4 --rfg 9,1
--gbar 12
--score-min C,-9
--score-min L,0,-0.1
--score-min S,-1,-1
--score-min G,-2
--n-ceil 0,0
--n-ceil L,0,0.01
--nofw
--norc --no-unal
--local --ma 3
--local --mp 5,1 --rdg 6,2 --rfg 7,2
--local --score-min L,0,1.9
END
}

test_pair_options() {
    need_bowtie2
    plant 60
    each_aligns_alike -1 1.fq -2 2.fq <<'END'
-U 1.fq --rg-id x --rg SM:y
--local
-X 3000
-I 200
--dovetail
--no-contain
--no-discordant
--no-mixed
--no-mixed --no-discordant
--nofw
--norc --no-unal
END
    # With --no-overlap, it squeezes dovetailed mates into worse alignments.
    sed -Ei '/^@r[0-9]*1\//,+3d' 1.fq 2.fq
    aligns_alike -1 1.fq -2 2.fq --no-overlap
}

test_trimming_and_sam_options() {
    need_bowtie2
    plant 60
    each_aligns_alike -1 1.fq -2 2.fq -U 2.fq --no-discordant -X 3000 --dovetail <<'END'
-3 7
-5 4 -3 2
--trim-to 70
--trim-to 5:88 -5 1
--xeq
--xeq --local --soft-clipped-unmapped-tlen
--sam-no-qname-trunc
--sam-append-comment --rg-id x
--sam-opt-config -md,-XN,YS,-nm
--no-sq
-k 1
-k 3 --no-unal
-a -D 20 -R 3 -N 1 -L 20 -i S,1,0.5 --dpad 40 --no-1mm-upfront --mm --met 5
END
}

test_orientations() {
    local layout
    need_bowtie2
    for layout in rf ff; do
        plant 60 $layout
        aligns_alike -1 1.fq -2 2.fq --$layout
        aligns_alike -1 1.fq -2 2.fq --$layout --dovetail --norc
    done
}

run_tests "$@"
