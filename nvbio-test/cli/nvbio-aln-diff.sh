#!/usr/bin/env bash
# nvbio-aln-diff, against the yardstick's judge and against awk.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

# a.sam and b.sam differ in every way, since some of b's records are moved or given another MAPQ.
align_twice() {
    plant "${1:-600}"
    nvBowtie -x index --quiet -1 1.fq -2 2.fq --local -S a.sam
    nvBowtie -x index --quiet -1 1.fq -2 2.fq --local --mp 9,1 --score-min G,60,26 -X 300 |
        awk -v OFS='\t' '!/^@/ && $6 != "*" { if (NR % 7 == 0) $4 += NR % 40; if (NR % 11 == 0) $5 = NR % 45 } 1' >b.sam
}

figures() { nvbio-aln-diff "$@" | tail -n +3; }

# share SUMMARY WORDS
share() { awk -v words="$2" 'index($0, "  " words "  ") == 1 { print $NF + 0 == 0 ? "0.000" : substr($NF, 1, length($NF) - 1) }' "$1"; }

test_agrees_with_the_judge() {
    need python3
    align_twice
    for files in 'a.sam b.sam' 'b.sam a.sam'; do
        # shellcheck disable=SC2086 # Two names.
        nvbio-aln-diff $files >summary && judged=$(python3 "$NVBIO_ROOT/bench/yardstick/judge.py" compare $files)
        expect_contains "$judged " templates=600 "better%=$(share summary 'better in A') " \
            "worse%=$(share summary 'better in B') " "same_mapq%=$(share summary 'the same MAPQ') " \
            "same_has_xs%=$(share summary 'XS in both or in neither') " \
            "same_side_of_q30%=$(share summary 'MAPQs on the same side of 30') " \
            "overconfident%=$(share summary 'a MAPQ of 30 or more only in A') " \
            "same_place%=$(share summary 'at that place in A') " \
            "same_cigar%=$(share summary 'with that position and CIGAR in A') "
    done
}

test_order_format_and_memory_change_nothing() {
    need samtools
    align_twice 3000
    figures a.sam b.sam --differences usual.tsv >usual
    samtools sort a.sam -o a.bam
    (grep '^@SQ' b.sam | tac && grep -v '^@' b.sam | tac) >turned.sam
    samtools sort b.sam -o b.cram --reference ref.fa
    rm ref.fa*
    expect_same_files usual <(figures a.bam b.cram)
    expect_same_files usual <(sed 's/$/\r/' turned.sam | figures a.bam - --memory 4K --differences small.tsv)
    expect_same_files usual.tsv small.tsv
    expect_same_files usual <(figures <(gzip <a.sam) b.sam --memory 100K)
    expect_failure absent 'No such file' -- nvbio-aln-diff a.sam b.sam --memory 100K --temp-directory absent
}

test_lists_the_reads_that_differ() {
    align_twice
    nvbio-aln-diff a.sam b.sam --quiet --differences list.tsv
    fields() { awk -v OFS='\t' '!/^@/ { print $1, int($2 / 64) % 4, $6 == "*" ? "*" : int($2 / 2) % 2 $3 ":" $4 ":" $5 ":" $6 $12 }' "$1" | sort; }
    expect_same_files <(paste <(fields a.sam) <(fields b.sam) | awk '$3 != $6 { print $1, $2 }' | sort) \
        <(awk 'NR > 1 { print $1, $2 }' list.tsv | sort)
    expect_contains "$(cut -f 3 list.tsv | sort -u)" only_A place alignment pairing score mapq
    expect_equal 15 "$(awk -F '\t' '{ print NF }' list.tsv | uniq)"
    expect_equal 1 "$(nvbio-aln-diff a.sam a.sam --differences - 2>/dev/null | wc -l)"
}

test_single_reads_other_records_and_missing_ones() {
    plant 100
    nvBowtie -x index --quiet -U 2.fq -S a.sam
    nvBowtie -x index --quiet -U 2.fq | sed 's,/2\t,\t,' | awk -v OFS='\t' '1; /^r/ && $2 != 4 { $2 += 256; print }' >b.sam
    expect_same_files <(figures a.sam a.sam) <(figures a.sam b.sam)
    nvBowtie -x index --quiet -U 2.fq --no-unal -S b.sam
    expect_failure 'the reads differ: a.sam has the single read' --allow-missing -- nvbio-aln-diff a.sam b.sam
    expect_same_files <(figures a.sam a.sam) <(figures a.sam b.sam --allow-missing)
}

test_mates_as_single_reads_and_second_mates_alone() {
    need samtools
    align_twice 100
    samtools view -h -f 128 a.sam >second.sam
    expect_contains "$(figures second.sam second.sam | xargs)" 'Reads 100 '
    nvBowtie -x index --quiet -U 1.fq,2.fq -S a.sam
    grep -vP '^r\d+/1' a.sam >b.sam
    expect_contains "$(figures a.sam b.sam --allow-missing | xargs)" 'Reads 200 aligned in both 90 ' 'the same position and CIGAR 90 '
}

test_the_page_is_well_formed_and_keeps_names_as_text() {
    need python3
    align_twice
    mv a.sam '<script>&.sam'
    nvbio-aln-diff '<script>&.sam' b.sam --quiet --report page.html
    expect_equal '<script>&.sam 6' "$(python3 -c 'from xml.etree import ElementTree
page = ElementTree.parse("page.html")
print(page.find(".//code").text, len(page.findall(".//svg")))')"
}

test_bad_input() {
    need samtools
    align_twice 50
    refused() { expect_failure "${@:2}" -- nvbio-aln-diff a.sam "$1" --report page.html --allow-missing; }
    refused <(sed '/^@SQ.*chr2/s/6000/6001/' b.sam) "the references differ: 'chr2' has 6000 bases in a.sam, and 6001"
    refused <(sed 's/chr2/2/g' b.sam) "a.sam has the contig 'chr2'"
    refused <(sed 's/^r/s/' b.sam) 'the reads differ: no name'
    refused <(awk -v OFS='\t' '/^r7\t/ { gsub(/[AC]/, "G", $10) } 1' b.sam) "'r7' starts with other bases"
    refused <(cat b.sam && tail -n 1 b.sam) "two reads are called 'r49'"
    refused <(grep -v '^@' b.sam) 'no @SQ lines'
    refused <(head -c -200 b.sam) 'record 100 is damaged'
    refused 1.fq '1.fq: this is not SAM, BAM or CRAM'
    refused /dev/null 'it is empty'
    refused absent.bam 'No such file'
    samtools view -b b.sam | head -c -28 >cut.bam
    refused cut.bam 'cut short'
    refused <(cat cut.bam) 'cut short'
    refused <(samtools view -C -T ref.fa b.sam | head -c -38) 'cut short'
    expect_empty "$(find . -name 'page*')"
    expect_failure 'two files' -- nvbio-aln-diff a.sam
    expect_failure b.sam -- nvbio-aln-diff a.sam b.sam --differences b.sam
}

run_tests "$@"
