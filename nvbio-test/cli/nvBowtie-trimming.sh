#!/usr/bin/env bash
# --trim, against Trim Galore and cutadapt.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/oracles.bash"

ILLUMINA=AGATCGGAAGAGC NEXTERA=CTGTCTCTTATA PAIRS=(-1 1.fq -2 2.fq)

# like_cutadapt OURS THEIRS: each is some options.
like_cutadapt() {
    need cutadapt
    # shellcheck disable=SC2086 # The options are words.
    {
        cutadapt --quiet $2 -o c1.fq -p c2.fq 1.fq 2.fq
        same_run $1 "${PAIRS[@]}" -- -1 c1.fq -2 c2.fq
    }
}

figure() { "$PYTHON" -c 'import json, sys; s = json.load(open(sys.argv[1])); print(eval(sys.argv[2]))' "$@"; }

test_each_kit_is_found_as_by_trim_galore() {
    for adapter in $ILLUMINA $NEXTERA TGGAATTCTCGG; do
        crowd 1 1500 "$adapter"
        like_trim_galore 1.fq 2.fq
    done
    like_trim_galore single.fq
}

test_reads_with_no_adapter_are_taken_for_illumina() {
    crowd 2 300 ACACACTTTGGG
    like_trim_galore 1.fq 2.fq
}

test_options_are_those_of_cutadapt() {
    local long=AAGTCGGAGGCCAAGCGGTCTTAGGAAGACAACAACTCCTTGGCTCACAGAACGACATGGCTAC other=AAAAAAAAAAGAAAAAAAAAAAAG
    crowd 3 2000 $long
    like_cutadapt "--adapter $long" "-a $long -A $long -q 20 -O 1 -m 20"
    like_cutadapt '--adapter bgi --adapter2 aagtcggaggcc --two-colour' "-a ${long:0:32} -A ${long:0:12} --nextseq-trim 20 -O 1 -m 20"
    like_cutadapt '--adapter none --quality-cutoff 30 --min-length 50' '-q 30 -m 50'
    crowd 4 2000 $other
    like_cutadapt "--adapter $other --adapter-overlap 3 --quality-cutoff 0 --min-length 0" "-a $other -A $other"
    like_cutadapt '--adapter AAAAAG --adapter-overlap 9 --min-length 5' '-a AAAAAG -A AAAAAG -O 9 -q 20 -m 5'
}

test_it_comes_before_other_trimming_and_side_files() {
    need cutadapt
    crowd 5 500
    cutadapt --quiet -a $NEXTERA -A $NEXTERA -q 20 -O 1 -m 20 -o c1.fq -p c2.fq 1.fq 2.fq
    same_run --trim -5 3 -3 2 -k 2 --un-conc ours%.fq "${PAIRS[@]}" -- -5 3 -3 2 -k 2 --un-conc theirs%.fq -1 c1.fq -2 c2.fq
    expect_same_files theirs1.fq ours1.fq
    expect_same_files theirs2.fq ours2.fq
}

test_each_input_has_its_own_adapter() {
    crowd 6 400 $ILLUMINA && mv single.fq illumina.fq
    crowd 6 400 $NEXTERA
    nvBowtie -x index --quiet --no-hd --trim -U illumina.fq,single.fq --stats s.json >both.sam
    expect_equal "['illumina', 'nextera']" "$(figure s.json '[a["kit"] for a in s["adapters"]]')"
    expect_same_files both.sam <(nvBowtie -x index --quiet --no-hd --adapter illumina -U illumina.fq &&
        nvBowtie -x index --quiet --no-hd --adapter nextera -U single.fq)
}

test_only_the_first_million_reads_decide() {
    crowd 7 10
    kit_after() {
        { awk -v n="$1" 'BEGIN { while (n--) print ">\nA" }' && printf '>\n%s\n' $NEXTERA; } |
            nvBowtie -x index --quiet --trim -f -U - -u 1 -S /dev/null --stats s.json
        figure s.json 's["adapters"][0]["kit"]'
    }
    expect_equal 'nextera illumina' "$(kit_after 999999) $(kit_after 1000000)"
}

test_every_kind_of_input_is_read_again_from_its_start() {
    crowd 8 3000
    local known=(--adapter nextera "${PAIRS[@]}")
    gzip -k 1.fq 2.fq
    same_run --trim -1 1.fq.gz -2 2.fq.gz --memory 20M -- "${known[@]}"
    same_run --trim -1 <(cat 1.fq.gz) -2 <(cat 2.fq) -- "${known[@]}"
    same_run --trim -1 - -2 2.fq -s 100 -u 50 -- "${known[@]}" -s 100 -u 50 <1.fq
    mkfifo a b # One program feeds both.
    paste -d '\n' <(paste - - - - <1.fq) <(paste - - - - <2.fq) | tr '\t' '\n' | tee both.fq |
        awk '{ print >((NR - 1) % 8 < 4 ? "a" : "b") }' &
    same_run --trim -1 a -2 b -- "${known[@]}"
    same_run --trim --interleaved both.fq -- "${known[@]}"
    samtools import -1 1.fq -2 2.fq -o unaligned.bam
    same_run --trim -b unaligned.bam --align-paired-reads -- "${known[@]}"
    expect_failure 'pipe of BAM' --adapter -- nvBowtie -x index --trim -b - <unaligned.bam
    expect_failure 'temporary file in absent' -- nvBowtie -x index --trim -U <(cat 1.fq) --temp-directory absent
}

test_a_faulty_record_matters_only_if_it_is_reached() {
    crowd 9 300
    echo damage | cat 1.fq - >bad.fq
    same_run --trim -U bad.fq -u 100 -- --trim -U 1.fq -u 100
    expect_failure 'bad.fq: record 301' -- nvBowtie -x index --trim -U bad.fq -S out.sam
}

test_the_figures_are_those_of_cutadapt() {
    need cutadapt
    crowd 10 1000
    cutadapt --quiet -a $NEXTERA -A $NEXTERA -q 20 -O 1 -m 20 -o c1.fq -p c2.fq --json c.json 1.fq 2.fq
    nvBowtie -x index --quiet "${PAIRS[@]}" -S /dev/null --stats s.json --trim-metrics f.json
    expect_equal "$(figure c.json '(r := s["read_counts"]) and (b := s["basepair_counts"]) and [2 * r["input"],
        2 * r["filtered"]["too_short"], r["read1_with_adapter"] + r["read2_with_adapter"], b["input"], b["quality_trimmed"], b["output"]]')" \
        "$(figure s.json '(t := s["trimming"]) and [s["input_reads"], s["fates"]["too_short"], t["reads_with_adapter"],
        t["bases"], t["low_quality_bases"], t["kept_bases"]]')"
    expect_equal "$(awk 'NR % 4 == 2 { n += length(); gc += gsub(/[GC]/, "") } NR % 4 == 0 { q30 += gsub(/[?-~]/, ""); q20 += gsub(/[5->]/, "") }
        END { printf "[%d, %d, %d, %d, %d]", NR / 4, n, q20 + q30, q30, 1e4 * gc / n }' c1.fq c2.fq)" \
        "$(figure f.json '(a := s["summary"]["after_filtering"]) and [a["total_reads"], a["total_bases"], a["q20_bases"], a["q30_bases"], int(1e4 * a["gc_content"])]')"
}

test_bad_options_are_refused_at_once() {
    refused() { expect_failure "$1" -- nvBowtie -x absent -U absent.fq "${@:2}"; }
    refused "--adapter: character 5 of 'ACGTN'" --adapter ACGTN
    refused 'the kits are illumina' --adapter truseq
    refused '--adapter2: the value is empty' --adapter2 ''
    refused 'the limit is 64' --adapter "$(printf 'A%.0s' {1..65})"
    refused 'only --adapter can be none' --adapter2 none
    refused "--adapter-overlap: '0' is not from 1" --adapter-overlap 0
    refused "--quality-cutoff: '20,20' is not from 0 to 93" --quality-cutoff 20,20
}

run_tests "$@"
