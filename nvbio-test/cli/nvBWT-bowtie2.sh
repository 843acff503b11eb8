#!/usr/bin/env bash
# Holds nvBWT against Bowtie 2's own programs.
source "$(dirname "$0")/harness.bash"

# random_fasta SEED: contigs of all sizes, with repeats, Ns, IUPAC codes and odd headers.
random_fasta() {
    awk -v seed="$1" '
        function below(n) { return int(rand() * n) }
        function letters(alphabet, n,    text) {
            while (n-- > 0) text = text substr(alphabet, 1 + below(length(alphabet)), 1)
            return text
        }
        function part(    kind, unit, text, copies) {
            kind = below(10)
            if (kind < 2) return letters("NNNnRYKM-", 1 + below(30))
            if (kind < 3) return last
            if (kind > 4) return last = letters("ACGTacgt", below(2 ^ below(13)))
            unit = letters("ACGT", 1 + below(6))
            for (copies = below(300); copies > 0; copies--) text = text unit
            return text
        }
        BEGIN {
            srand(seed)
            contigs = 1 + below(6)
            sure = below(contigs)
            for (c = 0; c < contigs; c++) {
                print (below(8) ? ">c" c (below(2) ? "" : " of seed " seed) : ">")
                text = c == sure ? letters("ACGT", 1) : ""
                for (parts = below(8); parts > 0; parts--) text = text part()
                width = 1 + below(100)
                for (at = 1; at <= length(text); at += width) print substr(text, at, width)
            }
        }'
}

# builds_alike ARGUMENT...: both programs write the same files.
builds_alike() {
    local file
    rm -rf ours theirs
    mkdir ours theirs
    bowtie2-build -q "$@" theirs/index >/dev/null 2>&1
    nvBWT -q "$@" ours/index
    expect_equal "$(ls theirs)" "$(ls ours)"
    for file in theirs/*; do expect_same_files "$file" "ours/${file#*/}"; done
}

test_random_references_in_both_sizes() {
    local seed
    need_bowtie2
    for seed in {1..20}; do
        random_fasta "$seed" >ref.fa
        builds_alike -o $((seed % 7)) -t $((1 + seed % 8)) ref.fa
        builds_alike -o $((seed % 5)) -t $((1 + seed % 6)) --large-index ref.fa
    done
}

test_several_files_with_the_defaults() {
    need_bowtie2
    random_fasta 21 | gzip >a.fa.gz
    printf '>more\nNNACGTNACGGT\n>empty\n' >b.fa
    builds_alike a.fa.gz,b.fa
}

test_options_that_change_the_files() {
    local option
    need_bowtie2
    random_fasta 22 >ref.fa
    printf '>gaps\nNNACNNGTNN\n>unknown\nNNN\n' >>ref.fa
    for option in --ntoa --noref --justref --linerate=5 --linerate=8; do
        builds_alike -t 3 "$option" ref.fa
    done
    builds_alike -t 3 -c ACGT,,NNGG,TTNA
    builds_alike -c ACGT
}

# inspects_alike ARGUMENT...
inspects_alike() {
    bowtie2-inspect "$@" >theirs.txt
    nvBWT --inspect "$@" >ours.txt
    expect_same_files theirs.txt ours.txt
}

test_inspecting_and_verifying_their_indexes() {
    local seed
    need_bowtie2
    for seed in {23..28}; do
        random_fasta "$seed" >ref.fa
        bowtie2-build -q -t 3 -o $((seed % 5)) ref.fa index >/dev/null 2>&1
        nvBWT --verify index
        inspects_alike index
        inspects_alike -a $((seed % 4)) index
        inspects_alike -n index
        inspects_alike -s index
    done
    bowtie2-build -q -t 3 --large-index -c NACGTN,GG index >/dev/null 2>&1
    nvBWT --verify --large-index index
    inspects_alike --large-index index
}

run_tests "$@"
