#!/usr/bin/env bash
# nvBowtie's one pass against the chain of separate tools: on real reads, on many seeds of crowded
# ones, by MACS2's peaks, and by the clock. Arguments pick tests, as in nvbio-test/cli.
#
# NVBIO_SETS  folders of real reads, with r1.fq.gz and perhaps r2.fq.gz and ref.fa.gz. A folder with
#             no reference takes that of the one before it.
source "$(dirname "$0")/../nvbio-test/cli/harness.bash"
source "$NVBIO_ROOT/nvbio-test/cli/oracles.bash"

# shellcheck disable=SC2086 # It is a list.
mapfile -t SETS < <(realpath -q ${NVBIO_SETS:-/nonexistent/set})
exec 3>&1

# for_each_set FUNCTION: calls it with the read options, in a folder with `index` and regions.bed.
for_each_set() {
    ((${#SETS[@]})) || skip 'NVBIO_SETS is not set'
    for folder in "${SETS[@]}"; do
        echo "$folder"
        if [[ -e $folder/ref.fa.gz ]]; then nvBWT -q "$folder/ref.fa.gz" index; fi
        nvBWT --inspect -s index | awk -F '\t' -v OFS='\t' '/^Sequence/ { sub(/ .*/, "", $2)
            for (at = 1000; at < $3; at += 7000) print $2, at, at + 500 }' >regions.bed
        if [[ -e $folder/r2.fq.gz ]]; then
            "$1" -1 "$folder/r1.fq.gz" -2 "$folder/r2.fq.gz"
        else
            "$1" -U "$folder/r1.fq.gz"
        fi
    done
}

each_step() {
    like_trim_galore "$2" ${4:+"$4"}
    like_picard 2500 --trim -X 2000 --dovetail "$@"
    like_filters 20 regions.bed --trim -X 2000 "$@"
    like_bedtools --trim -X 2000 --sort --remove-duplicates --min-mapq 1 "$@"
}

test_real_reads() { for_each_set each_step; }

test_crowded_reads() {
    local adapters=(AGATCGGAAGAGCACACGTCT CTGTCTCTTATACACATCT TGGAATTCTCGGGTGCC) modes=(--local --end-to-end)
    for seed in {101..112}; do
        crowd "$seed" 20000 "${adapters[seed % 3]}"
        like_trim_galore 1.fq 2.fq
        like_picard $((seed % 4 ? 100 : 250)) --trim "${modes[seed % 2]}" --dovetail -1 1.fq -2 2.fq -U single.fq
        like_bedtools --trim "${modes[seed % 2]}" --sort --remove-duplicates -1 1.fq -2 2.fq -U single.fq
    done
}

ALIGNING=(-x index --quiet --device "${NVBIO_DEVICE:-cpu}" -X 2000 --dovetail --rg-id a --rg SM:N)

one_command() {
    nvBowtie "${ALIGNING[@]}" "$@" --trim --sort --remove-duplicates --duplicate-metrics one.txt --min-mapq 30 \
        --proper-pairs --exclude regions.bed --coverage one.bw --fragments one.tsv.gz --tn5-shift -S one.bam
}

# step NAME COMMAND...: notes its seconds in steps.txt.
step() {
    local start=$EPOCHREALTIME
    "${@:2}"
    awk -v name="$1" -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { printf "| %s | %.1f |\n", name, end - start }' >>steps.txt
}

# It stops at a bedGraph, since Debian has no program that makes a bigWig of one.
# shellcheck disable=SC2317 # Its functions are called through `step`.
chain() {
    local cores trimmed=(-U tg_trimmed.fq) wanted=()
    need trim_galore PicardCommandLine bedtools bgzip
    cores=$(nproc)
    if (($# == 4)); then trimmed=(-1 tg_val_1.fq -2 tg_val_2.fq) wanted=(-f 2); fi
    filter() {
        samtools view -@ "$cores" -u "${wanted[@]}" -q 30 -F 0x404 -U failed.bam marked.bam |
            bedtools intersect -a - -b regions.bed -u -ubam | samtools view >gone.sam
        samtools view failed.bam >>gone.sam
        cut -f 1 gone.sam >gone.txt
        samtools view -@ "$cores" -1 -N gone.txt -o /dev/null -U chain.bam marked.bam
        samtools index chain.bam
    }
    fragments() { bedtools_fragments chain.bam 1 N | bgzip >chain.tsv.gz && tabix -f -p bed chain.tsv.gz; }
    step 'Trim Galore' trim_galore -j "$cores" --dont_gzip --basename tg ${4:+--paired} "$2" ${4:+"$4"} &>tg.log
    step 'nvBowtie --sort' nvBowtie "${ALIGNING[@]}" "${trimmed[@]}" --sort -S sorted.bam
    step Picard PicardCommandLine MarkDuplicates -I sorted.bam -O marked.bam -M chain.txt --COMPRESSION_LEVEL 1 \
        --ADD_PG_TAG_TO_READS false --VALIDATION_STRINGENCY SILENT &>picard.log
    step Filters filter
    step Coverage bedtools_depth chain.bam >chain.bedgraph
    step Fragments fragments
}

same_files() {
    bedgraph_of one.bw >one.bedgraph
    expect_same_files <(samtools view chain.bam | cut -f 1-11) <(samtools view one.bam | cut -f 1-11)
    expect_same_files chain.bedgraph one.bedgraph
    expect_same_files <(zcat chain.tsv.gz) <(zcat one.tsv.gz)
}

same_peaks() {
    [[ -e $folder/ref.fa.gz ]] || return 0
    one_command "$@"
    chain "$@"
    same_files
    for how in one chain; do
        macs2 callpeak -t $how.bam -f "BAM${4:+PE}" -g 1.2e7 --nomodel --keep-dup all -p 0.01 -n peaks --outdir $how 2>macs.log
    done
    expect_same_files {chain,one}/peaks_peaks.narrowPeak
    echo -n "$(wc -l <one/peaks_peaks.narrowPeak) " >&3
}

test_macs2_calls_the_same_peaks() {
    need macs2
    for_each_set same_peaks
}

# A million simulated ATAC pairs against chrX, of which a sixth are repeats of others.
test_seconds_of_each_way() {
    zcat /usr/share/doc/smalt/test/data/hs37chrXtrunc.fa.gz >chrX.fa
    cc -O2 -fopenmp "$NVBIO_ROOT/bench/yardstick/simulate.c" -o simulate -lm
    ./simulate reads chrX.fa atac 833334 1 reads
    for mate in 1 2; do
        head -n $((4 * 166666)) reads_$mate.fq | sed '1~4s/^@/@again/' | cat reads_$mate.fq - | pigz -1 >$mate.fq.gz
    done
    nvBWT -q chrX.fa index
    printf '%s\t3000000\t3500000\n' "$(nvBWT --inspect -n index | cut -d ' ' -f 1)" >regions.bed
    step 'One command' one_command -1 1.fq.gz -2 2.fq.gz
    step 'The chain' chain -1 1.fq.gz -2 2.fq.gz
    same_files
    echo >&3 && cat steps.txt >&3
}

run_tests "$@"
