#!/usr/bin/env bash
# nvBowtie as its users meet it: options, files and pipes, the summary, and failure.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

PAIRS=(-1 1.fq -2 2.fq)

test_help_and_version() {
    expect_contains "$(nvBowtie --help)" 'usage: nvBowtie' '--score-min F' '-X, --maxins N'
    expect_contains "$(nvBowtie --help | sed -n 1p)" 'example: nvBowtie -x '
    expect_contains "$(nvBowtie --version)" 'nvBowtie version '
    expect_failure 'standard output' 'No space' -- nvBowtie --help >/dev/full
}

test_bad_options() {
    local words options
    expect_failure 'no index' -- nvBowtie
    expect_failure 'no reads' -- nvBowtie -x index
    while IFS='|' read -r options words; do
        read -ra options <<<"$options"
        expect_failure "$words" -- nvBowtie -x index -U 1.fq "${options[@]}"
    done <<'END'
--frobnicate|unknown or ambiguous option --frobnicate
--very|unknown or ambiguous option --very
-Z|unknown or ambiguous option -Z; see --help
--very-sensative|--very-sensative; the nearest is --very-sensitive
--no_unal|the nearest is --no-unal
--max-ins=900|the nearest is --maxins
-local|option -local; the nearest is --local
--polycy|the nearest is --norc
-o out.sam|name the output with -S
-t 8|for threads, give -p 8
-t16|for threads, give -p 16
--policy x|--policy: this option is not implemented
--mp|--mp needs a value
-1 a,b -2 c|-1 names 2 files but -2 names 1
2.fq|unexpected argument '2.fq'
-p 0|-p: '0' is not from 1
-p 2x|-p: '2x' is not a whole number
-X 0|-X: '0' is not from 1
-I 501|the shortest fragment (501) is above the longest (500)
-L 33|seeds are at most 32
--gbar 0|--gbar: '0' is not from 1
--mp 1|the highest mismatch penalty is below the lowest
--mp 6,2,1|not one or two whole numbers
--local --ma 1001|from 0 to 1000
--rdg 5,0|a gap must cost at least 1
--ma 2|a match bonus needs a minimum score above 0
--local --ma 0|local alignment needs a match bonus
--local --score-min C,0|a match bonus needs a minimum score above 0
--local --score-min L,-5,0.5|a match bonus needs a minimum score above 0
--score-min Q,1,2|--score-min: 'Q,1,2' is not a function
--score-min L,nan|must be finite
--device tpu|--device
--memory lots|--memory: 'lots' is not a size
END
}

test_spellings_of_one_command() {
    plant 20
    records -U 1.fq --local --very-fast >expected.sam
    nvBowtie --quiet --no-head --very-fast-local index 1.fq out.sam
    expect_same_files expected.sam out.sam
    records --unpa=1.fq --end-to-end --very-fast --local --reorder -q --phred33 -p 3 >out.sam
    expect_same_files expected.sam out.sam
    cp 1.fq 8
    nvBowtie --no-head --very-fast-local index -t 8 -t5 0 >out.sam
    expect_same_files expected.sam out.sam
    mkdir elsewhere
    mv index.* elsewhere
    BOWTIE2_INDEXES=elsewhere records -U 1.fq --very-fast-local >out.sam
    expect_same_files expected.sam out.sam
}

test_match_bonus_end_to_end() {
    plant 1
    printf '@r\n%s\n+\n%040d\n' "$(sed -n 2p ref.fa | cut -c 101-140)" 0 >r.fq
    expect_equal $'101\t40M\tAS:i:80' "$(records -U r.fq --ma 2 --score-min C,20 | cut -f 4,6,12)"
}

test_huge_numbers_mean_never_and_no_limit() {
    plant 50
    expect_same_files <(records "${PAIRS[@]}" -X 6000) <(records "${PAIRS[@]}" -X 99999999999)
    records -U 1.fq --no-unal --mp 99999999999,10000 --np 10000 --rdg 10000,10000 --rfg 1000000 >out.sam
    expect_same_files <(records -U 1.fq | grep 'NM:i:0') out.sam
}

# As in the mapper's suite, each read needs the next preset.
test_presets_take_effect() {
    local preset mode counts=
    plant 1
    sed -n 2p ref.fa | awk '{
        split("10 25 70 85|10 25 37 56 70 85|10 25 35 52 60 70 85|10 25 39 56 70 85", reads, "|")
        for (r = 1; r <= 4; r++) {
            read = substr($0, 301, 100)
            for (i = split(reads[r], at, " "); i; i--)
                read = substr(read, 1, at[i]) substr("CGTA", index("ACGT", substr(read, at[i] + 1, 1)), 1) substr(read, at[i] + 2)
            print read
        } }' >reads
    for mode in '' -local; do
        for preset in very-fast fast sensitive very-sensitive; do
            counts+=$(records -r -U reads --no-unal --$preset$mode | wc -l)
        done
    done
    expect_equal 12341234 "$counts"
}

test_summary() {
    plant 10
    expect_equal '20 reads; of these:
  10 (50.00%) were paired; of these:
    4 (40.00%) aligned concordantly 0 times
    6 (60.00%) aligned concordantly exactly 1 time
    0 (0.00%) aligned concordantly >1 times
    ----
    4 pairs aligned concordantly 0 times; of these:
      3 (75.00%) aligned discordantly 1 time
    ----
    1 pairs aligned 0 times concordantly or discordantly; of these:
      2 mates make up the pairs; of these:
        1 (50.00%) aligned 0 times
        1 (50.00%) aligned exactly 1 time
        0 (0.00%) aligned >1 times
  10 (50.00%) were unpaired; of these:
    1 (10.00%) aligned 0 times
    9 (90.00%) aligned exactly 1 time
    0 (0.00%) aligned >1 times
93.33% overall alignment rate' "$(nvBowtie -x index "${PAIRS[@]}" -U 2.fq 2>&1 >/dev/null)"
    expect_equal '10 reads; of these:
  10 (100.00%) were paired; of these:
    4 (40.00%) aligned concordantly 0 times
    6 (60.00%) aligned concordantly exactly 1 time
    0 (0.00%) aligned concordantly >1 times
60.00% overall alignment rate' \
        "$(nvBowtie -x index "${PAIRS[@]}" --no-mixed --no-discordant 2>&1 >/dev/null)"
    expect_empty "$(records -U 1.fq 2>&1 >/dev/null)"
    expect_equal $'0 reads\n0.00% overall alignment rate' \
        "$(nvBowtie -x index -U /dev/null -S out.sam 2>&1)"
    expect_equal '@HD @SQ @SQ @PG' "$(cut -f 1 out.sam | xargs)"
}

test_standard_input_and_pipes() {
    plant 50
    records "${PAIRS[@]}" >expected.sam
    gzip <1.fq | records -1 - -2 <(cat 2.fq) -S - >out.sam
    expect_same_files expected.sam out.sam
    mkfifo named
    timeout 60 cp 1.fq named &
    records -1 named -2 - <2.fq >out.sam
    expect_same_files expected.sam out.sam
    expect_failure 'standard input can be read only once' -- records -1 - -2 - <1.fq
}

test_one_program_feeds_both_mates() {
    plant 2000
    records "${PAIRS[@]}" >expected.sam
    mkfifo first second
    # shellcheck disable=SC2016 # The dollars are awk's.
    paste 1.fq 2.fq | timeout 60 awk -F '\t' '{ print $2 >"second"; print $1 >"first" }' &
    timeout 60 nvBowtie -x index --quiet --no-hd -1 first -2 second >out.sam
    expect_same_files expected.sam out.sam
    expect_failure FASTA -- timeout 60 nvBowtie -x index -1 ref.fa -2 second -S out.sam
}

test_lists_with_pairs_first() {
    plant 20
    gzip -k 2.fq
    touch empty.fq
    cat 1.fq 2.fq >12.fq
    cat 2.fq 1.fq >21.fq
    records -1 12.fq -2 21.fq >expected.sam
    records -U 12.fq >>expected.sam
    records -U 1.fq,empty.fq -U 2.fq.gz -1 1.fq,empty.fq,2.fq -2 2.fq.gz,empty.fq -2 1.fq >out.sam
    expect_same_files expected.sam out.sam
}

# least_memory DEVICE OPTION: aligns within the size that a refusal names.
least_memory() {
    local needed
    plant 300
    records "${PAIRS[@]}" >expected.sam
    echo kept >out.sam
    expect_failure 'too little' needs -- records "${PAIRS[@]}" --device "$1" "$2" 1M -S out.sam
    expect_equal kept "$(<out.sam)"
    needed=$(records -U 1.fq --device "$1" "$2" 1M 2>&1 | awk -F 'needs |,' '{ print $2 }') || true
    expect_failure "needs $needed" -- records -U 1.fq --device "$1" "$2" "$((${needed%M} - 1))M"
    records "${PAIRS[@]}" --device "$1" "$2" "$needed" -p 16 >out.sam
    expect_same_files expected.sam out.sam
}

test_memory_changes_no_record() {
    least_memory cpu --memory
    records "${PAIRS[@]}" --device cpu --gpu-memory 1M >out.sam
    expect_same_files expected.sam out.sam
}

test_gpu_memory_changes_no_record() {
    need_card
    least_memory 0 --gpu-memory
}

test_fasta_in_place_of_an_index() {
    plant 100
    nvBowtie -x index --quiet "${PAIRS[@]}" | grep -v '^@PG' >expected.sam
    rm index.*
    gzip ref.fa
    nvBowtie -x ref.fa.gz --quiet "${PAIRS[@]}" 2>log | grep -v '^@PG' >out.sam
    expect_same_files expected.sam out.sam
    expect_empty "$(<log)"
    zcat ref.fa.gz | sed '2s/^./&*1/' >stray.fa
    nvBowtie -x stray.fa --quiet "${PAIRS[@]}" 2>log | grep -v '^@PG' >out.sam
    expect_same_files expected.sam out.sam
    expect_contains "$(<log)" 'not nucleotide codes: 2' 'stray.fa: line 2'
    expect_equal '1.fq 2.fq expected.sam log out.sam ref.fa.gz stray.fa' "$(echo *)"
}

test_wrong_names_for_an_index() {
    local file
    plant 5
    for file in index.*; do
        expect_failure "$file is one file" 'the prefix, index' -- nvBowtie -x "$file" -U 1.fq
        expect_failure "$file" 'name of an index file' -- records -U 1.fq -S "$file"
    done
    expect_failure '1.fq: line 1' FASTA -- nvBowtie -x 1.fq -U 1.fq
    expect_failure ref.fa 'would overwrite' -- nvBowtie -x ref.fa -U 1.fq -S ./ref.fa
    expect_equal '>chr1 planted' "$(head -n 1 ref.fa)"
}

# The suffix array is filled for piped reads, but not for so few in a file.
test_damaged_index_neither_crashes_nor_hangs() {
    local trial file size reads status state=1
    plant 1
    cp -r . ../whole
    for ((trial = 0; trial < 60; trial++)); do
        file=index.$((1 << trial % 3)).bt2
        size=$(stat -c %s $file)
        state=$((state * 16807 % 2147483647))
        printf %b "\\0$((state % 4))$((state / 4 % 8))$((state / 32 % 8))" |
            dd of=$file bs=1 seek=$((state / 256 % (trial % 2 ? size : 100))) conv=notrunc status=none
        for reads in 1.fq -; do
            status=0
            timeout 60 nvBowtie -x index --quiet --no-hd -1 $reads -2 2.fq <1.fq >out.sam 2>log || status=$?
            expect_equal "$((status ? 0 : 2)) $status" "$(wc -l <out.sam) $(wc -l <log)"
        done
        cp ../whole/$file .
    done
}

test_header_and_read_group() {
    plant 10
    nvBowtie -x index --quiet "${PAIRS[@]}" --rg-id 'lane 1' --rg 'SM:a,b' --rg $'PL:x\tLB:%s' >out.sam
    expect_equal $'@HD\tVN:1.5\tSO:unsorted\tGO:query\n@SQ\tSN:chr1\tLN:6000\n@SQ\tSN:chr2\tLN:6000
@RG\tID:lane 1\tSM:a,b\tPL:x\tLB:%s' "$(head -n 4 out.sam)"
    expect_contains "$(sed -n 5p out.sam)" $'@PG\tID:nvBowtie\tPN:nvBowtie\tVN:' 'PL:x LB:%s"'
    expect_equal 20 "$(grep -c $'\tRG:Z:lane 1$' out.sam)"
    expect_equal 10 "$(records -U 1.fq --rg ID:x | grep -c $'\tRG:Z:x$')"
    expect_equal $'@RG\tID:y\tLB:1\tSM:b' \
        "$(nvBowtie -x index --quiet -U 1.fq --rg-id x --rg SM:a --rg LB:1 --rg $'SM:b\tID:y' | grep ^@RG)"
    expect_equal RG:Z:x "$(records -U <(sed '1s/comment/RG:Z:y/' 1.fq) -u 1 --rg-id x --sam-append-comment | grep -o 'RG:.*')"
    expect_contains "$(records -U 1.fq --rg SM:x 2>&1 >/dev/null)" '--rg without --rg-id'
    expect_failure "'sample' is not of the form" -- records -U 1.fq --rg-id x --rg sample
    expect_failure 'control byte' -- records -U 1.fq --rg-id $'a\nb'
}

test_missing_files_spare_the_output() {
    plant 5
    echo kept >out.sam
    expect_failure absent.fq 'No such file' -- records -U 1.fq,absent.fq -S out.sam
    expect_failure 'Is a directory' -- records -U . -S out.sam
    expect_failure absent -- nvBowtie -x absent -U 1.fq -S out.sam
    expect_failure out.sam 'would overwrite' -- records -U out.sam -S ./out.sam
    expect_equal kept "$(<out.sam)"
}

test_bad_reads() {
    plant 20
    head -n 76 2.fq >short.fq
    expect_failure 'short.fq: record 20' 1.fq -- records -1 1.fq -2 short.fq
    expect_failure 'short.fq: record 20' 1.fq -- records -1 short.fq -2 1.fq
    expect_failure 'ref.fa: record 1' FASTA -- records -U ref.fa
    gzip <1.fq | head -c -4 >cut.gz
    expect_failure 'cut.gz: record 21' 'cut short' -- records -U cut.gz
}

run_tests "$@"
