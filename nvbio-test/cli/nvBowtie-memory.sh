#!/usr/bin/env bash
# Limits on the host's memory: the system's, and --memory.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

export CUDA_VISIBLE_DEVICES=

need_plain_build() {
    need nm python3
    [[ $(nm "$NVBIO_BIN/nvBowtie") != *__asan_init* ]] || skip 'a sanitized program takes far more memory'
}

# expect_peak MIB COMMAND...: its resident memory stays within that.
expect_peak() {
    local peak
    peak=$(python3 -c '
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)' "${@:2}")
    ((peak <= $1)) || fail "${peak}M for ${*:2}"
}

# family COPIES READS: an index of equal contigs, and reads that align to each.
family() {
    awk -v copies="$1" -v reads="$2" "$AWK_DNA"'BEGIN {
        state = 3
        unit = letters("ACGT", 200)
        for (i = 0; i < copies; i++) print ">c" i "\n" unit >"ref.fa"
        for (i = 0; i < reads; i++) print "@r" i "\n" substr(unit, 1 + i % 50, 150) "\n+\n" letters("#5FI", 150) >"1.fq"
    }'
    nvBWT -q ref.fa index
}

test_the_default_fits_a_limit_on_addresses() {
    local limit many
    need_plain_build
    plant 2000
    python3 -c 'import random; print(">g\n" + "".join(random.Random(1).choices("ACGT", k=16000000)))' >big.fa
    nvBWT -q big.fa big
    many=$(printf '1.fq,%.0s' {1..300})
    for limit in --as --data; do
        prlimit $limit=120000000 nvBowtie -x big -U - -u 100 --quiet -S /dev/null < <(cat 1.fq)
    done
    prlimit --as=150000000 nvBowtie -x index -U "$many" --nofw --norc --sort -S out.bam
    prlimit --as=1000000000 nvBowtie -x index -U "$many" -u 60000 -p 64 -S out.bam
    prlimit --as=200000000 nvBWT -q --threads 64 big.fa again
    expect_same_files big.2.bt2 again.2.bt2
}

test_many_records_stay_within_the_memory() {
    local output job=(nvBowtie -x index -U 1.fq -a -p 16 --memory 64M --quiet)
    need_plain_build
    family 1000 200
    for output in a.sam a.bam a.cram 'a.bam --sam-append-comment'; do
        # shellcheck disable=SC2086 # It may be two words.
        expect_peak 64 "${job[@]}" -S $output
    done
    # Only the sort uses so much of its limit that the program, which comes on top, shows.
    expect_peak 68 "${job[@]}" -S a.bam --sort
}

# One read has 12M of records, which is a few times what each thread may hold.
test_a_read_may_have_every_threads_share() {
    family 30000 1
    { sed 2y/ACGT/CGTA/ 1.fq && cat 1.fq; } >two.fq
    for _ in {1..40}; do sed 2y/ACGT/CGTA/ 1.fq; done >others.fq
    local reads=(-U 'others.fq,two.fq,others.fq,two.fq,others.fq' -a)
    records "${reads[@]}" -p 1 >expected.sam
    NVBIO_LOG=debug records "${reads[@]}" -p 64 --memory 600M >out.sam 2>log
    expect_same_files expected.sam out.sam
    expect_equal 2 "$(grep -c 'waits for all of it' log)"
    expect_failure 'out of memory' -- records "${reads[@]}" --memory 40M -S out.sam
}

test_pairs_in_a_tandem_repeat_take_little() {
    need_plain_build
    printf '>g\n%s\n' "$(head -c 20000 /dev/zero | tr '\0' A)" >ref.fa
    printf '>r\n%0100d\n' 0 | tr 0 A >1.fa
    tr A T <1.fa >2.fa
    expect_peak 60 nvBowtie -x ref.fa -f -1 1.fa -2 2.fa -k 200 --quiet --no-hd -S out.sam
    expect_equal 400 "$(cut -f 2,4,8,12 out.sam | grep AS:i:0 | sort -u | wc -l)"
}

run_tests "$@"
