#!/usr/bin/env bash
# Options that Bowtie 2 lacks or gets wrong, configuration files, and what is accepted and refused.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

PAIRS=(-1 1.fq -2 2.fq)

# Each is taken without a word, or refused by its name.
test_every_option_of_bowtie2_is_known() {
    local name takes_value word
    need_bowtie2
    while read -r name takes_value; do
        word=--$name
        ((${#name} > 1)) || word=-$name
        [[ $word != -[bF] ]] || takes_value=1
        # shellcheck disable=SC2046 # The value is one word or none.
        nvBowtie "$word" $( ((takes_value == 0)) || echo 1) --version >/dev/null 2>>refusals ||
            expect_contains "$(tail -n 1 refusals)" "$word"
    done < <(bowtie2-align-s --arg-desc)
    expect_equal '--snpfrac --snpphred -C -g -v -w -z' \
        "$(sed -n 's/.*ambiguous option \(.*\);.*/\1/p' refusals | sort | xargs)"
    for word in $(bowtie2 --help | grep -oE -- '[ /]--?[a-zA-Z][a-zA-Z0-9-]*' | tr -d / | sort -u); do
        ! grep -qe "nvBowtie: $word: .*not implemented" refusals || fail "$word is refused"
    done
}

test_irrelevant_options_change_nothing() {
    plant 20
    records "${PAIRS[@]}" >expected.sam
    records "${PAIRS[@]}" --mm --met 1 --met-file m --met-stderr --large-index --wrapper basic-0 -M 3 >out.sam 2>&1
    expect_same_files expected.sam out.sam
}

test_refusals() {
    local words options
    while IFS='|' read -r options words; do
        read -ra options <<<"$options"
        expect_failure "$words" -- nvBowtie -x index -U 1.fq "${options[@]}"
    done <<'END'
--bwa|--bwa-sw-like: this option is not implemented
-Q q.txt|-Q: this option is not implemented
--seed-len 20|unknown or ambiguous option --seed-len
-k 0|-k: '0' is not from 1
-N 2|0 or 1 mismatches
-u 0|-u: '0' is not a whole number of at least 1
-s -1|-s: '-1' is not
-5 -1|-5: '-1' is not from 0
--trim-to 4:30|--trim-to: '4:30' is not a whole number
-F 30|-F: '30' is not a length and a step
--soft-clipped-unmapped-tlen|only local alignment
--compression 10|--compression: '10' is not from 0 to 9
--output-format vcf|'vcf' is not sam, bam or cram
END
}

test_config_file() {
    local file
    plant 30
    records "${PAIRS[@]}" --local -L 18 -X 300 --no-overlap -a --rg-id 'lane 1' >expected.sam
    printf '%s\n' 'local 1' 'seed-len 18' 'maxins 900' 'overlap 0' 'dovetail 0' 'mode all' 'max-hits 100' \
        'mapQ-filter 0' 'scoring sw' 'rg-id lane 1' >plain
    printf '\xef\xbb\xbf# Ours\r\n\r\n --local\r\nL=18 # short\r\nno-overlap\ttrue \r\nend-to-end 0\r\nall\r\nrg-id = "lane 1"' >saved
    tr '\n' '\r' <plain >old-mac
    for file in plain saved old-mac; do
        records -X 300 --config $file "${PAIRS[@]}" >out.sam
        expect_same_files expected.sam out.sam
    done
    printf 'x index\nU 1.fq\nquiet 1\nno-hd 1\n' >whole
    expect_same_files <(records -U 1.fq) <(nvBowtie --config whole)
}

test_bad_config_files() {
    local line words
    while IFS='|' read -r line words; do
        printf '# First\n\n%s\n' "$line" >bad.conf
        expect_failure "bad.conf: line 3: $words" -- nvBowtie -x index -U 1.fq --config bad.conf
    done <<'END'
seed-lne 20|unknown key 'seed-lne'; the nearest is 'seed-len'
max-ins 500|unknown key 'max-ins'; the nearest is 'maxins'
config other|config cannot be in a file
maxins many|maxins: 'many' is not a whole number
maxins|maxins needs a value
local 2|local takes 0 or 1
mode fast|mode: 'fast' is not best
mapQ-filter 20|mapQ-filter: only 0 is implemented
scoring-scheme s.txt|scoring-scheme: this option is not implemented
END
    printf 'l\0o\0' >wide.conf
    expect_failure wide.conf UTF-16 -- nvBowtie --config wide.conf
    expect_failure 'absent.conf: No such file' -- nvBowtie --config absent.conf
    expect_failure '.: Is a directory' -- nvBowtie --config .
    expect_failure 'limit of 1M' -- nvBowtie --config <(yes 'local 1')
}

test_mate_tags_equal_those_of_samtools() {
    need samtools
    plant 100
    tags() { awk '{ printf "%s %s", $1, $2; for (i = 12; i <= NF; i++) if ($i ~ /^MC:Z:[^*]/) printf " %s", $i
        for (i = 12; i <= NF; i++) if ($i ~ /^MQ/) printf " %s", $i; print "" }'; }
    nvBowtie -x index --quiet "${PAIRS[@]}" --local --xeq --no-discordant | samtools fixmate -O sam - - |
        grep -v '^@' | tags >expected
    records "${PAIRS[@]}" --local --xeq --no-discordant --mate-tags | tags >ours
    expect_same_files expected ours
    expect_equal 190 "$(grep -c 'MC.*MQ' ours)"
}

test_tags_can_be_dropped_and_added() {
    plant 1
    expect_equal 'XM NM YT NH' "$(records -U 1.fq --sam-opt-config -as,-XN,nh,-XO,-XG,-MD,YP 2>log |
        cut -f 12- | tr '\t' '\n' | cut -c 1-2 | xargs)"
    expect_equal "Warning: --sam-opt-config: nvBowtie writes no tag 'YP'" "$(<log)"
}

test_titles_stay_sound_sam() {
    local title expected
    need samtools
    plant 1
    while IFS='|' read -r title expected; do
        printf '@%b\nN\n+\nI\n' "$title" >r.fq
        nvBowtie -x index --quiet -U r.fq --sam-append-comment --sam-opt-config -YF -S out.bam
        expect_equal "$(printf 'YT:Z:UU%b' "$expected")" "$(samtools view out.bam | cut -f 12-)"
        nvBowtie -x index --quiet -U r.fq --sam-no-qname-trunc | samtools view >out.sam
        expect_equal "$(printf %b "$title" | tr '\t\1' '  ' | sed 's/^@/_/; s/ *$//')" "$(cut -f 1 out.sam)"
    done <<'END'
r|
r \t|
@r 1:N:0:ACGT|\tBC:Z:1:N:0:ACGT
r\tXY:i:-5\tCB:Z:A C\tZB:B:s,1,-2\tZF:f:0.5\tZA:A:x\tZH:H:1AE3|\tXY:i:-5\tCB:Z:A C\tZB:B:s,1,-2\tZF:f:0.5\tZA:A:x\tZH:H:1AE3
r XY:i:1 AB:Z:q|\tBC:Z:XY:i:1 AB:Z:q
r XY:i:4294967296|\tBC:Z:XY:i:4294967296
r XY:Z:a\tM01:2:000|\tBC:Z:XY:Z:a M01:2:000
r XY:Z:a\001b|\tBC:Z:XY:Z:a b
r XY:B:i,-1,4000000000|\tBC:Z:XY:B:i,-1,4000000000
r XY:B:C,-1|\tBC:Z:XY:B:C,-1
r XY:B:c,-128,127\tXZ:B:I,4294967295|\tXY:B:c,-128,127\tXZ:B:I,4294967295
r XY:A:\0303|\tBC:Z:XY:A:\0303
r XY:f:nan\tXZ:B:f,-inf,1e+20|\tXY:f:nan\tXZ:B:f,-inf,1e+20
r XY:B:q,1|\tBC:Z:XY:B:q,1
r XY:i:1\tAB:Z:a\tXY:Z:b\tXY:i:3|\tAB:Z:a\tXY:i:3
r YT:Z:x\tAS:i:1\tNH:i:2\tPG:Z:p\tRG:Z:g|\tNH:i:2\tRG:Z:g
r XY:f:1.2.3|\tBC:Z:XY:f:1.2.3
END
}

# The records of a BAM file, uncompressed.
bam_records() {
    gzip -dc "$1" | tail -c +$(($(samtools view -H -u --no-PG "$1" | gzip -dc | wc -c) + 1))
}

same_bam_bytes() {
    nvBowtie --quiet "$@" -S ours.bam
    nvBowtie --quiet "$@" | samtools view -b -o theirs.bam
    expect_same_files <(bam_records ours.bam) <(bam_records theirs.bam)
}

test_bam_has_the_bytes_of_htslib() {
    need samtools
    plant 200
    printf '@@%0300d\nACGTN\n+\n!I~5#\n@\n\n+\n\n@short\nACGTACGTA\n+\nIIIIIIIII\n' 0 >odd.fq
    same_bam_bytes -x index "${PAIRS[@]}" -U odd.fq --rg-id x --mate-tags --nh-tag
    same_bam_bytes -x index "${PAIRS[@]}" -U odd.fq --xeq --mp 200,100 --score-min L,0,-9 -k 3 --omit-sec-seq --sam-no-qname-trunc
    same_bam_bytes -x index "${PAIRS[@]}" --local --ma 400 --mp 1000 --rdg 999,999 --rfg 999,999
}

# After a seed, two bases in turn are deleted and inserted, where a mismatch costs far more.
test_bam_holds_more_operations_than_its_field() {
    need samtools
    awk "$AWK_DNA"'BEGIN {
        state = 5
        read = genome = letters("ACGT", 300)
        while (length(read) < 65000) {
            same = letters("AC", 1)
            genome = genome same "G"
            read = read same "T"
        }
        print ">long\n" genome letters("ACGT", 100) >"ref.fa"
        print ">r\n" read >"r.fa"
    }'
    same_bam_bytes -x ref.fa -f -U r.fa --mp 9,9 --rdg 0,1 --rfg 0,1 --score-min L,0,-3 --xeq
    (($(samtools view ours.bam | cut -f 6 | tr -d 0-9 | wc -c) > 65536)) || fail 'too few operations'
}

test_identical_reads_differ_only_if_asked() {
    plant 1
    sed -n '2s/.*/>a\n&\n>b\n&/p' ref.fa >twice.fa
    for _ in {1..64}; do sed -n '2s/^\(.\{50\}\).*/>r\n\1/p' ref.fa; done >reads.fa
    picks() { nvBowtie -x twice.fa --quiet --no-hd -f -U reads.fa "$@" | cut -f 3; }
    expect_equal 1 "$(picks | sort -u | wc -l)"
    expect_equal 2 "$(picks --non-deterministic | sort -u | wc -l)"
    [[ $(picks --non-deterministic) != "$(picks --non-deterministic)" ]] || fail 'two runs picked alike'
}

test_trimming_past_the_end() {
    plant 1
    expect_equal $'4\t*\t*\tYF:Z:LN' "$(records -U 1.fq -5 60 -3 2000000000 | cut -f 2,10,11,13)"
}

run_tests "$@"
