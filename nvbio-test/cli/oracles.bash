# Holds nvBowtie's trimming, duplicates, filters and tracks against the usual tools. Each check
# takes nvBowtie's options, and needs `index` in the current folder.

PYTHON=/usr/bin/python3 # Debian's, which has pyBigWig.

# crowd SEED PAIRS [ADAPTER]: writes the files of crowded.py, and the index.
crowd() {
    need "$PYTHON" samtools
    "$PYTHON" "$NVBIO_ROOT/nvbio-test/cli/crowded.py" "$1" "$2" "${3:-CTGTCTCTTATACACATCT}"
    nvBWT -q --device cpu -t 4 ref.fa index
}

# same_run OURS... -- THEIRS...: the two commands give the same records and summary.
same_run() {
    local ours=()
    while [[ $1 != -- ]]; do ours+=("$1") && shift; done
    nvBowtie -x index --no-hd "${ours[@]}" >ours.sam 2>ours.log
    nvBowtie -x index --no-hd "${@:2}" >theirs.sam 2>theirs.log
    expect_same_files theirs.sam ours.sam
    expect_same_files theirs.log ours.log
}

# like_trim_galore FILE [FILE]
like_trim_galore() {
    need trim_galore
    trim_galore --suppress_warn --no_report_file --dont_gzip --basename tg ${2:+--paired} "$@" &>tg.log
    if (($# == 2)); then
        same_run --trim -1 "$1" -2 "$2" -- -1 tg_val_1.fq -2 tg_val_2.fq
    else
        same_run --trim -U "$1" -- -U tg_trimmed.fq
    fi
}

primary_flags() { samtools view -F 0x904 "$1" | cut -f 1-4; }

# like_picard DISTANCE OPTION...: leaves marked.bam.
like_picard() {
    need PicardCommandLine
    nvBowtie -x index --quiet --sort -S plain.bam "${@:2}"
    nvBowtie -x index --quiet --sort -S marked.bam "${@:2}" --duplicate-metrics ours.txt --optical-distance "$1"
    PicardCommandLine MarkDuplicates -I plain.bam -O picard.bam -M theirs.txt --COMPRESSION_LEVEL 0 \
        --OPTICAL_DUPLICATE_PIXEL_DISTANCE "$1" --VALIDATION_STRINGENCY SILENT &>picard.log
    expect_same_files <(primary_flags picard.bam) <(primary_flags marked.bam)
    expect_same_files <(grep -v '^# ' theirs.txt) <(grep -v '^# ' ours.txt)
    expect_same_files <(samtools view plain.bam) <(samtools view --remove-flags 0x400 marked.bam)
}

# without_names NAMES BAM: the records of the other templates.
without_names() {
    samtools view "$2" | awk 'FILENAME != "-" { gone[$1]; next } !($1 in gone)' "$1" -
}

# like_filters MAPQ BED OPTION...: for runs with no secondary records.
like_filters() {
    need bedtools
    nvBowtie -x index --quiet -S all.bam "${@:3}"
    samtools view -q "$1" -U low.sam -o /dev/null all.bam
    samtools view -f 1 -F 2 all.bam >improper.sam
    samtools view -u -F 4 all.bam | bedtools intersect -a - -b "$2" -u -ubam | samtools view >inside.sam
    keeps() {
        cat "${@:2}" >gone.sam
        # shellcheck disable=SC2086 # The options are words.
        nvBowtie -x index --quiet -S kept.bam "${options[@]}" $1
        expect_same_files <(without_names gone.sam all.bam) <(samtools view kept.bam)
    }
    local options=("${@:3}")
    keeps "--min-mapq $1" low.sam
    keeps --proper-pairs improper.sam
    keeps "--exclude $2" inside.sam
    keeps "--min-mapq $1 --proper-pairs --exclude $2" low.sam improper.sam inside.sam
}

# These two print BED, with a strand for a read and a dot for a pair.
pair_spans() {
    samtools view -u -f 2 -F 0x904 "$1" | samtools sort -n -u | bedtools bamtobed -bedpe 2>/dev/null |
        awk -v OFS='\t' '{ print $1, $2, ($3 > $6 ? $3 : $6), ".", ".", "." }'
}

read_spans() { samtools view -u -F "$((0x906 | ${2:-0}))" "$1" | bedtools bamtobed; }

contig_sizes() { samtools view -H "$1" | sed -n 's/^@SQ\tSN:\(.*\)\tLN:/\1\t/p'; }

# bedtools_depth BAM [EXTENSION]
bedtools_depth() {
    contig_sizes "$1" >sizes.txt
    { pair_spans "$1" && read_spans "$1"; } |
        awk -v OFS='\t' -v n="${2:-0}" 'FILENAME != "-" { size[$1] = $2; next }
            n && $6 == "+" { $3 = $2 + n < size[$1] ? $2 + n : size[$1] }
            n && $6 == "-" { $2 = $3 > n ? $3 - n : 0 } 1' sizes.txt - |
        bedtools sort -g sizes.txt | bedtools genomecov -bg -i - -g sizes.txt
}

bedgraph_of() {
    "$PYTHON" -c 'import pyBigWig' 2>/dev/null || skip 'pyBigWig is not installed'
    "$PYTHON" - "$1" <<'END'
import sys, pyBigWig
track = pyBigWig.open(sys.argv[1])
for contig in track.chroms():
    for begin, end, value in track.intervals(contig) or ():
        print(contig, begin, end, f"{value:.7g}", sep="\t")
END
}

# bedtools_fragments BAM SHIFTS BARCODE
bedtools_fragments() {
    contig_sizes "$1" >sizes.txt
    { pair_spans "$1" && read_spans "$1" 1; } |
        awk -v OFS='\t' -v shifts="$2" 'FILENAME != "-" { order[$1] = FNR; next }
            { $2 += 4 * shifts * ($6 != "-"); $3 -= 5 * shifts * ($6 != "+") }
            $2 < $3 { print order[$1], $1, $2, $3 }' sizes.txt - |
        sort -k1,1n -k3,3n -k4,4n | uniq -c | awk -v OFS='\t' -v barcode="$3" '{ print $3, $4, $5, barcode, $1 }'
}

# like_bedtools OPTION...: leaves out.bam, out.bw and out.tsv.gz.
like_bedtools() {
    need bedtools tabix
    nvBowtie -x index --quiet -S out.bam --coverage out.bw --fragments out.tsv.gz --tn5-shift "$@"
    bedgraph_of out.bw >ours.bedgraph
    expect_same_files <(bedtools_depth out.bam) ours.bedgraph
    expect_same_files <(bedtools_fragments out.bam 1 N) <(zcat out.tsv.gz)
    cp out.tsv.gz copy.tsv.gz
    tabix -f -p bed copy.tsv.gz
    expect_same_files <(zcat copy.tsv.gz.tbi) <(zcat out.tsv.gz.tbi)
}
