#!/usr/bin/env bash
# What nvBowtie writes: formats, sorting and indexes against samtools; names, links and failure.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

PAIRS=(-1 1.fq -2 2.fq)
REGIONS=(chr1:1-200 chr1:1500-1501 chr2:3000-6000 chr2:5990 '*')
export REF_PATH=/dev/null # So that samtools never looks for a reference on the network.

# The back ends of this machine.
devices() {
    echo cpu
    if nvBWT -q --device 0 -c ACGT probe 2>/dev/null; then echo 0; fi
    rm -f probe.*
}

# write OUTPUT ARGUMENT...
write() {
    nvBowtie -x index --quiet -S "$@"
}

# view FILE [REGION...]: the records, each with its tags in order, since CRAM moves some.
view() {
    samtools view "$@" | perl -F'\t' -lane 'print join "\t", @F[0 .. 10], sort @F[11 .. $#F]'
}

expect_same_records() {
    view "$1" >first.txt
    view "$2" >second.txt
    [[ -s first.txt ]] || fail "$1 has no records"
    expect_same_files first.txt second.txt
}

# expect_sound_index FILE: it answers as the index that samtools makes does.
expect_sound_index() {
    local copy=copy.${1##*.}
    cp "$1" "$copy"
    samtools index "$copy"
    [[ $copy != *.bam ]] || expect_same_files "$copy.bai" "$1.bai"
    expect_equal "$(samtools idxstats "$copy")" "$(samtools idxstats "$1" 2>&1)"
    view "$1" "${REGIONS[@]}" >first.txt
    view "$copy" "${REGIONS[@]}" >second.txt
    [[ -s first.txt ]] || fail 'the regions have no records'
    expect_same_files first.txt second.txt
}

expect_files() {
    expect_equal "files: $1" "files: $(find "${2:-out}" -mindepth 1 -printf '%f\n' | sort | xargs)"
}

# A genome with a repeat, for secondary records, and with codes that the index turns into N.
plant_oddities() {
    plant 300
    sed -n 2p ref.fa | cut -c 1-1500 | sed '1i >repeat' >repeat.fa
    sed -E '2s/(.{200})./\1R/g; 4y/ACGT/acgt/' ref.fa | cat - repeat.fa >odd.fa
    nvBWT -q --device cpu -t 4 odd.fa index
    # htslib 1.16 can crash when the last record has no bases.
    printf '@%0300d\nACGT\n+\nIIII\n@empty\n\n+\n\n' 0 >odd.fq
    READS=("${PAIRS[@]}" -U '1.fq,odd.fq' --local -k 3 --rg-id x)
}

test_bam_and_cram_equal_sam() {
    local device
    need samtools perl
    plant_oddities
    write out.sam "${READS[@]}" --device cpu
    (($(samtools view -c -f 256 out.sam) > 0)) || fail 'no record is secondary'
    for device in $(devices); do
        write out.bam "${READS[@]}" --device "$device" --no-hd --no-sq
        expect_same_files <(grep -v '^@PG' out.sam) <(samtools view -h out.bam | grep -v '^@PG')
        write bare.cram "${READS[@]}" --device "$device"
        write out.cram "${READS[@]}" --device "$device" --reference odd.fa
        samtools quickcheck out.bam bare.cram out.cram
        expect_same_records out.sam bare.cram
        expect_same_records out.sam out.cram
    done
    expect_equal "$(samtools dict odd.fa | grep -o 'M5:\w*')" \
        "$(samtools view -H out.cram | grep -o 'M5:\w*')"
}

test_sorted_equals_samtools_sort() {
    local device output
    need samtools perl
    plant_oddities
    write unsorted.sam "${READS[@]}" --device cpu
    samtools sort -o expected.sam unsorted.sam
    for device in $(devices); do
        for output in out.sam out.bam embedded.cram; do
            write $output "${READS[@]}" --device "$device" --sort
        done
        write out.cram "${READS[@]}" --device "$device" --sort --reference odd.fa
        expect_same_files <(grep -v '^@PG' expected.sam) <(grep -v '^@PG' out.sam)
        for output in out.bam embedded.cram out.cram; do
            expect_same_records expected.sam $output
            expect_sound_index $output
            expect_contains "$(samtools view -H $output)" SO:coordinate
        done
    done
}

test_cram_embeds_a_reference_that_repays_it() {
    need samtools perl
    plant_oddities
    mkdir out
    write out/a.cram "${READS[@]}" --sort --omit-sec-seq --compression 0
    write out/b.cram -U <(head -n 40 1.fq) --sort --compression 0
    expect_files 'a.cram a.cram.crai b.cram b.cram.crai'
    # An uncompressed file shows it, with N for R.
    grep -q "$(sed -n 2p odd.fa | cut -c 1001-1600 | tr R N)" out/a.cram || fail 'it is not embedded'
    (($(stat -c %s out/b.cram) < 6000)) || fail 'ten reads brought a reference'
    write expected.sam "${READS[@]}" --sort --omit-sec-seq
    expect_same_records expected.sam out/a.cram
    expect_equal 0 "$(samtools view -H out/a.cram | matches -c 'M5:\|UR:')"
}

test_no_reads() {
    local output
    need samtools
    plant 1
    for output in out.bam out.cram; do
        write $output -U /dev/null --sort
        samtools quickcheck $output
        expect_equal 0 "$(samtools view -c $output chr1)"
    done
}

# Long comments make 20M of records from few reads.
plant_bulk() {
    plant 300
    sed "1~4s/comment/CO:Z:$(printf 'z%05000d' 0)/" 1.fq >long.fq
    BULK=(-U "$(printf 'long.fq,%.0s' {1..12})" --sam-append-comment -p 3)
}

test_sort_in_a_tenth_of_the_memory() {
    local device
    need samtools perl
    plant_bulk
    mkdir out
    write - "${BULK[@]}" | samtools sort -o expected.bam
    for device in $(devices); do
        NVBIO_LOG=debug write out/a.bam "${BULK[@]}" --device "$device" --sort \
            --memory "$(little_memory "$device")" --gpu-memory 2G 2>log
        grep -q '[1-9][0-9]*K in the temporary file' log || fail "$device did not spill: $(<log)"
        expect_same_records expected.bam out/a.bam
        expect_sound_index out/a.bam
        expect_files 'a.bam a.bam.bai'
    done
}

test_csi_on_request() {
    plant 100
    write a.bam -1 1.fq -2 2.fq --sort
    view a.bam chr2:500-2000 >expected.txt
    write a.bam -1 1.fq -2 2.fq --sort --csi
    expect_equal a.bam.csi "$(echo a.bam.*)"
    expect_same_files expected.txt <(view a.bam chr2:500-2000)
}

# On the CPU the index and one thread's work come out of it too.
little_memory() {
    if [[ $1 == cpu ]]; then
        records -U 1.fq --device cpu --memory 1M 2>&1 | awk -F 'needs |,' '{ print $2 }' || true
    else
        echo 4M
    fi
}

test_failed_spill_leaves_nothing() {
    local memory
    plant_bulk
    mkdir out spill
    memory=$(little_memory cpu)
    ulimit -f 20
    expect_failure 'temporary file in spill' 'too large' -- write out/a.bam "${BULK[@]}" \
        --device cpu --sort --memory "$memory" --temp-directory spill
    expect_files '' out
    expect_files '' spill
}

test_formats_on_standard_output() {
    local format
    need samtools perl
    plant 50
    mkdir out
    write expected.sam "${PAIRS[@]}" --sort
    for format in sam bam cram; do
        TMPDIR=out write - "${PAIRS[@]}" --sort --output-format $format | cat >piped
        expect_equal "${format^^}" "$(format_of piped)"
        expect_same_records expected.sam piped
    done
    write named.sam -U 1.fq --output-format bam
    expect_equal BAM "$(format_of named.sam)"
    expect_files ''
    expect_empty "$(find . -name '*.bai' -o -name '*.crai')"
    expect_equal '@HD @PG' "$(write - -U /dev/null --no-sq | cut -f 1 | xargs)"
    expect_same_files <(grep -v '^@' expected.sam) <(records "${PAIRS[@]}" --sort)
}

format_of() {
    zcat -f "$1" | tr -d '\0' | sed -nE '1 { s/^@HD.*/SAM/p; s/^(BAM|CRAM).*/\1/p }'
}

test_bad_options() {
    local words options
    plant 5
    mkdir out out/taken.bam.bai
    gzip -k ref.fa
    sed '4y/ACGT/CGTA/' ref.fa >changed.fa
    sed '4s/.$//' ref.fa >short.fa
    head -n 2 ref.fa >half.fa
    while IFS='|' read -r options words; do
        read -ra options <<<"$options"
        # A read file that is not one shows that nothing was aligned first.
        expect_failure "$words" -- write "${options[@]}" -U ref.fa
    done <<'END'
out/a.sam.gz|only SAM, BAM and CRAM
out/a.bam --compression 10|not from 0 to 9
out/a.sam --compression 1|--compression needs BAM or CRAM
out/a.bam --reference ref.fa|--reference needs CRAM
out/a.cram --reference absent.fa|absent.fa: No such file
out/a.cram --reference ref.fa.gz|plain or bgzipped FASTA
out/a.cram --reference changed.fa|differs from the index at chr2:1,
out/a.cram --reference short.fa|no contig chr2 of 6000 bases
out/a.cram --reference half.fa|no contig chr2 of 6000 bases
out/a.bam --sort --temp-directory absent|temporary file in absent: No such file
out/taken.bam --sort|out/taken.bam.bai: Is a directory
absent/a.sam|absent/a.sam: No such file
out|out: Is a directory
END
    expect_files taken.bam.bai
    cp ref.fa ref.cram
    expect_failure 'would overwrite' -- write ref.cram -U 1.fq --reference ./ref.cram
}

test_failed_run_spares_the_older_files() {
    local output
    plant 20
    mkdir out
    for output in out/a.{sam,bam,cram}; do
        write "$output" -U 1.fq --sort
        cp -r out old
        expect_failure FASTA -- write "$output" -U 2.fq,ref.fa
        expect_failure FASTA -- write "$output" -U 2.fq,ref.fa --sort
        diff -r old out
        rm -r old
    done
}

test_failed_run_leaves_a_pipe_no_end_marker() {
    local format
    need samtools
    plant 20
    for format in bam cram; do
        expect_failure FASTA -- write - -U 1.fq,ref.fa --output-format $format >piped
        expect_failure 'piped was missing EOF block' -- samtools quickcheck piped
    done
}

test_interrupted_run_leaves_nothing() {
    local aligner signal status
    plant 20
    mkdir out
    mkfifo reads
    echo kept >out/a.bam
    exec 3<>reads
    for signal in TERM USR2; do
        nvBowtie -x index -U reads --sort -S out/a.bam 3>&- &
        aligner=$! status=0
        until [[ -s out/a.bam.partial ]]; do kill -0 $aligner; done
        (expect_failure 'another process' -- write out/a.bam -U 1.fq)
        kill -$signal $aligner
        wait $aligner || status=$?
        expect_equal "$((128 + $(kill -l $signal))) kept" "$status $(<out/a.bam)"
        expect_files a.bam
    done
}

test_warnings_stay_out_of_the_output_when_stderr_is_closed() {
    plant 5
    sed -i '1s/r0/other/' 2.fq
    records "${PAIRS[@]}" >expected.sam 2>log
    expect_contains "$(<log)" Warning
    records "${PAIRS[@]}" -S out.sam 2>&-
    expect_same_files expected.sam out.sam
    expect_failure 'standard output' -- records -U 1.fq >&-
    expect_failure 'Bad file' -- records -U - <&-
}

# Sets `unprivileged` to a prefix under which a command is bound by files' permissions.
need_to_be_unprivileged() {
    unprivileged=()
    ((EUID > 0)) || unprivileged=(setpriv --bounding-set '-dac_override,-fowner')
    "${unprivileged[@]}" true || skip 'root cannot give up its privileges'
}

# Workflow managers make the output files beforehand, and may allow nothing else.
test_files_that_cannot_be_renamed_are_written_directly() {
    local folder
    plant 5
    records -U 1.fq --al expected.fq >expected.sam
    mkdir closed
    need_to_be_unprivileged
    ((EUID > 0)) || mkdir -m 1777 sticky
    for folder in */; do
        echo old | tee "$folder"a.{sam,fq} >/dev/null
        chmod 666 "$folder"a.*
    done
    chmod 555 closed
    ((EUID > 0)) || chown -R 65534 sticky
    for folder in */; do
        "${unprivileged[@]}" nvBowtie -x index --no-hd -U 1.fq -S "$folder"a.sam --al "$folder"a.fq
        expect_same_files expected.sam "$folder"a.sam
        expect_same_files expected.fq "$folder"a.fq
        expect_failure FASTA -- "${unprivileged[@]}" nvBowtie -x index -U 1.fq,ref.fa -S "$folder"a.sam
        expect_empty "$(<"$folder"a.sam)"
    done
    expect_failure closed/new.sam 'Permission denied' -- \
        "${unprivileged[@]}" nvBowtie -x index -U 1.fq -S closed/new.sam
}

test_contigs_that_sam_cannot_name() {
    local name
    for name in '*' =; do
        printf '>%s\nGATTACAGATTACCA\n' "$name" >ref.fa
        expect_failure "contig named '$name'" -- nvBowtie -x ref.fa -c GATTACA
    done
}

test_old_indexes_go() {
    plant 5
    mkdir out
    touch out/a.{bam.bai,bam.csi,bai,cram.crai,crai}
    write out/a.bam -U 1.fq --sort
    expect_files 'a.bam a.bam.bai a.crai a.cram.crai'
    write out/a.bam -U 1.fq
    write out/a.cram -U 1.fq
    expect_files 'a.bam a.cram'
}

test_links_and_descriptors() {
    plant 5
    records -U 1.fq >expected.sam
    mkdir out links
    ln -s ../out/a.sam links/first.sam
    ln -s "$PWD/links/first.sam" second.sam
    records -U 1.fq -S second.sam
    chmod 640 out/a.sam
    records -U 1.fq -S second.sam
    expect_equal $'777\n777\n640' "$(stat -c %a second.sam links/first.sam out/a.sam)"
    expect_same_files expected.sam out/a.sam
    { echo a && records -U 1.fq -S /dev/stdout && records -U 1.fq -S /dev/fd/3 3>&1 && echo b; } >all
    expect_same_files <(echo a && cat expected.sam expected.sam && echo b) all
    write /dev/null -U 1.fq --sort --output-format bam
    ln -s loop.sam loop.sam
    expect_failure loop.sam 'symbolic links' -- write loop.sam -U 1.fq

    write out/a.bam -U 1.fq --sort
    ln -s ../out/a.bam links/b.bam
    write links/b.bam -U 2.fq --sort
    expect_files 'a.bam a.sam' out
    expect_files 'b.bam b.bam.bai first.sam' links
}

# hts_close does not free a CRAM file that it fails to flush, and leaves its caller no way to.
excuse_htslib_leaks() {
    echo leak:libhts.so >leaks
    export LSAN_OPTIONS=suppressions=$PWD/leaks:print_suppressions=0
}

# expect_too_large OUTPUT ARGUMENT...
expect_too_large() (
    ulimit -f 20
    expect_failure "$1" 'too large' -- write "$@" "${PAIRS[@]}"
)

test_full_disk() {
    local output
    excuse_htslib_leaks
    plant 400
    mkdir out
    for output in full.{sam,bam,cram}; do
        ln -s /dev/full "$output"
        expect_failure "$output" 'No space' -- write "$output" -U /dev/null
        expect_too_large "out/$output" -p 1
        expect_too_large "out/$output" -p 3
    done
    expect_too_large out/a.sam -p 3 --sort
    expect_too_large out/a.bam -p 3 --sort
    expect_too_large out/a.cram -p 3 --sort --reference ref.fa
    ln -s /dev/full b.bam.bai
    ln -s /dev/full b.cram.crai
    for output in b.{bam,cram}; do
        expect_failure "$output" 'No space' -- write "$output" -U 1.fq --sort
        [[ ! -e $output ]] || fail "$output appeared without its index"
    done
    expect_files ''
    expect_failure 'standard output' header 'No space' -- write - -U 1.fq >/dev/full
}

test_closed_pipe() {
    local output
    excuse_htslib_leaks
    plant 1000
    for output in pipe.{sam,bam,cram}; do
        mkfifo "$output"
        timeout 60 head -c 1 "$output" >/dev/null &
        expect_failure "$output" 'Broken pipe' -- write "$output" "${PAIRS[@]}"
    done
}

test_no_output_overwrites_an_input() {
    local options
    plant 5
    echo 'local 1' >config
    write first.cram -U 1.fq --reference ref.fa
    ln -s index.1.bt2 soft.sam
    ln index.4.bt2 hard.sam
    ln 1.fq a.bam.bai
    ln 1.fq b.bai
    ln 1.fq target.sam.partial
    ln -s target.sam link.sam
    cksum index.* ref.fa* 1.fq config >before
    while read -ra options; do
        expect_failure output -- write "${options[@]}" -U 1.fq
    done <<'END'
soft.sam
hard.sam
link.sam
a.bam --sort
b.bam
config --config config
c.sam --stats config --config config
c.cram --reference ref.fa --un ref.fa.fai
c.bam --sort --report c.bam.bai
END
    expect_same_files before <(cksum index.* ref.fa* 1.fq config)
}

# Under this mask a new file can be written only through the descriptor that made it, as a locked one
# can on an SMB mount.
test_no_output_is_opened_twice() {
    local output
    need samtools perl
    need_to_be_unprivileged
    plant 50
    for output in out.bam out.cram; do
        (umask 222 && "${unprivileged[@]}" nvBowtie -x index "${PAIRS[@]}" --sort -S $output)
        expect_sound_index $output
    done
}

# slowly COMMAND...: what it writes to a non-blocking pipe that is full when it starts.
slowly() {
    python3 -c '
import os, subprocess, sys, time
source, sink = os.pipe()
os.set_blocking(sink, False)
filler = os.write(sink, bytes(1 << 20))
child = subprocess.Popen(sys.argv[1:], stdout=sink, stderr=sink)
os.close(sink)
time.sleep(0.3)
sys.stdout.buffer.write(os.fdopen(source, "rb").read()[filler:])
sys.exit(child.wait())' "$@"
}

test_non_blocking_output_is_waited_for() {
    local command
    need python3
    plant 400
    while read -ra command; do
        expect_same_files <("${command[@]}" 2>&1) <(slowly "${command[@]}")
    done <<'END'
nvBowtie -x index -U 1.fq
nvBowtie -x index -U 1.fq --quiet --output-format bam --compression 0
nvBowtie -x index -U 1.fq --quiet --output-format cram
nvBowtie -x index -U 1.fq --al - -S /dev/null
nvBowtie -x index -U 1.fq -S /dev/null
nvBowtie --help
nvBWT --inspect index
END
}

test_cram_is_version_3_0() {
    plant 1
    write out.cram -U 1.fq
    expect_equal '3 0' "$(od -An -tu1 -j4 -N2 out.cram | xargs)"
}

# Nextflow stages a reference and its .fai as links, which may lead to different folders.
test_reference_behind_a_link() {
    need samtools perl
    plant 20
    mkdir store out
    mv ref.fa store
    ln -s ../store/ref.fa out/ref.fa
    write expected.sam -U 1.fq
    samtools faidx store/ref.fa
    write a.cram -U 1.fq --reference out/ref.fa
    expect_files ref.fa
    mv store/ref.fa.fai out
    write b.cram -U 1.fq --reference out/ref.fa
    mv out/ref.fa.fai expected.fai
    write c.cram -U 1.fq --reference out/ref.fa
    expect_files ref.fa store
    expect_same_files expected.fai out/ref.fa.fai
    expect_same_records expected.sam b.cram
    need bgzip
    bgzip store/ref.fa
    write d.cram -U 1.fq --reference store/ref.fa.gz
    expect_same_records expected.sam d.cram
}

test_cram_is_smaller_than_bam_with_thousands_of_contigs() {
    local options
    need samtools perl
    awk "$AWK_DNA"'BEGIN {
        for (state = 7; c < 3000; c++) {
            print ">c" c "\n" (contig = letters("ACGT", 200)) >"ref.fa"
            for (r = 0; r < 5; r++) print "@r" c "." r "\n" substr(contig, 1 + below(100), 100) "\n+\n" letters("#5FFFFFF", 100) >"1.fq"
        } }'
    nvBWT -q --device cpu ref.fa index
    for options in '' --sort '--reference ref.fa' '--sort --reference ref.fa'; do
        read -ra options <<<"$options"
        write out.cram -U 1.fq "${options[@]}"
        samtools view -1 -o out.bam out.cram
        (($(wc -c <out.cram) < $(wc -c <out.bam))) || fail "with ${options[*]}: $(wc -c out.cram out.bam)"
    done
}

run_tests "$@"
