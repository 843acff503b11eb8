#!/usr/bin/env bash
# Filters, coverage and fragments, against samtools and bedtools.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/oracles.bash"

READS=(--trim --local --dovetail -1 1.fq -2 2.fq -U single.fq)

run() { nvBowtie -x index --quiet "${READS[@]}" "$@"; }

test_filters() {
    crowd 1 3000
    like_filters 30 regions.bed "${READS[@]}"
    like_filters 1 regions.bed "${READS[@]}" --sort --mark-duplicates
}

test_a_mate_that_has_no_record_still_counts() {
    crowd 2 500
    expect_same_files <(run --no-hd --min-mapq 1) <(run --no-hd --min-mapq 1 --no-unal)
}

test_no_secondary_record_stays_in_an_excluded_contig() {
    crowd 3 2000
    run -k 3 --mate-tags -S all.bam
    samtools view -F 0x104 all.bam | awk '$3 != "chr1"' >gone.sam
    without_names gone.sam all.bam >primaries_pass.sam
    grep -q $'\tchr2\t' primaries_pass.sam || fail 'no secondary record is on chr2'
    expect_same_files <(awk '$3 != "chr2"' primaries_pass.sam) <(run -k 3 --mate-tags --no-hd --exclude chrM,chr2)
}

test_a_bed_file_as_users_save_it() {
    crowd 4 1000
    run --no-hd --exclude regions.bed >clean.sam
    { printf '\xef\xbb\xbftrack name=x\r\nbrowser hide\r\n# a\r\n\r\n' && sed 's/$/\tname one\r/' regions.bed; } >windows.bed
    tr '\t\n' ' \r' <regions.bed | head -c -1 >blanks
    gzip -k regions.bed
    for file in windows.bed blanks regions.bed.gz <(cat regions.bed); do
        expect_same_files clean.sam <(run --no-hd --exclude "$file")
    done
    printf 'chrUn\t1\t2\nchr1\t99999\t999999\n' | cat regions.bed - >more.bed
    expect_same_files clean.sam <(run --no-hd --exclude more.bed 2>log)
    expect_contains "$(<log)" 'Warning: more.bed' 'line 14, on chrUn'
}

test_bad_regions_are_refused() {
    local lines words
    crowd 5 5
    while IFS='|' read -r lines words; do
        printf %b "$lines" >bad.bed
        expect_failure "bad.bed: $words" -- nvBowtie -x absent -U 1.fq --exclude bad.bed
    done <<'END'
chr1\t1\t2\r\n\r\nchr1:5-9\r\n|line 3: a BED line needs a contig, a start and an end
chrom\tstart\tend\n|line 1: the start 'start' is not a whole number from 0 up; put # before
#\nchr1\t-1\t2\n|line 2: the start '-1'
chr1\t1\t1,000\n|line 1: the end '1,000'
chr1\t1\t99999999999999999999\n|line 1: the end
chr1\t9\t2\n|line 1: the start 9 is after the end 2
\xff\xfec\0h\0|line 1: this is not BED text
END
    printf '1\t5\t9\n' >bad.bed
    expect_failure 'bad.bed: line 1: the index has no contig 1' 'its first is chr1' -- run --exclude bad.bed -S out.bam
    expect_failure 'MT is no file, and no contig' -- run --exclude MT -S out.bam
    expect_failure 'absent.bed: No such file' -- run --exclude absent.bed
    expect_failure 'would overwrite this input' -- run --exclude regions.bed --stats regions.bed
    cp regions.bed chrM
    expect_failure 'both a contig and a file' -- run --exclude chrM
    expect_empty "$(find . -name 'out*')"
}

test_tracks_are_of_what_is_written() {
    crowd 6 3000
    like_bedtools "${READS[@]}" -k 2
    like_bedtools "${READS[@]}" --sort --mark-duplicates --min-mapq 10
    like_bedtools "${READS[@]}" --sort --remove-duplicates --exclude chr1
    expect_equal 'chr2 chrM' "$(tabix -l out.tsv.gz | xargs)"
}

test_extension_and_no_shift() {
    need bedtools
    crowd 7 2000
    run -S out.bam --coverage out.bw --coverage-extend 200 --fragments out.gz --read-group '@RG\tID:a\tSM:liver'
    bedgraph_of out.bw >ours.bedgraph
    expect_same_files <(bedtools_depth out.bam 200) ours.bedgraph
    expect_same_files <(bedtools_fragments out.bam 0 liver) <(zcat out.gz)
}

test_bins_and_scales() {
    need bedtools
    crowd 8 300
    run -S out.bam --sort --remove-duplicates --coverage 50.bw --coverage-bin 50 --coverage-scale cpm
    run -S out.bam --sort --remove-duplicates --coverage 1.bw --coverage-scale 0.25
    bedgraph_of 1.bw >quarter.bedgraph
    bedtools_depth out.bam >depth.bedgraph
    expect_same_files depth.bedgraph <(awk -v OFS='\t' '{ $4 *= 4 } 1' quarter.bedgraph)
    "$PYTHON" - "$({ pair_spans out.bam && read_spans out.bam; } | wc -l)" <<'END'
import math, sys, pyBigWig
bins, bases = pyBigWig.open("50.bw"), pyBigWig.open("1.bw")
assert bases.header()["nLevels"] > 0
for contig, size in bins.chroms().items():
    depths, means = ([0 if math.isnan(v) else v for v in t.values(contig, 0, size)] for t in (bases, bins))
    for at, mean in enumerate(means):
        own = depths[at - at % 50 :][:50]
        assert math.isclose(mean, 4e6 * sum(own) / len(own) / int(sys.argv[1]), rel_tol=1e-6), (contig, at)
    if any(depths):  # From a zoom level.
        assert bases.stats(contig, type="max") == [max(depths)]
END
}

# Enough intervals for an index of two levels.
test_a_long_track_and_its_zoom_levels() {
    need bedtools samtools
    "$PYTHON" - <<'END'
import random
random.seed(1)
contigs = {name: "".join(random.choices("ACGT", k=size)) for name, size in (("b", 1 << 21), ("c", 99), ("a", 1 << 16))}
open("ref.fa", "w").writelines(f">{name}\n{bases}\n" for name, bases in contigs.items())
with open("reads.fa", "w") as out:
    for n in range(120000):
        bases = contigs["b" if n % 100 else "a"]
        at = random.randrange(len(bases) - 45)
        out.write(f">{n}\n{bases[at : at + 45]}\n")
END
    nvBowtie -x ref.fa -f -U reads.fa --quiet -p 2 --sort -S out.bam --coverage out.bw
    bedgraph_of out.bw >ours.bedgraph
    expect_same_files <(bedtools_depth out.bam) ours.bedgraph
    "$PYTHON" - <<'END'
import math, pyBigWig
track = pyBigWig.open("out.bw")
runs = [(int(end) - int(begin), int(depth)) for _, begin, end, depth in map(str.split, open("ours.bedgraph"))]
assert len(runs) > 64 * 2729
bases, total, squares = (sum(span * depth**power for span, depth in runs) for power in range(3))
assert track.header() == {"version": 4, "nLevels": 7, "nBasesCovered": bases, "minVal": 1,
                          "maxVal": max(depth for _, depth in runs), "sumData": total, "sumSquared": squares}, track.header()
for contig in "ab":
    for shift in range(12, track.chroms(contig).bit_length(), 2):
        for kind in ("mean", "min", "max", "coverage", "std"):
            zoomed, exact = (track.stats(contig, type=kind, nBins=track.chroms(contig) >> shift, exact=e) for e in (False, True))
            assert all(math.isclose(*both, rel_tol=1e-5) for both in zip(zoomed, exact)), (contig, shift, kind)
END
}

test_tracks_of_nothing_are_valid() {
    need tabix
    crowd 9 20
    run -S /dev/null --exclude chr1,chr2,chrM,empty --coverage out.bw --coverage-scale cpm --fragments out.gz
    bedgraph_of out.bw >ours.bedgraph
    expect_empty "$(<ours.bedgraph)$(tabix out.gz chr1)"
}

test_tracks_go_through_pipes_and_fail_whole() {
    crowd 10 200
    run -S /dev/null --coverage out.bw --fragments out.gz
    expect_same_files out.bw <(run -S /dev/null --coverage -)
    expect_same_files <(zcat out.gz) <(run -S /dev/null --fragments - | zcat)
    expect_failure 'No space left' -- run -S new.bam --coverage /dev/full --fragments new.gz
    expect_failure 'two outputs' -- run --coverage new.bw --fragments new.bw
    expect_failure 'add .gz' -- run --fragments new.tsv
    expect_failure 'end the name in .bw' -- run --coverage new.bedGraph
    expect_failure '--tn5-shift needs --fragments' -- run --tn5-shift
    expect_failure '--coverage-bin needs --coverage' -- run --coverage-bin 10
    expect_failure "'0' is not cpm" -- run --coverage new.bw --coverage-scale 0
    expect_empty "$(find . -name 'new*' -o -name 'nvbio.*')"
}

test_every_read_is_accounted_for() {
    crowd 11 2000
    run --sort --mark-duplicates --no-unal -S all.bam --stats all.json
    run --sort --remove-duplicates --no-unal --exclude regions.bed --proper-pairs --min-mapq 30 -S out.bam --stats out.json
    "$PYTHON" - "$(($(cat 1.fq 2.fq single.fq | wc -l) / 4))" "$(samtools view -c out.bam)" "$(samtools view -c all.bam)" \
        "$(samtools view -c -f 0x400 all.bam)" "$(samtools view -c all.bam chrM)" "$(samtools depth all.bam -g 0x400 | awk '{ n += $3 } END { print n }')" <<'END'
import json, sys
reads, written, aligned, marked, mitochondrial, bases = map(int, sys.argv[1:])
plain, stats = (json.load(open(f"{name}.json")) for name in ("all", "out"))
fates = stats["fates"]
assert sum(fates.values()) == stats["input_reads"] == reads and all(fates.values()), fates
assert fates["written"] == written and fates["unaligned"] == stats["reads"] - aligned
assert plain["duplicates"]["marked_reads"] == marked and plain["fates"]["duplicate"] == 0
assert stats["mitochondrial_reads"] == mitochondrial and stats["sample"] == "out"
assert abs(stats["depth"] - bases / 22550) < 0.001, (stats["depth"], bases)
END
}

run_tests "$@"
