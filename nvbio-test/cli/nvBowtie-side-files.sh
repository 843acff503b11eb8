#!/usr/bin/env bash
# The files of --un, --al and their like.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

PAIRS=(-1 1.fq -2 2.fq)

# Adds pairs of which neither mate aligns, by reversing some without complementing them.
plant_strangers() {
    local mate
    plant "$1"
    for mate in 1 2; do
        awk 'NR % 28 == 10 { for (i = length; i; i--) printf "%s", substr($0, i, 1); $0 = "" } 1' \
            $mate.fq >strange.fq
        mv strange.fq $mate.fq
    done
}

# same_side_files ARGUMENT...: both programs leave the same files in the folder o.
same_side_files() {
    echo "with $*"
    rm -rf o theirs
    mkdir -p o/a.b o/%
    bowtie2 -x index --quiet "$@" >/dev/null
    mv o theirs
    mkdir -p o/a.b o/%
    records "$@" >/dev/null
    [[ $(find theirs -type f) ]] || fail 'no side files'
    diff -r theirs o
}

test_names_and_contents_are_bowtie2s() {
    need_bowtie2
    plant_strangers 40
    sed -i -e '2~12y/ACGT/acgt/' -e '3~8s/$/title/' 1.fq
    sed -i 's/$/\r/' 2.fq
    same_side_files "${PAIRS[@]}" -U 2.fq --un o --al o --un-conc o --al-conc o/ --un-mates o
    same_side_files "${PAIRS[@]}" --un o/u% --un-conc o/%/%a%.fq --al-conc o/a.b/c --un-mates o/c.fq.gz
    same_side_files "${PAIRS[@]}" --un-conc o/.hidden --un-mates o/%/m --no-unal --no-mixed \
        --no-discordant
    same_side_files -U 1.fq --un o/u --al o/a --un-conc o/c -s 3 -u 20
    paste -d '\n' <(paste - - - - <1.fq) <(paste - - - - <2.fq) | head -n 71 | tr '\t' '\n' >both.fq
    same_side_files --interleaved both.fq --un o --al o --un-conc o --al-conc o
    sed '4~4y/#+5?/BJT^/' 1.fq >old.fq
    same_side_files --phred64 -U old.fq --un o --al o
    awk 'NR % 4 == 1 { print ">" substr($0, 2) }
         NR % 4 == 2 { print substr($0, 1, 50) "\n" substr($0, 51) }' \
        1.fq >1.fa
    same_side_files -f -U 1.fa --un o --al o
}

# Bowtie 2 leaves out the newlines of these formats.
test_lines_are_copied() {
    local options file
    need_bowtie2
    plant_strangers 20
    sed -n 2~4p 1.fq >raw
    paste - - - - <1.fq | cut -f 1,2,4 | cut -c 2- >single
    paste single <(paste - - - - <2.fq | cut -f 2,4) | cat - single >tab5
    sed 's/^\([^ ]*\) comment/M\t1\t2\t3\t4\t\1\t0\t1/; s/$/\t1/' single >qseq
    for options in '-r -U raw' '--tab5 tab5' '--qseq -U qseq'; do
        rm -rf ours theirs
        mkdir ours theirs
        # shellcheck disable=SC2086
        bowtie2 -x index --quiet $options --{un,al,un-conc,al-conc}=theirs >/dev/null
        # shellcheck disable=SC2086
        records $options --{un,al,un-conc,al-conc}=ours >/dev/null
        for file in theirs/*; do cmp "$file" <(tr -d '\n' <"ours/${file#*/}"); done
        expect_same_files <(sort "${options##* }") <(sort ours/*)
    done
}

test_reads_with_no_text_of_their_own_become_fastq() {
    need samtools
    plant_strangers 20
    records --nofw --norc -c -U ACGTACGTAAAAAAAA,CCCCCCCC:01234567 --un u >/dev/null
    expect_same_files u <(printf '@0\nACGTACGTAAAAAAAA\n+\nIIIIIIIIIIIIIIII\n@1\nCCCCCCCC\n+\n01234567\n')
    records -F 50,3000 -U ref.fa --al a >expected
    expect_same_files expected <(records -U a)
    records "${PAIRS[@]}" --un-conc c --un-mates m >/dev/null
    samtools import "${PAIRS[@]}" -o reads.bam
    records -b reads.bam --align-paired-reads --un-conc b >/dev/null
    expect_same_files b.2 <(sed '1~4s,/2 comment,,' c.2)
    paste <(paste - - - - <1.fq) <(paste - - - - <2.fq) | cut -f 1,2,4,5,6,8 | tr -d @ >tab6
    records --tab6 tab6 --un-mates t >/dev/null
    expect_same_files t.1 m.1
    expect_same_files t.2 m.2
}

test_un_pairs_hides_no_lone_mate() {
    local mate
    plant_strangers 70
    records "${PAIRS[@]}" | awk '$2 == 77 { print "@" $1 "/" }' >names
    [[ -s names ]] || fail "every pair aligns"
    records "${PAIRS[@]}" --no-mixed --no-discordant --un-pairs clean_%.fq >/dev/null
    for mate in 1 2; do
        expect_same_files clean_$mate.fq <(grep -A3 --no-group-separator -Ff names $mate.fq)
    done
}

test_compression() {
    local kind
    need gzip bzip2 lz4 zstd
    plant_strangers 1200
    records "${PAIRS[@]}" --un-conc plain >/dev/null
    for kind in gz:gzip bz2:bzip2 lz4:lz4 zst:zstd; do
        records "${PAIRS[@]}" -p 2 "--un-conc-${kind%:*}" c "--un-${kind%:*}" none >/dev/null
        "${kind#*:}" -dc <c.1 | expect_same_files - plain.1
        "${kind#*:}" -dc <c.2 | expect_same_files - plain.2
        [[ -s none ]] || fail "an empty file is not valid ${kind#*:}"
        "${kind#*:}" -dc <none | cmp - /dev/null
    done
}

test_named_pipes_read_in_step() {
    plant_strangers 1500
    records "${PAIRS[@]}" --un-conc plain >/dev/null
    mkfifo pipe.1 pipe.2
    timeout 60 paste pipe.2 pipe.1 >both &
    timeout 60 nvBowtie -x index "${PAIRS[@]}" --un-conc pipe >/dev/null
    wait $!
    paste plain.2 plain.1 | expect_same_files - both
    records -U 1.fq --un u >/dev/null
    records -U 1.fq --un /dev/stdout -S /dev/null | expect_same_files - u
    records -U 1.fq --un - -S out.sam | expect_same_files - u
}

test_a_failure_waits_for_no_pipe() {
    plant 10
    mkfifo unread
    echo junk >>1.fq
    expect_failure '1.fq: record 11' -- timeout 60 nvBowtie -x index -U 1.fq --al unread -S /dev/null
}

test_failed_writes() {
    plant 2000
    expect_failure '/dev/full: No space' -- records -U 1.fq --al /dev/full -S /dev/null
    expect_failure '/dev/full: No space' -- records -U 1.fq --un-conc-gz /dev/full -S /dev/null
    expect_failure 'absent/u: No such file' -- records -U 1.fq --un absent/u
    mkfifo pipe
    head -c 1 pipe >/dev/null &
    expect_failure 'pipe: Broken pipe' -- records -U 1.fq --al pipe -S /dev/null
    (
        ulimit -f 20
        expect_failure ': big.' ': File too large' -- records "${PAIRS[@]}" --al-conc big -S /dev/null
    )
    expect_equal 'big*' "$(echo big*)"
}

test_files_appear_only_when_complete() {
    plant 10
    echo old >c.1
    sed -i '$d' 2.fq
    expect_failure '2.fq: record 10' -- records "${PAIRS[@]}" --al-conc c -S /dev/null
    expect_equal 'c.1 old' "$(echo c.*) $(<c.1)"
}

test_nothing_is_overwritten() {
    plant 10
    ln -s 1.fq link
    cp 1.fq u.partial
    cp 1.fq u.replaced
    cksum ./* >before
    expect_failure '1.fq: the output would overwrite' -- records "${PAIRS[@]}" --un-conc %.fq
    expect_failure '1.fq: the output would overwrite' -- records -U 1.fq --al-gz link
    expect_failure 'would overwrite' -- records -U - --un link <1.fq
    expect_failure 'u.partial: the output would overwrite' -- records -U u.partial --un u
    expect_failure 'u.replaced: the output would overwrite' -- records -U u.replaced -S u
    expect_failure 'ref.fa: the output would overwrite' -- nvBowtie -x ref.fa -U 1.fq --un ref.fa
    expect_failure 'index file' -- records "${PAIRS[@]}" --un-conc index.bt2
    expect_failure 'two outputs' -- records -U 1.fq --un x --al ./x
    expect_failure 'two outputs' -- records "${PAIRS[@]}" --un-conc x -S x.2
    expect_failure 'two outputs' -- records "${PAIRS[@]}" --un-conc x% --al-conc x%
    expect_failure 'two outputs' -- records -U 1.fq --un -
    expect_failure 'two outputs' -- records -U 1.fq -S x --un x.partial
    expect_failure 'two outputs' -- records -U 1.fq -S x --un x.replaced
    cksum ./* | grep -v before | expect_same_files before -
    records "${PAIRS[@]}" --un /dev/null --un-conc /dev/null -S /dev/null
}

run_tests "$@"
