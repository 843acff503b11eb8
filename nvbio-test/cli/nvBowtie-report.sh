#!/usr/bin/env bash
# --stats and --report.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/oracles.bash"
source "$(dirname "$0")/planted.bash"

PAIRS=(-1 1.fq -2 2.fq)
ORIGINALS=()

# checked ARGUMENT...: writes out.json and out.html, and checks them against the records.
checked() {
    need python3
    echo "with $*"
    nvBowtie -x index -S out.sam --stats out.json --report out.html "$@" 2>out.log
    python3 "$NVBIO_ROOT/nvbio-test/cli/check_report.py" out "${ORIGINALS[@]}"
}

# figure EXPRESSION: prints it, with `s` for out.json.
figure() {
    python3 -c "import json; s = json.load(open('out.json', encoding='utf-8')); print($1)"
}

# figures ARGUMENT...: all that must not depend on how the run was done.
figures() {
    nvBowtie -x index -S /dev/null --stats - "$@" | grep -Ev '^  "(command|devices|.*seconds)"'
}

# Adds a contig that repeats part of the first and has Ns, so that some reads have two places.
plant_with_repeat() {
    plant "$1"
    awk 'NR == 2 { print ">copy\n" substr($0, 1, 700) "NNN" substr($0, 704, 900) }' ref.fa >copy.fa
    sed -i '4s/^\(.\{900\}\)../\1NN/' ref.fa
    nvBWT -q --device cpu -t 4 ref.fa,copy.fa index
}

test_figures_are_those_of_the_records() {
    plant_with_repeat 150
    checked "${PAIRS[@]}" -U 2.fq
    expect_equal True "$(figure "all(all(s[k].values()) for k in ('pairs', 'single_reads', 'other_mates'))")"
    expect_equal "index [['1.fq', '2.fq'], ['2.fq']]" "$(figure "s['index'], s['inputs']")"
    checked -U 1.fq --xeq
    checked "${PAIRS[@]}" --local -X 3000
    grep -q 'M[0-9]*S' out.sam
    checked "${PAIRS[@]}" -U 1.fq -k 3
    checked "${PAIRS[@]}" --no-unal
    checked -U /dev/null
}

test_cycles_count_from_before_trimming() {
    plant 100
    ORIGINALS=(1.fq 2.fq)
    checked "${PAIRS[@]}" -5 7 -3 3 --local
    expect_equal 7 "$(figure "s['cycles'][1]['bases'][:8].count(0)")"
    paste -d '\n' <(paste - - - - <1.fq) <(paste - - - - <2.fq) | tr '\t' '\n' >both.fq
    checked --interleaved both.fq --trim-to 5:80
}

test_samtools_agrees() {
    need samtools
    plant 100
    sed -i '2~4y/N/A/' 1.fq 2.fq
    checked "${PAIRS[@]}" -X 3000
    samtools sort out.sam | samtools stats -r ref.fa >theirs
    expect_equal "$(awk -F '\t' '$2 ~ /^(sequences|reads mapped|mismatches):/ { print $3 }' theirs | xargs)" \
        "$(figure "s['reads'], s['aligned_reads'], sum(d * n for d, n in s['edit_distance'])")"
    expect_equal "$(awk '$1 == "MPC" { n = 0; for (i = 3; i <= NF; i++) n += $i; if (n) print $2, n }' theirs | xargs)" \
        "$(figure "*(f'{c + 1} {n}' for c in range(200) if (n := sum(sum(m['mismatches'][c:c + 1]) for m in s['cycles'])))")"
}

test_long_reads_long_fragments_and_many_contigs() {
    awk "$AWK_DNA"'
        function emit(file, text) { print ">r" reads++ "\n" text >file }
        function mutate(text,    i, at) {
            for (i = 0; i < length(text) / 100; i++) {
                at = 20 + below(length(text) - 40)
                text = substr(text, 1, at) letters("ACGT", i % 9 ? 1 : below(4)) substr(text, at + 2)
            }
            return text
        }
        BEGIN {
            state = 7
            for (c = 0; c < 700; c++) {
                print ">c" c "\n" (text = letters("ACGT", 60)) >"ref.fa"
                for (n = below(c < 600 ? 2 : 4); n > 0; n--) emit("single.fa", text)
            }
            for (i = 0; i < 70; i++) long = long letters("ACGT", 1000)
            print ">long\n" long >"ref.fa"
            emit("single.fa", mutate(substr(long, 500, 3000)))
            emit("single.fa", flip(mutate(substr(long, 9000, 2500))))
            emit("single.fa", flip(substr(long, 2000, 65535)))
            print ">far\n" substr(long, 1, 100) >"1.fa"
            print ">far\n" flip(substr(long, 69000, 100)) >"2.fa"
        }'
    nvBWT -q --device cpu -t 4 ref.fa index
    checked -f -U single.fa -1 1.fa -2 2.fa -X 70000
    expect_equal '65535 [[65535, 1]] 100 601' \
        "$(figure "len(s['cycles'][0]['bases']), s['fragment_length'], len(s['contigs']), s['other_contigs']['count']")"
    expect_equal True "$(figure "sum(s['stage_seconds'].values()) > 0")"
}

test_the_page_opens_with_the_sample() {
    crowd 1 1000
    checked "${PAIRS[@]}" --trim --sort --mark-duplicates --no-unal --read-group '@RG\tID:1\tSM:<b>liver\tLB:<i>'
    expect_equal '<b>liver' "$(figure "s['sample']")"
}

# findings ARGUMENT...: the options that the run is advised to give.
findings() {
    records --stats out.json "$@" >/dev/null
    figure "' '.join(f.split('Give ')[1][:-1] for f in s['findings']) or 'none'"
}

test_what_looks_wrong_is_named_until_it_is_mended() {
    crowd 2 1000
    checked "${PAIRS[@]}"
    expect_equal '--trim -X 1000' "$(findings "${PAIRS[@]}")"
    expect_contains "$(figure "s['findings'][0]")" "$(awk 'NR % 4 == 2 { n += /CTGTCTCTTATA/ } END { printf "%.1f%%", 400 * n / NR }' 1.fq 2.fq) of reads hold the Nextera"
    expect_equal '--adapter nextera' "$(findings -U 1.fq --adapter illumina)"
    expect_equal '--dovetail' "$(findings "${PAIRS[@]}" --trim -X 1000 -5 5)"
    expect_equal '-X 1000' "$(findings "${PAIRS[@]}" --trim -X 265 --no-mixed --dovetail)"
    expect_equal none "$(findings "${PAIRS[@]}" --trim -X 1000 --dovetail)"
    for layout in rf ff; do
        plant 200 $layout
        expect_equal --$layout "$(findings "${PAIRS[@]}" -X 3000 --dovetail)"
        expect_equal '-X 5000' "$(findings "${PAIRS[@]}" --$layout)"
    done
}

test_findings_are_printed_only_on_a_terminal() {
    need script
    crowd 3 300
    on_terminal() { SHELL=$BASH script -qefc "nvBowtie -x index -1 1.fq -2 2.fq -S out.sam $1" /dev/null; }
    expect_contains "$(on_terminal '')" $'alignment rate\r\nAdapters are left in' $'\n-X 500 cuts off'
    expect_empty "$(on_terminal --quiet)"
    expect_empty "$(nvBowtie -x index "${PAIRS[@]}" 2>&1 >out.sam | matches Give)"
}

test_figures_do_not_depend_on_the_run() {
    local expected
    plant_with_repeat 550
    expected=$(figures "${PAIRS[@]}" -k 2 --device cpu -p 1)
    expect_equal "$expected" "$(figures "${PAIRS[@]}" -k 2 -p 3 --bam --sort)"
    expect_equal "$expected" "$(figures "${PAIRS[@]}" -k 2 --device cpu --memory 6M)"
}

test_several_gpus_add_up() {
    local mate
    need_card
    plant_with_repeat 1000
    for mate in 1 2; do
        for _ in {1..400}; do cat $mate.fq; done >many$mate.fq
    done
    expect_equal "$(figures -1 many1.fq -2 many2.fq --device cpu)" \
        "$(figures -1 many1.fq -2 many2.fq --device 0,0)"
}

test_a_halved_batch_counts_once() {
    local expected
    awk "$AWK_DNA"'BEGIN {
        state = 3
        unit = letters("ACGT", 100)
        for (i = 0; i < 100; i++) print ">c" i "\n" unit >"ref.fa"
        for (i = 0; i < 40; i++) print ">r" i "\n" substr(unit, 1 + i, 60) >"reads.fa"
    }'
    nvBWT -q --device cpu -t 4 ref.fa index
    expected=$(figures -f -U reads.fa -a)
    expect_equal "$expected" "$(NVBIO_LOG=debug figures -f -U reads.fa -a --device cpu --memory 6M 2>log)"
    grep -q 'halving a batch' log
}

test_names_stay_text() {
    local name=$'<img src=x>&amp;"\'\\\t\n\001\177\302\205é😀\357\277\277\377\300\257\355\240\200\342\202.fq'
    plant 20
    sed -i -e $'1s,.*,></td><script>&lt;"\'\\\\é\377,' -e '3s/.*/><!--]]>/' ref.fa
    nvBWT -q --device cpu -t 4 ref.fa index
    mv 1.fq "$name"
    checked -U "$name"
    expect_equal "$(
        cat <<'END'
'<img src=x>&amp;"\'\\\t\n\x01\x7f\x85\xe9\U0001f600\uffff\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd.fq'
END
    )" "$(figure "ascii(s['inputs'][0][0])")"
}

test_they_are_outputs_like_the_others() {
    plant 20
    expect_failure 1.fq 'overwrite this input' -- records -U 1.fq --stats 1.fq
    expect_failure 'two outputs' -- records -U 1.fq --stats a --report ./a
    expect_failure 'two outputs' -- records -U 1.fq --un a --report a
    expect_failure 'standard output' 'two outputs' -- records -U 1.fq --stats - >out.sam
    expect_failure 'an index file' -- records -U 1.fq --report index.1.bt2
    expect_failure absent/a 'No such file' -- records -U 1.fq --stats absent/a
    mkdir o
    expect_failure 'o: Is a directory' -- records -U 1.fq -S o/a.sam --report o
    echo old >o/a.json
    head -n 42 1.fq >cut.fq
    expect_failure cut.fq -- records -U cut.fq -S o/a.sam --stats o/a.json --report o/a.html
    expect_failure 'No space' -- records -U 1.fq -S /dev/full --stats o/a.json --report o/a.html
    expect_failure 'No space' -- records -U 1.fq -S /dev/null --stats o/a.json --report /dev/full
    expect_equal 'a.json old' "$(ls o) $(<o/a.json)"
}

test_older_commands_keep_their_meaning() {
    local value
    plant 10
    mkdir o
    for value in 0 1 True; do
        echo "stats $value" >config
        (cd o && nvBowtie -x ../index -U ../1.fq --config ../config --sta --st >/dev/null)
    done
    printf 'stats o/a.json\nreport o/a.html\n' >config
    records -U 1.fq --config config >/dev/null
    expect_equal 'o/a.html o/a.json' "$(echo o/*)"
}

run_tests "$@"
