#!/usr/bin/env bash
# nvSetBWT, against a plain sort of the suffixes, and inverted by the code in its manual.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

# Reads of every length from 0 up, with Ns, lower case and repeats.
make_reads() {
    awk -v count="$1" "$AWK_DNA"'BEGIN { state = 7
        for (r = 0; r < count; r++) {
            if (r % 5) text = letters(r % 3 ? "ACGT" : "ACGTNacgt", r % 90)
            print "@r" r "\n" text "\n+\n" letters("I", length(text))
        } }'
}

strings_of() { awk 'NR % 4 == 2 { print toupper($0) }' "$@"; }
flipped() { rev | tr ACGT TGCA; }

naive_bwt() {
    python3 -c 'import sys
reads = sys.stdin.read().replace("N", "Z").splitlines()
rows = sorted((r[i:], n, r[i - 1] if i else "$") for n, r in enumerate(reads) for i in range(len(r) + 1))
print("".join(row[2] for row in rows).replace("Z", "N"))'
}

invert() {
    # shellcheck disable=SC2016 # The backquotes are Markdown's.
    python3 -c "$(sed -n '/^```python/,/^```/ { /```/!p }' "$NVBIO_ROOT/docs/nvSetBWT.md")"
}

# shellcheck disable=SC2016 # The dollars are markers.
test_each_strand_equals_a_plain_sort() {
    need python3 rev
    make_reads 400 >a.fq
    expect_same_files <(strings_of a.fq | naive_bwt) <(nvSetBWT --quiet a.fq)
    expect_same_files <(strings_of a.fq | flipped | naive_bwt) <(nvSetBWT --quiet --reverse a.fq)
    expect_same_files <(paste -d '\n' <(strings_of a.fq) <(strings_of a.fq | flipped) | naive_bwt) \
        <(nvSetBWT --quiet --both - <a.fq)
    expect_equal 'AACCTTGAA$T$A' "$(printf '>a\r\nGATT\r\nACA\r\n>b\r\nTACA' | nvSetBWT --quiet -f -)"
    expect_equal 'C$A' "$(printf '>a\nAC\n' | nvSetBWT --quiet -f -)"
    expect_equal '$C$A' "$(printf '>empty\n>a\nAC\n' | nvSetBWT --quiet -f -)"
    expect_equal 1 "$(nvSetBWT --quiet /dev/null | wc -c)"
}

test_inverting_gives_back_the_reads() {
    need python3
    make_reads 9000 >a.fq
    make_reads 77 | gzip >'b,c.fq.gz'
    expect_contains "$(nvSetBWT a.fq 'b,c.fq.gz' -o reads.bwt 2>&1)" '9077 strings'
    expect_same_files <(zcat -f a.fq 'b,c.fq.gz' | strings_of) <(invert)
}

test_a_large_set_is_refused_with_an_amount_that_will_do() {
    local amount
    make_reads 30000 >a.fq
    expect_failure 'too little memory' 'raise --memory' -- nvSetBWT a.fq --both --device cpu --memory 1M -o reads.bwt
    [[ ! -e reads.bwt && ! -e reads.bwt.partial ]]
    amount=$(nvSetBWT a.fq --both --device cpu --memory 1M 2>&1 | grep -oP 'needs \K\d+M' || true)
    expect_same_files <(nvSetBWT --quiet a.fq --both) <(nvSetBWT --quiet a.fq --both --device cpu --memory "$amount")
}

test_bad_input() {
    make_reads 9 >a.fq
    expect_failure 'no reads' -- nvSetBWT
    expect_failure absent.fq 'No such file' -- nvSetBWT absent.fq
    expect_failure a.fq -- nvSetBWT a.fq -o a.fq
    expect_failure 'record 9' -- nvSetBWT <(head -n 34 a.fq)
    expect_failure 'give -f' -- nvSetBWT <(printf '>a\nAC\n')
    expect_equal 36 "$(wc -l <a.fq)"
}

test_a_gpu_gives_the_same() {
    need_card
    make_reads 30000 >a.fq
    expect_same_files <(nvSetBWT --quiet --both a.fq --device cpu) <(nvSetBWT --quiet --both a.fq --device 0)
}

run_tests "$@"
