#!/usr/bin/env bash
# The formats that reads come in.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

SPECIMENS=$NVBIO_ROOT/../shared/specimens

# Plants COUNT pairs, and writes them in every format.
plant_formats() {
    local mate
    plant "$1"
    for mate in 1 2; do
        paste - - - - <$mate.fq | cut -c 2- | cut -f 1,2,4 >$mate.tab
        awk -F '\t' '{ print ">" $1 "\n" substr($2, 1, 60) "\n" substr($2, 61) }' $mate.tab >$mate.fa
        cut -f 2 $mate.tab >$mate.raw
        awk -F '\t' -v OFS='\t' -v mate=$mate '{ gsub("N", ".", $2)
            print "M", 1, 2, 3, 4, NR, 0, mate, $2, $3, (NR % 3 > 0) }' $mate.tab >$mate.qseq
    done
    paste 1.tab 2.tab | sed -E '3~4s/(\t[^\t]*){3}$//' >tab6
    cut -f 1-3,5,6 tab6 >tab5
    paste -d '\n' 1.tab 2.tab | sed '$d' >both.tab
    awk -F '\t' '{ print "@" $1 "\n" $2 "\n+\n" $3 }' both.tab >both.fq
    awk -F '\t' '{ print ">" $1 "\n" $2 }' both.tab >both.fa
}

# Both programs give the same records and summary with each line of standard input as the options.
each_reads_alike() {
    local options
    while read -ra options; do
        echo "with ${options[*]}"
        bowtie2 -x index --no-hd "${options[@]}" >theirs.sam 2>theirs.log </dev/null
        nvBowtie -x index --no-hd "${options[@]}" >ours.sam 2>ours.log </dev/null
        [[ -s ours.sam ]] || fail "no records"
        expect_same_files theirs.sam ours.sam
        expect_same_files theirs.log ours.log
    done
}

test_formats_as_in_bowtie2() {
    need_bowtie2
    plant_formats 30
    each_reads_alike <<END
-f -1 1.fa -2 2.fa
-f -U 1.fa,2.fa
-r -1 1.raw -2 2.raw
-r -U 1.raw,2.raw -s 25 -u 10
--qseq -1 1.qseq -2 2.qseq -U 2.qseq
--qseq -U 1.qseq --qc-filter
--tab5 tab5
--tab6 tab6 -s 2 -u 20
--interleaved both.fq -1 1.fq -2 2.fq -U 1.fq
--interleaved both.fq -s 5 -u 7
-f --interleaved both.fa
-1 1.fq,1.fq -2 2.fq,2.fq -s 31 -u 100
-F 40,333 -U ref.fa
-c -U $(sed -n 1p 1.raw),$(sed -n 2p 1.tab | cut -f 2,3 | tr '\t' :)
-c -1 $(head -n 3 1.raw | paste -sd,) -2 $(head -n 3 2.raw | paste -sd,)
END
}

test_quality_scales_as_in_bowtie2() {
    need_bowtie2
    plant_formats 10
    sed '4~4y/#+5?I/BJT^h/' 1.fq >old.fq
    awk 'BEGIN { for (c = 33; c < 127; c++) { q = q sprintf("%c", c); s = s "A" }
                 print "@all\n" s "\n+\n" q }' >solexa.fq
    each_reads_alike <<'END'
--phred64 -U old.fq
--solexa-quals -U old.fq,solexa.fq
--phred64 -f -U 1.fa
END
}

test_integer_qualities() {
    plant_formats 10
    sed '4~4{s/5/20 /g; s/#/2 /g; s/+/10 /g; s/?/30 /g; s/I/40 /g}' 1.fq >numbers.fq
    expect_same_files <(records -U 1.fq) <(records --int-quals -U numbers.fq)
    expect_equal '"$&+' "$(records --int-quals --solexa-quals -c -U 'NNNN:-5 0 4 10' | cut -f 11)"
}

test_unaligned_bam() {
    need samtools
    plant_formats 30
    samtools import -1 1.fq -2 2.fq -o pairs.bam
    sed -i '1~4s,/1,,' 1.fq
    samtools import -0 1.fq -u -o single.bam
    expect_same_files <(records -1 1.fq -2 2.fq) <(records -b pairs.bam --align-paired-reads -p 16)
    expect_same_files <(records -U 1.fq) <(records -b - <single.bam)
    cp single.bam file:x # Which htslib would take for the URL of x.
    expect_same_files <(records -b single.bam) <(records -b file:x)
    need_bowtie2
    each_reads_alike <<<'-b single.bam'$'\n''-b pairs.bam --align-paired-reads'
}

test_bam_records_that_are_passed_over() {
    need samtools
    plant 1
    awk -v OFS='\t' 'BEGIN { print "@SQ", "SN:c", "LN:9" }
        { aligns = $2 == 0; print $1, $2, aligns ? "c" : "*", aligns, 0, aligns ? "4M" : "*", "*", 0, 0, $3, $4 }' <<'END' |
plain 4 AACN *
reversed 20 AACG 1234
placed 0 AAAA IIII
secondary 260 AAAA IIII
orphan 77 AAAA IIII
swapped 141 CCCC IIII
swapped 77 GGGG IIII
last 141 AAAA IIII
END
        samtools view -b -o mixed.bam
    nvBowtie -x index --no-hd --nofw --norc -b mixed.bam 2>log | cut -f 1,10,11 | xargs >reads
    expect_equal 'plain AACN IIII reversed CGTT 4321' "$(<reads)"
    expect_contains "$(grep Warning log)" mixed.bam '2 already aligned' '4 paired'
    nvBowtie -x index --no-hd --nofw --norc -b mixed.bam --align-paired-reads 2>log |
        cut -f 1,2,10 | xargs >reads
    expect_equal 'swapped 77 GGGG swapped 141 CCCC' "$(<reads)"
    expect_contains "$(grep Warning log)" '2 not paired' '2 with no unaligned mate'
}

test_damaged_bam() {
    local threads
    need samtools
    plant 600
    sed '1~4s,/1,,' 1.fq | samtools import -0 - -o whole.bam
    head -c -28 whole.bam >unmarked.bam
    head -c -1000 whole.bam >cut.bam
    cp whole.bam flipped.bam
    printf junk | dd of=flipped.bam bs=1 seek=9000 conv=notrunc status=none
    echo leak:libhts.so >leaks # Its threads drop the blocks that they hold when one is damaged.
    export LSAN_OPTIONS=suppressions=$PWD/leaks:print_suppressions=0
    for threads in 1 16; do
        expect_failure 'record 601' 'no end marker' -- records -p $threads -b unmarked.bam >/dev/null
        expect_failure 'no end marker' -- records -p $threads -b <(cat unmarked.bam) >/dev/null
        expect_failure 'cut.bam: record' 'cut short' -- records -p $threads -b cut.bam >/dev/null
        expect_failure 'flipped.bam: record' -- records -p $threads -b flipped.bam >/dev/null
    done
    expect_failure '1.fq: this is not BAM' -- records -b 1.fq
    expect_failure 'whole.bam: record 1: this is BAM' -- records -U whole.bam
    expect_empty "$(records -b /dev/null)"
}

test_every_format_as_people_save_it() {
    local options file habit
    plant_formats 8
    for options in '-f -U 1.fa' '-F 70,9 -U 1.fa' '-r -U 1.raw' '--qseq -U 1.qseq' '--tab5 tab5' \
        '--tab6 tab6' '--interleaved both.fq' '-f --interleaved both.fa'; do
        read -ra options <<<"$options"
        file=${options[-1]}
        records "${options[@]}" >expected
        for habit in 's/$/ \r/;G' '1s/^/\xef\xbb\xbf\n/'; do
            sed "$habit" "$file" | head -c -1 | gzip | records "${options[@]::${#options[@]}-1}" - |
                expect_same_files expected -
        done
        expect_empty "$(records "${options[@]::${#options[@]}-1}" /dev/null)"
        tr '\n' '\r' <"$file" >mac
        expect_failure 'mac: record 1: lines end in CR' -- records "${options[@]::${#options[@]}-1}" mac
    done
}

test_fasta_with_no_bases() {
    plant 1
    printf '>a\nAC\n>b\n>c\nGT\n' >gap.fa
    nvBowtie -x index --no-hd -f -U gap.fa 2>log | cut -f 1 | xargs >names
    expect_equal 'a c' "$(<names)"
    expect_contains "$(<log)" 'gap.fa: records were passed over: 1 with no bases'
    expect_equal 'a a b b c c' "$(records -f -1 gap.fa -2 gap.fa | cut -f 1 | xargs)"
    expect_contains "$(nvBowtie -x index -F 2,1 -U gap.fa 2>&1)" '1 shorter than a window'
}

test_reading_stops_at_the_limit() {
    plant 10
    echo junk >>1.fq
    expect_equal 20 "$(records -1 1.fq -2 2.fq -u 10 | wc -l)"
    expect_equal 3 "$(timeout 60 nvBowtie -x index --no-hd -r -s 2 -u 3 -U <(yes ACGT) | wc -l)"
    expect_empty "$(records -U 2.fq -s 10)"
}

test_one_program_feeds_short_and_long_mates() {
    plant 1
    mkfifo short long
    awk 'BEGIN { for (bases = "ACGTT"; length(bases) < 5000;) bases = bases bases
                 for (;;) { print "A" >"short"; print bases >"long" } }' 2>/dev/null &
    timeout 60 nvBowtie -x index --no-hd --nofw --norc -r -1 short -2 long -u 600 >out.sam
    expect_equal 1200 "$(wc -l <out.sam)"
}

# In little memory, reads with many places are mapped in parts, which end at other templates for the
# pairs than for the single reads.
test_mixed_files_keep_their_order() {
    local format copy
    need samtools
    plant_formats 250
    for copy in {1..30}; do sed "s/^>/>$copy/" ref.fa; done >copies.fa
    nvBWT -q --device cpu -t 4 copies.fa index
    sed -E '7~12s/^[^\t]*//' tab6 >mixed
    awk -F '\t' '{ sub(NF > 3 ? "/.*" : " .*", "", $1); print $1 == "" ? NR - 1 : $1 }' mixed >names
    records --tab6 mixed -k 30 --al-conc c --al a >expected
    cut -f 1 expected | uniq | expect_same_files names -
    for format in sam bam; do
        nvBowtie -x index --tab6 mixed -k 30 --device cpu --memory 4M --al-conc d --al b \
            -S out.$format
        samtools view out.$format | expect_same_files expected -
        cat c.1 a | expect_same_files - <(cat d.1 b)
    done
    samtools sort out.bam | samtools view | expect_same_files - <(records --tab6 mixed -k 30 --sort)
    records --tab6 mixed -k 30 --no-unal | expect_same_files <(samtools view -F 4 out.bam) -
}

test_preserved_tags() {
    need samtools
    plant 1
    printf 'r\t4\t*\t0\t0\t*\t*\t0\t0\tNN\tII\tAS:i:1\tBC:Z:a b\tNH:i:2\tXB:B:c,1,-2\tXA:A:x\n' |
        samtools view -b -o tagged.bam
    expect_equal $'YT:Z:UU\tYF:Z:NS\tBC:Z:a b\tXB:B:c,1,-2\tXA:A:x' "$(records -b tagged.bam --preserve-tags | cut -f 12-)"
    expect_equal $'YT:Z:UU\tYF:Z:NS' "$(records -b tagged.bam | cut -f 12-)"
    printf 'r\t4\t*\t0\t0\t*\t*\t0\t0\tNN\tII\tRG:Z:old\n' | samtools view -b -o grouped.bam
    expect_equal RG:Z:old "$(records -b grouped.bam --preserve-tags | cut -f 14-)"
    expect_equal RG:Z:new "$(records -b grouped.bam --preserve-tags --rg-id new | cut -f 14-)"
}

test_mates_whose_names_differ() {
    plant 1500
    expect_equal 0 "$(nvBowtie -x index -1 1.fq -2 2.fq 2>&1 >/dev/null | matches -c Warning)"
    sed -Ei 's,^@r(700|7..|1400)/,@q\1/,' 2.fq
    nvBowtie -x index -1 1.fq,1.fq -2 2.fq,2.fq -p 3 --quiet 2>log >/dev/null
    expect_equal "2 Warning: mates' names differ, first 'r700/1' in 1.fq and 'q700/2' in 2.fq" \
        "$(uniq -c log | sed 's/^ *//')"
}

test_mates_numbered_by_sra_are_in_step() {
    local mate separator
    plant 30
    for separator in . _; do
        for mate in 1 2; do
            awk -v tail="$separator$mate" 'NR % 4 == 1 { $0 = "@SRR7." ++n tail " length=9" } 1' $mate.fq >sra$mate.fq
        done
        expect_empty "$(records -1 sra1.fq -2 sra2.fq 2>&1 >out.sam)"
        expect_equal "SRR7.1${separator}1" "$(head -n 1 out.sam | cut -f 1)"
        expect_contains "$(records -1 sra1.fq -2 <(sed "41,44{H;d}; \$G" sra2.fq) 2>&1 >/dev/null)" \
            "'SRR7.11${separator}1'" "'SRR7.12${separator}2'"
    done
    # Without the mate's number, the last number is the spot's.
    sed -Ei '1~4s/_. / /' sra?.fq
    expect_contains "$(records -1 sra1.fq -2 <(tail -n +5 sra2.fq) -u 9 2>&1 >/dev/null)" 'names differ'
}

test_one_file_as_both_mates() {
    plant 3
    ln 1.fq link.fq
    expect_equal 'Warning: -1 1.fq and -2 link.fq are the same file' \
        "$(records -1 1.fq,1.fq -2 2.fq,link.fq 2>&1 >/dev/null)"
    mkfifo pipe
    expect_failure 'same file' --interleaved -- records -1 pipe -2 pipe
}

test_u_is_t() {
    need samtools
    plant 50
    sed '2~8y/T/U/; 6~8y/T/u/' 1.fq >rna.fq
    records -U 1.fq >expected.sam
    expect_same_files expected.sam <(records -U rna.fq)
    expect_equal NNNNNNNNNNTTNNNNNT "$(records -c -U BDEFHQRSVWUuefvwNT | cut -f 10)"
    sed '/^>/!y/T/U/' ref.fa >rna.fa
    nvBowtie -x rna.fa --quiet -U rna.fq --reference rna.fa -S out.cram
    expect_same_files <(cut -f 1-11 expected.sam) <(samtools view -T rna.fa out.cram | cut -f 1-11)
}

test_old_quality_scales_are_warned_of() {
    local qualities
    plant 1200
    sed '4~4y/#+5?I/BJT^h/' 1.fq >old.fq
    expect_equal "Warning: old.fq: qualities from 'B' to 'h' look like Phred+64; if so, give --phred64" \
        "$(records -1 2.fq -2 old.fq 2>&1 >/dev/null)"
    expect_contains "$(records -U old.fq -u 9 2>&1 >/dev/null)" --phred64
    expect_contains "$(records -c -U 'ACGT:;Ahh' 2>&1 >/dev/null)" --solexa-quals
    expect_empty "$(records -U old.fq --phred64 2>&1 >/dev/null)"
    for qualities in IIII FFKK '~~~~' '#Ihh'; do
        expect_empty "$(records -c -U "ACGT:$qualities" 2>&1 >/dev/null)"
    done
}

test_colour_space_is_named() {
    plant 1
    printf '# Title\n>1_2_F3\nT0123.01230123\n' >reads.csfasta
    printf '@r\nG012301230123\n+\n!IIIIIIIIIIII\n' >reads.fq
    expect_failure 'reads.csfasta: record 1' colour-space -- records -f -U reads.csfasta
    expect_failure 'reads.fq: record 1' colour-space -- records -U reads.fq
    expect_equal ACGTAC "$(records -f -U <(printf '>r\nACGT\n120\nAC\n') --nofw --norc | cut -f 10)"
}

test_the_limit_on_length_comes_after_trimming() {
    local options
    plant 1
    long_read() { sed -n 2p ref.fa | cut -c 101-200 | tr -d '\n' && head -c "$(($1 - 100))" /dev/zero | tr '\0' A; }
    { echo @r && long_read 1000000 && printf '\n+\n' && long_read 1000000 && echo; } >long.fq
    { echo '>r' && long_read 1000000 | fold; } >long.fa
    for options in '-U long.fq --trim-to 100' '-U long.fq -3 999900' '-f -U long.fa --trim-to 100'; do
        read -ra options <<<"$options"
        expect_equal $'101\t100M' "$(records "${options[@]}" 2>log | cut -f 4,6)"
    done
    expect_equal 65535 "$(records -U long.fq -5 934000 -3 465 --nofw --norc 2>log | awk '{ print length($10) }')"
    expect_failure 'long.fq: record 1' 65535 trimming -- records -U long.fq -5 934000 -3 464
    expect_failure '4194304 bases before trimming' -- records -r -U <(long_read 4194305) --trim-to 50
    need samtools
    samtools import -0 long.fq -o long.bam
    expect_equal $'101\t100M' "$(records -b long.bam --trim-to 100 | cut -f 4,6)"
}

# grouped_bam FILE ID FIELDS [TAG]
grouped_bam() {
    printf '@RG\tID:%s\t%b\nr\t4\t*\t0\t0\t*\t*\t0\t0\tNN\tII\tPG:Z:old\tRG:Z:%s\n' "$2" "$3" "${4:-$2}" |
        samtools view -b -o "$1"
}

test_read_groups_of_bam_are_kept_with_its_tags() {
    local run=(nvBowtie -x index --quiet)
    need samtools
    plant 1
    grouped_bam a.bam a 'SM:x\tLB:1\tSM:y'
    grouped_bam b.bam b SM:z
    "${run[@]}" --preserve-tags -b a.bam,<(cat b.bam),-,a.bam -S out.bam <a.bam
    expect_equal $'@RG\tID:a\tLB:1\tSM:y\n@RG\tID:b\tSM:z' "$(samtools view -H out.bam | grep ^@RG)"
    expect_equal 'RG:Z:a RG:Z:b RG:Z:a RG:Z:a' "$(samtools view out.bam | cut -f 14- | xargs)"
    expect_empty "$("${run[@]}" -b a.bam | matches RG)"
    expect_equal $'@RG\tID:c' "$("${run[@]}" --preserve-tags -b a.bam --rg-id c | grep ^@RG)"
    grouped_bam rival.bam a SM:other
    expect_failure rival.bam "have the ID 'a'" --rg-id -- records --preserve-tags -b a.bam,rival.bam
    grouped_bam stray.bam a SM:x absent
    expect_failure 'stray.bam: record 1' "'absent' is not in the header" -- records --preserve-tags -b stray.bam
}

# specimens_give PROGRAM OPTION FILE...: the files' reads are those that the awk program finds.
specimens_give() {
    local file files=("${@:3}")
    for file in "${files[@]}"; do
        gzip -dcf "$file" | tr -d '\r' | awk '
            function emit() { gsub(/U/, "T", bases); gsub(/[^ACGT]/, "N", bases); print bases == "" ? "*" : bases; bases = "" }
            END { if (bases) emit() }'"$1"
    done >expected
    records --nofw --norc "$2" "${files[@]/#/-U}" >all.sam
    cut -f 10 all.sam | expect_same_files expected -
}

test_valid_specimens() {
    [[ -d $SPECIMENS ]] || skip "there is no $SPECIMENS"
    plant 1
    # shellcheck disable=SC2016
    specimens_give '/^>/ { if (bases) emit(); next } { gsub(/[- ]/, ""); bases = bases toupper($0) }' \
        -f "$SPECIMENS"/valid/*.{fa,fasta,txt}
    # shellcheck disable=SC2016
    specimens_give 'state == 0 { state = /^@/; next }
        state == 1 && /^\+/ { left = length(bases); emit(); state = 2; next }
        state == 1 { bases = bases toupper($0); next }
        (left -= length) <= 0 { state = 0 }' -q "$SPECIMENS"/valid/*.{fq,fastq*}
}

test_invalid_specimens() {
    local file
    [[ -d $SPECIMENS ]] || skip "there is no $SPECIMENS"
    plant 1
    for file in "$SPECIMENS"/invalid/*.fastq; do
        [[ $file == *diff_ids* ]] || expect_failure "$file: record " -- records -U "$file" >/dev/null
    done
}

run_tests "$@"
