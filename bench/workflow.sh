#!/usr/bin/env bash
# The Snakemake workflow, here and through a stand-in for Slurm.
source "$(dirname "$0")/../nvbio-test/cli/harness.bash"
source "$NVBIO_ROOT/nvbio-test/cli/planted.bash"

WORKFLOW=$NVBIO_ROOT/contrib/workflow
export PYTHONDONTWRITEBYTECODE=1

# As a spreadsheet saves it, in a folder with a space in its name.
write_sheet() {
    need snakemake multiqc samtools
    plant 60
    mkdir 'my reads'
    split -l 160 -d 1.fq 'my reads/a'
    split -l 160 -d 2.fq 'my reads/b'
    gzip <1.fq >'my reads/single.fq.gz'
    printf '\xef\xbb\xbfSample;Lane;fastq_1;fastq_2\r\nliver;1;a00;b00\r\nliver; 2;"a01";b01\r\n007;1;single.fq.gz;\r\n;;;\r\n' >'my reads/sheet.csv'
}

run_workflow() {
    snakemake -s "$WORKFLOW/Snakefile" --config 'samples=my reads/sheet.csv' index=index options=--local "$@"
}

check_results() {
    same_records() { expect_same_files <(records --local "${@:2}" | cut -f 1-12 | sort) <(samtools view "results/$1.bam" | cut -f 1-12 | sort); }
    same_records liver -1 1.fq -2 2.fq
    same_records 007 -U 1.fq
    expect_equal 'ID:liver@1 SM:liver ID:liver@2 SM:liver' "$(samtools view -H results/liver.bam | grep '^@RG' | cut -f 2,3 | xargs)"
    expect_equal "$(samtools view results/liver.bam | grep -c chr2$'\t[0-9]*\t[0-9]*\t[0-9*]')" "$(samtools view -c results/liver.bam chr2)"
    expect_contains "$(<results/multiqc_report.html)" liver@1 liver@2 007@1
}

test_locally() {
    write_sheet
    run_workflow --cores 2 --resources gpu=1
    check_results
}

test_slurm_profile() {
    write_sheet
    mkdir bin
    # shellcheck disable=SC2016 # The dollars are the stand-in's.
    printf '#!/bin/bash\necho "$*" >>%q\n"${@: -1}" &>/dev/null &\necho 1\n' "$PWD/submitted" >bin/sbatch
    chmod +x bin/sbatch
    PATH=$PWD/bin:$PATH run_workflow --profile "$WORKFLOW/slurm"
    check_results
    expect_equal 3 "$(grep -c 'nvbio-align_lane --cpus-per-task=16 --mem=32000M --gres=gpu:1 ' submitted)"
    expect_equal 3 "$(grep -c 'gres=gpu:0' submitted)"
}

test_bad_sheets() {
    local rows words
    need python3
    while IFS='|' read -r rows words; do
        printf %b "$rows" >sheet.csv
        expect_failure "$words" -- env "PYTHONPATH=$WORKFLOW" python3 -c 'import sample_sheet; sample_sheet.read_lanes("sheet.csv")'
    done <<'END'
|needs a heading
sample,fastq_1\na,x\n|needs a heading
sample,lane,fastq_1,fastq2\na,1,x,y\n|fastq2 should be
sample,lane,fastq_1\na,1,x,y\n|line 2: the cells do not fit
sample,lane,fastq_1\n\na $(b),1,x\n|line 3: a sample and a lane are named
sample,lane,fastq_1\na,1,x\na,1,y\n|line 3: a already has a lane 1
sample,lane,fastq_1\na,1,x\nb,1,x\n|listed twice
\xff\xfes\0|not UTF-8
END
}

run_tests "$@"
