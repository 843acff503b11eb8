#!/usr/bin/env bash
# Real clients of Bowtie 2, run unchanged on top of compat/: RSEM, MultiQC and Picard.
source "$(dirname "$0")/../nvbio-test/cli/harness.bash"
source "$NVBIO_ROOT/nvbio-test/cli/planted.bash"

COMPAT=$NVBIO_BIN/compat
REAL_PAIRS=$(realpath -m "${NVBIO_REAL_PAIRS:-}") # A folder with ref.fa.gz, r1.fq.gz and r2.fq.gz.

# Genes with isoforms that share exons, each with a paralogue 2% away, at uneven levels.
transcripts() {
    awk "$AWK_DNA"'
        function mutate(text, rate,    n, at) {
            for (n = int((rate * length(text) + below(1000)) / 1000); n > 0; n--) {
                at = below(length(text))
                text = substr(text, 1, at) letters("ACGT", 1) substr(text, at + 2)
            }
            return text
        }
        function emit(mate, text) {
            print "@r" pair "\n" mutate(text, 15) "\n+\n" letters("5?IIII", length(text)) >(mate ".fq")
        }
        BEGIN {
            state = 20240302
            for (gene = 0; gene < 60; gene++) {
                for (e = 0; e < 6; e++) exons[e] = gene % 2 ? mutate(exons[e], 27) : letters("ACGT", 100 + below(200))
                for (skipped = 1; skipped <= 1 + gene % 4; skipped++) {
                    text = ""
                    for (e = 0; e < 6; e++) if (e != skipped) text = text exons[e]
                    print ">g" gene "." skipped "\n" text >"transcripts.fa"
                    for (n = int(2 ^ (below(90) / 10)); n > 0; n--) {
                        size = 180 + below(100)
                        fragment = substr(text, 1 + below(length(text) - size), size)
                        if (below(2)) fragment = flip(fragment)
                        pair++
                        emit(1, substr(fragment, 1, 75))
                        emit(2, flip(substr(fragment, size - 74)))
                    }
                }
            }
        }'
}

test_rsem() {
    local run
    need_bowtie2
    need rsem-calculate-expression
    transcripts
    for run in "theirs:$NVBIO_BOWTIE2" "ours:$COMPAT"; do
        PATH=${run#*:}:$PATH rsem-prepare-reference -q --bowtie2 transcripts.fa "${run%%:*}-index"
        PATH=${run#*:}:$PATH rsem-calculate-expression -q -p 2 --bowtie2 --no-bam-output \
            --keep-intermediate-files --paired-end 1.fq 2.fq "${run%%:*}-index" "${run%%:*}"
    done
    expect_contains "$(gzip -dc ours.temp/ours.bam | grep -a -m 1 '^@PG' || true)" nvBowtie
    paste <(cut -f 6 ours.isoforms.results) <(cut -f 6 theirs.isoforms.results) | awk '
        NR > 1 { n++; x += $1; y += $2; xx += $1 * $1; yy += $2 * $2; xy += $1 * $2 }
        END {
            r = (n * xy - x * y) / sqrt((n * xx - x * x) * (n * yy - y * y))
            printf "TPM of %d transcripts: correlation %.6f\n", n, r
            exit !(n > 100 && r >= 0.999)
        }' >&3
}

test_multiqc() {
    need multiqc
    plant 100
    mkdir logs
    "$COMPAT/bowtie2" -x index -1 1.fq -2 2.fq -S out.sam 2>logs/liver.log
    multiqc --quiet --module bowtie2 --cl-config 'no_version_check: true' logs
    expect_equal 'liver 100 60 95.0' "$(awk -F '\t' 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        { print $1, $at["total_reads"], $at["paired_aligned_one"], $at["overall_alignment_rate"] }' multiqc_data/multiqc_bowtie2.txt)"
    expect_contains "$(<multiqc_report.html)" 'Bowtie 2' liver
}

test_picard() {
    local options
    need PicardCommandLine
    [[ -e $REAL_PAIRS/r2.fq.gz ]] || skip 'NVBIO_REAL_PAIRS is not set'
    gzip -dc "$REAL_PAIRS/ref.fa.gz" >ref.fa
    "$COMPAT/bowtie2-build" -q ref.fa index
    PicardCommandLine CreateSequenceDictionary -R ref.fa
    for options in '-S out.sam' '-S out.bam --sort --local --mate-tags -k 2'; do
        read -ra options <<<"$options"
        "$COMPAT/bowtie2" -x index -1 "$REAL_PAIRS/r1.fq.gz" -2 "$REAL_PAIRS/r2.fq.gz" \
            --rg-id lane1 --rg SM:sample --rg PL:ILLUMINA --rg LB:library "${options[@]}"
        PicardCommandLine ValidateSamFile -I "${options[1]}" -R ref.fa -M SUMMARY -O verdict || cat verdict
        expect_equal 'No errors found' "$(xargs <verdict)"
    done
}

run_tests "$@" 3>&1
