#!/usr/bin/env bash
# --variant-calling, on reads whose right records are known, and against an audit.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/oracles.bash"

export PYTHONDONTWRITEBYTECODE=1

# vary SEED PAIRS [LAYOUT [INSERT]]
vary() {
    need "$PYTHON" samtools
    "$PYTHON" "$NVBIO_ROOT/nvbio-test/cli/variants.py" "$1" "$2" "${3:-fr}" "${4:-600}"
    nvBWT -q --device cpu -t 4 ref.fa index
}

run() { nvBowtie -x index --variant-calling -1 1.fq -2 2.fq "$@"; }
records() { run --quiet --no-hd "$@"; }
audit() { "$PYTHON" "$NVBIO_ROOT/bench/audit.py" ref.fa "$@"; }

# of_kind KIND AWK: the distinct values of an expression, over that kind's primary records in out.sam.
of_kind() { samtools view -F 0x800 out.sam | awk "/^$1:/ { print $2 }" | sort -un | xargs; }

test_gaps_clips_and_parts_are_where_they_were_planted() {
    vary 12 1000
    run --quiet -S out.sam
    expect_same_files <(awk -F '[@:]' 'NR % 4 == 1 && $2 != "exact" { print $2, $3, $4 }' 1.fq) \
        <(samtools view -f 64 out.sam | awk '!/^exact/ { split($1, name, ":")
            printf "%s%s,%s,%s", $1 == last ? "+" : (NR > 1 ? "\n" : "") name[1] " " name[2] " ", $3, $4, $6; last = $1 }
            END { print "" }')
    expect_equal '2100 records, 100 split reads' "$(audit out.sam 1.fq 2.fq)"
}

test_mapq_follows_the_lead() {
    vary 2 1000
    run --quiet -S out.sam
    # shellcheck disable=SC2016 # The dollars are awk's.
    local mapq='$5' proper='int($2 / 2) % 2'
    for kind in plain variant deletion insertion split inverted adapter apart; do
        expect_equal "$kind 60" "$kind $(of_kind $kind "$mapq")"
    done
    expect_equal 0 "$(of_kind exact "$mapq")"
    expect_equal '38 48 58' "$(of_kind paralog "$mapq")"
    expect_equal '1 1 0 0' "$(for kind in plain adapter apart lone; do of_kind $kind "$proper"; done | xargs)"
}

# The second mate has a copy beside the first, with two or with five differences.
test_a_mate_is_not_forced_into_a_worse_place() {
    local near
    vary 3 1
    mapfile -t contigs < <(grep -v '>' ref.fa)
    for near in 2:one 5:two; do
        printf '>one\n%s\n>two\n%s\n' "${contigs[0]:0:1000}$(
            awk -v n="${near%:*}" '{ for (i = 1; i <= n; i++) $0 = substr($0, 1, 25 * i - 1) (substr($0, 25 * i, 1) == "A" ? "C" : "A") substr($0, 25 * i + 1); print }' <<<"${contigs[1]:500:150}"
        )" "${contigs[1]}" >near.fa
        expect_equal "${near#*:}" "$(nvBowtie -x near.fa --variant-calling -X 800 --ff --quiet --no-hd -c \
            -1 "${contigs[0]:700:150}" -2 "${contigs[1]:500:150}" | awk 'NR == 2 { print $3 }')"
    done
}

# Halves of the read are so common on the other strand that its two whole copies are only sampled.
test_a_tie_is_found_beyond_the_budget_of_hits() {
    local read half copy
    vary 3 1
    read=$(sed -n '2s/^\(.\{150\}\).*/\1/p' ref.fa)
    for copy in {1..28}; do
        if ((copy % 14 == 0)); then echo "$read"; fi
        for half in "${read:0:75}" "${read:75}"; do
            echo "$half"
            if ((copy < 16)); then rev <<<"$half" | tr ACGT TGCA; fi
        done
    done | awk '{ print ">" NR "\n" $0 }' >copies.fa
    expect_equal 0 "$(for copy in {1..40}; do printf '>%s\n%s\n' "$copy" "$read"; done |
        nvBowtie -x copies.fa --variant-calling --quiet --no-hd -f -U - | cut -f 5 | sort -u)"
}

test_the_insert_size_is_learned_for_each_input() {
    local layout
    for layout in rf:3000 ff:1000 fr:600; do
        vary 4 200 "${layout%:*}" "${layout#*:}"
        mv 1.fq "${layout%:*}1.fq" && mv 2.fq "${layout%:*}2.fq"
    done
    nvBowtie -x index --variant-calling -1 rf1.fq,ff1.fq,fr1.fq -2 rf2.fq,ff2.fq,fr2.fq -U fr1.fq -S out.sam \
        --stats stats.json --report report.html 2>log
    expect_equal 'rf 3000 ff 1000 fr 600 None' "$("$PYTHON" -c 'import json
for i in json.load(open("stats.json"))["inserts"]: print(*(i["orientation"], round(i["median"], -2)) if i else [i])' | xargs)"
    expect_contains "$(<log)" 'rf1.fq: mates face away from each other; the median insert is' 'ff1.fq: mates lie on one strand'
    expect_contains "$(<report.html)" 'fr1.fq: mates face each other'
    expect_contains "$(<stats.json)" "\"supplementary_records\": $(samtools view -c -f 0x800 out.sam),"
    expect_empty "$(samtools view -f 1 -F 2 out.sam | matches ^plain)"
}

test_too_few_pairs_get_a_wide_range_and_x_sets_one() {
    vary 5 10 fr 1500
    expect_equal 20 "$(run 2>log | samtools view -c -f 2)"
    expect_contains "$(<log)" 'Warning: 1.fq: too few pairs' '0 to 2000'
    vary 5 200 fr 1500
    expect_equal 0 "$(run -X 1000 2>log | samtools view -c -f 2)"
    expect_empty "$(matches 'insert' log)"
}

test_records_do_not_depend_on_threads_pipes_or_the_device() {
    vary 6 3000
    records --device cpu -p 1 >one.sam
    expect_same_files one.sam <(nvBowtie -x index --variant-calling --quiet --no-hd -p 3 -1 <(gzip <1.fq) -2 <(cat 2.fq))
    expect_same_files <(grep -A 9999999 -m 1 -F "$(sed -n '8001s/@//p' 1.fq)" one.sam) <(records -s 2000)
}

test_a_mate_of_ns_has_no_seeds() {
    vary 7 1
    expect_equal '73 60 133 0' "$(nvBowtie -x index --variant-calling -X 900 --quiet --no-hd -c -1 "$(sed -n 2p 1.fq)" \
        -2 "$(sed -n 2p 2.fq | tr ACGT N)" | cut -f 2,5 | xargs)"
}

test_crowded_reads_pass_the_audit() {
    crowd 7 3000
    run --quiet -S pairs.sam
    audit pairs.sam 1.fq 2.fq
    nvBowtie -x index --variant-calling --quiet -U single.fq -S single.sam
    audit single.sam single.fq
}

test_sorting_and_every_format_keep_the_parts() {
    local format
    vary 8 600
    tags_in_order() { samtools view "$@" | perl -F'\t' -lane 'print join "\t", @F[0 .. 10], sort @F[11 .. $#F]'; }
    run --quiet | samtools sort -o expected.bam
    for format in sam bam cram; do
        run --quiet --sort -S out.$format
        expect_same_files <(tags_in_order expected.bam) <(tags_in_order out.$format)
    done
    expect_same_files <(records) <(run --quiet --bam | samtools view)
}

test_duplicates_and_filters_take_a_split_read_whole() {
    vary 9 400
    for mate in 1 2; do sed '1~4s/@/@again/' $mate.fq | cat $mate.fq - >twice && mv twice $mate.fq; done
    like_picard 100 --variant-calling -1 1.fq -2 2.fq
    expect_equal '80 40' "$(samtools view -c -f 0x800 marked.bam) $(samtools view -c -f 0xc00 marked.bam)"
    expect_empty "$(samtools view marked.bam | awk '{ print $1, int($2 / 1024) % 2 }' | sort -u | cut -d ' ' -f 1 | uniq -d)"
    expect_equal 80 "$(records --proper-pairs --min-mapq 30 | awk '$2 >= 2048' | wc -l)"
}

test_picard_finds_no_error() {
    need PicardCommandLine
    vary 10 400
    run --quiet --read-group '@RG\tID:1\tSM:a\tPL:ILLUMINA' --sort --mark-duplicates -S out.bam
    PicardCommandLine CreateSequenceDictionary -R ref.fa
    PicardCommandLine ValidateSamFile -I out.bam -R ref.fa -M SUMMARY -O verdict || cat verdict
    expect_equal 'No errors found' "$(xargs <verdict)"
}

test_options_that_contradict_it_are_refused() {
    vary 11 40
    expect_failure '--variant-calling cannot go with -k' -- run -k 2
    expect_failure '--variant-calling cannot go with --end-to-end' -- run --end-to-end
    expect_same_files <(records) <(records --local)
    samtools import -1 1.fq -2 2.fq -o reads.bam
    expect_same_files <(records) <(nvBowtie -x index --variant-calling --quiet --no-hd -b reads.bam --align-paired-reads)
    expect_failure 'pipe of BAM; give -X' -- nvBowtie -x index --variant-calling -b <(cat reads.bam) --align-paired-reads
}

run_tests "$@"
