#!/usr/bin/env bash
# nvLighter, on reads whose errors are known.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

# 30x of 20,000 bases, with 1% of the bases wrong, in a.fq and b.fastq. Each name ends in the true read.
sequence() {
    awk "$AWK_DNA"'BEGIN { state = 11
        genome = letters("ACGT", 20000)
        genome = genome substr(genome, 1, 100) # It is a circle.
        for (r = 0; r < 6000; r++) {
            truth = substr(genome, 1 + below(20000), 100)
            if (below(2)) truth = flip(truth)
            read = ""
            for (i = 1; i <= 100; i++) read = read (below(80) ? substr(truth, i, 1) : letters("ACGTN", 1))
            print "@r" r " " truth "\n" read "\n+\n" letters("+5IIII", 100) >(r % 2 ? "b.fastq" : "a.fq")
        } }'
}

wrong_bases() {
    zcat -f "$@" | awk 'NR % 4 == 1 { truth = $2 }
        NR % 4 == 2 { for (i = 1; i <= length($0); i++) wrong += substr($0, i, 1) != substr(truth, i, 1) }
        END { print wrong + 0 }'
}

without_bases() { zcat -f "$@" | awk 'NR % 4 != 2'; }

test_corrects_errors_and_keeps_the_rest() {
    local before after changed
    sequence
    gzip b.fastq
    mkdir out
    nvLighter -g 20k a.fq b.fastq.gz -o out 2>log
    expect_equal 'a.cor.fq b.cor.fq.gz' "$(cd out && echo *)"
    gzip -t out/b.cor.fq.gz
    before=$(wrong_bases a.fq b.fastq.gz) after=$(wrong_bases out/*)
    ((before > 5000 && after * 100 < before)) || fail "$after of $before errors are left"
    expect_same_files <(without_bases a.fq b.fastq.gz) <(without_bases out/*)
    changed=$(cmp -l <(zcat -f a.fq b.fastq.gz) <(zcat -f out/*) | wc -l || true)
    expect_contains "$(<log)" "corrected $changed bases" 'of 6000 reads'
    expect_empty "$(nvSetBWT --quiet out/b.cor.fq.gz -o /dev/null 2>&1)"
}

test_leaves_no_more_errors_than_lighter() {
    need lighter
    sequence
    mkdir theirs
    lighter -r a.fq -r b.fastq -K 23 20000 -od theirs 2>log
    nvLighter --quiet -g 20000 a.fq b.fastq
    (($(wrong_bases ./*.cor.fq) <= $(wrong_bases theirs/*)))
}

# A read with an indel, a foreign one, and ones too short to judge.
test_leaves_what_it_cannot_mend() {
    local truth
    sequence
    truth=$(awk 'NR == 1 { print $2 }' a.fq)
    for read in "${truth:0:50}${truth:51}" "$(rev <<<"$truth")" ACGT ''; do
        printf '@odd\n%s\n+\n%s\n' "$read" "${read//?/I}"
    done >odd.fq
    read=${truth:0:60}$(rev <<<"${truth:0:40}")
    printf '@poor foreign end\n%s\n+\n%s\n' "$read" "${read//?/#}" >>odd.fq
    : | gzip >none.fq.gz
    nvLighter --quiet -g 20k a.fq b.fastq odd.fq none.fq.gz
    expect_same_files odd.fq odd.cor.fq
    expect_equal 0 "$(zcat none.cor.fq.gz | wc -c)"
}

test_threads_line_ends_and_fasta() {
    sequence
    mkdir one crlf
    nvLighter --quiet -g 20k a.fq b.fastq -p 1 --device cpu --memory 3M -o one
    sed 's/$/\r/' a.fq >crlf/a.fq
    nvLighter --quiet -g 20k crlf/a.fq b.fastq -p 3
    expect_same_files <(cat one/*) <(cat a.cor.fq b.cor.fq)
    awk 'NR % 4 == 1 { print ">" substr($0, 2) } NR % 4 == 2' a.fq b.fastq >c.fasta
    for k in 15 32; do
        nvLighter --quiet -g 20k -f c.fasta -k $k
        (($(paste - - <c.cor.fa | awk '$2 == $3' | wc -l) > 5800))
    done
}

test_bad_input() {
    sequence
    expect_failure "genome's size" -- nvLighter a.fq
    expect_failure "'4,6M' is not a number of bases" -- nvLighter -g 4,6M a.fq
    expect_failure 'not from 11 to 32' -- nvLighter -g 20k -k 33 a.fq
    expect_failure 'not a file' -- nvLighter -g 20k <(cat a.fq)
    expect_failure 'two outputs' -- nvLighter -g 20k a.fq a.fq
    expect_failure absent/ 'No such file' -- nvLighter -g 20k a.fq -o absent
    expect_failure 'too little memory' 'needs 20' -- nvLighter -g 3G a.fq --device cpu --memory 1G
    head -n 4002 b.fastq >cut.fq
    expect_failure cut.fq 'record 1001' -- nvLighter -g 20k a.fq cut.fq
    awk "$AWK_DNA"'BEGIN { state = 5; for (r = 0; r < 1000; r++) { read = letters("ACGT", 500)
        for (copy = 0; copy < 20; copy++) print ">r\n" read } }' >large.fa
    expect_failure 'raise -g' -- nvLighter -g 130k -f large.fa
    expect_empty "$(find . -name '*.cor.*')"
    expect_contains "$(nvLighter --quiet -g 100k a.fq 2>&1)" warning '3.0 times'
    expect_contains "$(nvLighter --quiet -g 1k a.fq 2>&1)" warning 'most reads are left in doubt'
}

test_a_gpu_gives_the_same() {
    need_card
    sequence
    gzip b.fastq
    mkdir cpu 0
    for device in cpu 0; do nvLighter --quiet -g 20k a.fq b.fastq.gz --device $device -o $device; done
    expect_same_files <(zcat -f cpu/*) <(zcat -f 0/*)
}

run_tests "$@"
