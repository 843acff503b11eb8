#!/usr/bin/env bash
# The Snakemake workflow: here, through a stand-in for Slurm, and as root on a Slurm of its own if
# Debian's slurm-wlm is installed.
source "$(dirname "$0")/../nvbio-test/cli/harness.bash"
source "$NVBIO_ROOT/nvbio-test/cli/oracles.bash"

WORKFLOW=$NVBIO_ROOT/contrib/workflow
export PYTHONDONTWRITEBYTECODE=1

# As a spreadsheet saves it, in a folder with a space in its name.
write_sheet() {
    need snakemake multiqc
    crowd 1 400
    mkdir 'my reads'
    split -l 800 -d 1.fq 'my reads/a'
    split -l 800 -d 2.fq 'my reads/b'
    gzip <single.fq >'my reads/single.fq.gz'
    printf '\xef\xbb\xbfSample;Lane;fastq_1;fastq_2;Library;Platform\r\n' >'my reads/sheet.csv'
    # shellcheck disable=SC2016 # The dollar is to stay text.
    printf '%s\r\n' 'liver;1;a00;b00;prep $A;dnbseq' 'liver; 2;"a01";b01;B\t;NovaSeq X' '007.bam;1;single.fq.gz;' ';;;' >>'my reads/sheet.csv'
}

run_workflow() {
    snakemake -s "$WORKFLOW/Snakefile" "$@" --config 'samples=my reads/sheet.csv' index=index options=--local coverage=1
}

# column MODULE NAME: that figure of each sample in MultiQC's table.
column() {
    awk -F '\t' -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i ~ name) at = i; next }
        at && $at != "" { printf "%s %.2f\n", $1, $at }' "results/multiqc_data/multiqc_$1.txt" | sort | xargs
}

check_results() {
    same_records() {
        expect_same_files <(nvBowtie -x index --quiet --no-hd --local --trim --sort --mark-duplicates "${@:2}" | cut -f 1-12) \
            <(samtools view "results/$1.bam" | cut -f 1-12)
    }
    same_records liver -1 'my reads/a00,my reads/a01' -2 'my reads/b00,my reads/b01' --read-group '@RG\tID:1\tLB:1' --read-group '@RG\tID:2\tLB:2'
    same_records 007.bam -U single.fq
    # shellcheck disable=SC2016
    expect_equal '@RG|ID:liver@1|SM:liver|LB:prep $A|PL:DNBSEQ|@RG|ID:liver@2|SM:liver|LB:B\t|PM:NovaSeq X|' \
        "$(samtools view -H results/liver.bam | grep '^@RG' | tr '\t\n' '|')"
    expect_equal "$(samtools view results/liver.bam | cut -f 3 | grep -cx chr2)" "$(samtools view -c results/liver.bam chr2)"
    [[ -s results/liver.bam.csi && -s results/liver.bw ]] || fail 'the index or the track is missing'
    expect_contains "$(<results/liver.html)" liver
    local marked aligned
    marked=$(samtools view -c -F 4 -f 1024 results/007.bam.bam) aligned=$(samtools view -c -F 4 results/007.bam.bam)
    expect_contains "$(column general_stats PERCENT_DUPLICATION)" "$(awk "BEGIN { printf \"007.bam %.2f liver\", $marked / $aligned }")"
    expect_contains "$(column general_stats pct_adapter)" '007.bam ' 'liver '
    expect_contains "$(column bowtie2 total_reads)" "liver $(samtools view -c -f 64 results/liver.bam).00"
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
    printf '#!/bin/bash\necho "$*" >>%q\n"${@: -1}" &>/dev/null\necho 1\n' "$PWD/submitted" >bin/sbatch
    printf '#!/bin/sh\necho COMPLETED\n' >bin/squeue
    chmod +x bin/*
    PATH=$PWD/bin:$PATH run_workflow --profile "$WORKFLOW/slurm"
    check_results
    expect_equal 2 "$(grep -c 'nvbio-align_sample --cpus-per-task=16 --mem=32000M .*--gres=gpu:1 ' submitted)"
    expect_equal 1 "$(grep -c gres=gpu:0 submitted)"
}

# start_slurm [GPUS]: one node, which claims more than the machine has.
start_slurm() {
    need slurmctld slurmd munged
    ((EUID == 0)) || skip 'Slurm needs root'
    mkdir slurm
    export SLURM_CONF=$PWD/slurm/slurm.conf
    printf '%s\n' ClusterName=test "SlurmctldHost=$(hostname -s)(127.0.0.1)" "AuthInfo=socket=$PWD/slurm/munge" \
        SlurmctldPort=16817 SlurmdPort=16818 CommunicationParameters=NoInAddrAny,NoCtldInAddrAny \
        {StateSaveLocation,SlurmdSpoolDir}="$PWD/slurm" ProctrackType=proctrack/linuxproc \
        "SlurmctldPidFile=$PWD/slurm/control.pid" "SlurmdPidFile=$PWD/slurm/node.pid" \
        SelectType=select/cons_tres SelectTypeParameters=CR_CPU_Memory SlurmdParameters=config_overrides ${1:+GresTypes=gpu} \
        "NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=16 RealMemory=64000 ${1:+Gres=gpu:$1}" \
        'PartitionName=all Nodes=ALL Default=YES' >"$SLURM_CONF"
    echo "${1:+Name=gpu File=/dev/null}" >slurm/gres.conf
    mungekey -c -k slurm/key
    munged -F -f --key-file=slurm/key --socket="$PWD/slurm/munge" --pid-file=slurm/munge.pid --seed-file=slurm/seed &
    until [[ -S slurm/munge ]]; do sleep 0.1; done
    slurmctld -D &>slurm/control.log &
    slurmd -D &>slurm/node.log &
    trap 'kill $(jobs -p); wait' EXIT
    timeout 30 sh -c 'until sinfo -h -o %t | grep -qx idle; do sleep 1; done'
}

test_real_slurm() {
    write_sheet
    start_slurm 1
    run_workflow --profile "$WORKFLOW/slurm"
    check_results
    expect_empty "$(find . -maxdepth 1 -name 'slurm-*')"
}

test_real_slurm_without_gpus() {
    write_sheet
    start_slurm
    snakemake -s "$WORKFLOW/Snakefile" --profile "$WORKFLOW/slurm" --config 'samples=my reads/sheet.csv' index=index gpu=0
    samtools quickcheck results/liver.bam
}

# As when it runs out of time or memory, the job has no chance to tell Snakemake.
test_real_slurm_ends_a_job() {
    local status=0
    write_sheet
    start_slurm 1
    mkfifo never
    (until squeue -h -t running | grep -q .; do sleep 1; done && scancel --me) &
    timeout -s KILL 90 snakemake -s "$WORKFLOW/Snakefile" --profile "$WORKFLOW/slurm" \
        --config 'samples=my reads/sheet.csv' index=index 'options=--config never' || status=$?
    expect_equal 1 $status
}

lanes_of() {
    printf %b "$1" >sheet.csv
    PYTHONPATH=$WORKFLOW python3 -c 'import sample_sheet as s
for name, lanes in s.read_lanes("sheet.csv").items(): print(name, *lanes, end=";")'
}

test_nf_core_sheets() {
    need python3
    expect_equal 'a 1 2;b 1;' "$(lanes_of 'sample,fastq_1,fastq_2\na,x,y\nb,z,\na,v,w\n')"
    expect_equal 'a_REP1 1 2;a_REP2 1;' "$(lanes_of 'sample,fastq_1,fastq_2,replicate,antibody\na,x,,1,\na,y,,2,\na,z,,1,\n')"
    expect_equal 'igg_REP1 1;' "$(lanes_of 'group,replicate,fastq_1,fastq_2,control\nigg,1,x,y,\n')"
    expect_equal 'a L1 L2;' "$(lanes_of 'sample,lane,fastq_1,replicate\na,L1,x,1\na,L2,y,2\n')"
}

test_bad_sheets() {
    local rows words
    need python3
    while IFS='|' read -r rows words; do
        printf %b "$rows" >sheet.csv
        expect_failure "$words" -- env "PYTHONPATH=$WORKFLOW" python3 -c 'import sample_sheet; sample_sheet.read_lanes("sheet.csv")'
    done <<'END'
|needs a heading
name,fastq_1\na,x\n|needs a heading
sample,lane,fastq_1,fastq2\na,1,x,y\n|fastq2 should be
sample,lane,fastq_1\na,1,x,y\n|line 2: the cells do not fit
sample,lane,fastq_1\n\na $(b),1,x\n|line 3: a sample and a lane are named
sample,lane,fastq_1\na,1,x\na,1,y\n|line 3: a already has a lane 1
sample,lane,fastq_1\na,1,x\nb,1,x\n|listed twice
\xff\xfes\0|not UTF-8
END
}

run_tests "$@"
