#!/usr/bin/env bash
# nvBWT as its users meet it: options, input as people have it, and failure.
source "$(dirname "$0")/harness.bash"

PARTS=(1 2 3 4 rev.1 rev.2)

# genome SEED LINES: two contigs of random bases, with a gap.
genome() {
    awk -v seed="$1" -v lines="$2" 'BEGIN {
        srand(seed)
        for (line = 0; line < lines; line++) {
            if (line == 0) print ">chr1 the first"
            if (line == int(lines / 2)) print "NNNNN\n>chr2"
            for (text = ""; length(text) < 60;) text = text substr("ACGT", 1 + int(rand() * 4), 1)
            print text
        }
    }'
}

# expect_same_index A B
expect_same_index() {
    local part
    for part in "${PARTS[@]}"; do expect_same_files "$1.$part.bt2" "$2.$part.bt2"; done
}

# Leaves an index in out/, and a copy of it in old/.
make_old_index() {
    mkdir out
    nvBWT -q -c GATTACA out/index
    cp -r out old
}

expect_only_old_index() {
    expect_equal "$(ls old)" "$(ls out)"
    expect_same_index old/index out/index
}

# Starts a build into out/, and stops it once its files exist. Sets `builder`.
start_stopped_build() {
    genome 1 40000 >ref.fa
    nvBWT -q --device cpu --threads 1 ref.fa out/index &
    builder=$!
    until [[ -s out/index.4.bt2.partial ]]; do kill -0 "$builder"; done
    kill -STOP "$builder"
}

test_every_form_of_a_file_gives_one_index() {
    local form
    genome 1 40 >clean.fa
    nvBWT -q -t 4 clean.fa clean
    awk '/^>/ { print; next } { print tolower($0) }' clean.fa >lower.fa
    awk '{ printf "%s\r\n\r\n", $0 }' clean.fa >crlf.fa
    awk '/^>/ { printf "%s%s\n", (NR > 1 ? "\n" : ""), $0; next } { printf "%s", $0 }' clean.fa >long.fa
    awk '{ sub(/NNNNN/, "RYKM-"); print }' clean.fa >iupac.fa
    { head -n 7 clean.fa | gzip && tail -n +8 clean.fa | gzip; } >members.fa
    head -n 22 clean.fa | gzip >chr1.fa.gz
    tail -n +23 clean.fa >chr2.fa
    for form in lower.fa crlf.fa long.fa iupac.fa members.fa chr1.fa.gz,chr2.fa -; do
        nvBWT -q -t 4 "$form" form <clean.fa
        expect_same_index clean form
    done
}

test_memory_and_threads_change_no_byte() {
    local needed
    genome 2 20000 >ref.fa
    nvBWT -q ref.fa roomy
    expect_failure 'too little memory' 'needs' -- nvBWT --device cpu --memory 300K ref.fa tight
    expect_empty "$(find . -name 'tight*')"
    needed=$(nvBWT --device cpu --memory 300K ref.fa tight 2>&1 | awk -F 'needs |,' '{ print $2 }') ||
        true
    expect_failure "needs $needed" -- nvBWT --device cpu --memory "$((${needed%M} - 1))M" ref.fa tight
    nvBWT -q --device cpu --memory "$needed" --threads 5 ref.fa tight
    expect_same_index roomy tight
}

test_tuning_options_change_no_byte() {
    nvBWT -q -c GATTACA plain
    nvBWT -q -a -p --bmax 9 --bmaxdivn 4 --dcv 256 --nodc --seed 1 --verbose -c GATTACA tuned
    expect_same_index plain tuned
}

test_bad_command_lines() {
    expect_failure 'a reference and a prefix' -- nvBWT ref.fa
    expect_failure '--frobnicate' -- nvBWT --frobnicate ref.fa index
    expect_failure '-t needs a value' -- nvBWT ref.fa index -t
    expect_failure '-t: ' "'17'" -- nvBWT -t 17 ref.fa index
    expect_failure '-o: ' "'-1'" -- nvBWT -o -1 ref.fa index
    expect_failure '--memory' "'4X'" -- nvBWT --memory 4X ref.fa index
    expect_failure '--big: this is not supported' -- nvBWT --big ref.fa index
    expect_failure 'nothing to write' -- nvBWT -r -3 ref.fa index
    expect_failure 'GPU' -- nvBWT --device 99 -c ACGT index
}

test_bad_input_leaves_the_old_index() {
    make_old_index
    genome 3 2000 | gzip >whole.fa.gz
    head -c 9000 whole.fa.gz >cut.fa.gz
    expect_failure absent.fa 'No such file' -- nvBWT absent.fa out/index
    expect_failure cut.fa.gz 'cut short' -- nvBWT cut.fa.gz out/index
    expect_failure "named 'chr1'" -- nvBWT whole.fa.gz,whole.fa.gz out/index
    expect_failure absent/index.1.bt2 'No such file' -- nvBWT whole.fa.gz absent/index
    expect_only_old_index
}

test_stray_characters_draw_a_warning() {
    printf '>protein\nACGT\nACEFGT\n' >ref.fa
    expect_contains "$(nvBWT -q ref.fa index 2>&1)" warning ': 2,' "ref.fa: line 3: 'E'"
}

test_a_small_index_that_hides_a_large_one_draws_a_warning() {
    nvBWT -q -c ACGT index
    expect_contains "$(nvBWT -q --large-index -c GATTACA index 2>&1)" warning index.1.bt2
}

test_a_failed_write_leaves_the_old_index() {
    make_old_index
    genome 4 100 >ref.fa
    expect_failure out/index.1.bt2 'too large' -- bash -c 'ulimit -f 100; nvBWT ref.fa out/index'
    expect_only_old_index
}

test_an_interrupted_build_leaves_the_old_index() {
    make_old_index
    start_stopped_build
    kill -TERM "$builder"
    kill -CONT "$builder"
    if wait "$builder"; then fail 'the build was not interrupted'; fi
    expect_only_old_index
}

test_a_killed_build_harms_neither_the_old_index_nor_the_next() {
    make_old_index
    start_stopped_build
    (expect_failure 'another process' -- nvBWT -c ACGT out/index) || refused=no
    kill -KILL "$builder"
    if wait "$builder"; then fail 'the build was not killed'; fi
    expect_equal yes "${refused:-yes}"
    expect_same_index old/index out/index
    nvBWT -q -c GATTACA out/index
    expect_only_old_index
}

test_only_a_terminal_shows_progress() {
    need script
    genome 5 100 >ref.fa
    expect_contains "$(script -qec 'nvBWT ref.fa index' /dev/null)" 'sorting the text: ' '%' wrote
    expect_empty "$(script -qec 'nvBWT -q ref.fa index' /dev/null)"
    expect_contains "$(nvBWT ref.fa index 2>&1 | cut -d, -f1)" '6000 bases in 2 contigs'
    [[ $(nvBWT ref.fa index 2>&1) != *sorting* ]] || fail 'a pipe shows progress'
}

test_inspect_gives_the_reference_back() {
    printf '>a first\nNNACG\nTNNAC\nG\n>gap\nNNN\n>b\nTTGAN\n>empty\n' >ref.fa
    nvBWT -q -t 2 ref.fa index
    nvBWT -q -t 2 --noref --large-index ref.fa bare
    nvBWT --inspect -a 5 -o whole.fa index
    nvBWT --inspect -a 5 bare >recovered.fa
    expect_same_files ref.fa whole.fa
    expect_same_files ref.fa recovered.fa
    expect_equal $'a first\ngap\nb\nempty' "$(nvBWT --inspect -n index)"
    expect_contains "$(nvBWT --inspect -s index)" $'FTab-Chars\t2\nSequence-1\ta first\t11\n'
    expect_failure /dev/full 'No space' -- nvBWT --inspect -o /dev/full index
    expect_failure 'no index is called absent' -- nvBWT --inspect absent
}

test_verify_names_a_file_from_another_index() {
    local part
    genome 6 40 | nvBWT -q -t 4 - index
    genome 7 40 | nvBWT -q -t 4 - same-shape
    genome 7 30 | nvBWT -q -t 4 - shorter
    expect_equal 'index.*.bt2: whole and consistent' "$(nvBWT --verify index)"
    for part in "${PARTS[@]}"; do
        mv "index.$part.bt2" kept
        expect_failure "index.$part.bt2" -- nvBWT --verify index
        cp "shorter.$part.bt2" "index.$part.bt2"
        expect_failure "nvBWT: index.$part.bt2: " -- nvBWT --verify index
        cp "same-shape.$part.bt2" "index.$part.bt2"
        [[ $part == 3 ]] || expect_failure "nvBWT: index.$part.bt2: " -- nvBWT --verify index
        mv kept "index.$part.bt2"
    done
}

test_a_mistyped_option_gets_the_nearest() {
    expect_failure 'the nearest is --threads' -- nvBWT --treads 2 ref.fa index
    expect_failure 'the nearest is --summary' -- nvBWT --inspect --sumary index
}

test_no_output_overwrites_an_input() {
    local name
    make_old_index
    genome 1 4 >ref.fa
    cp ref.fa kept.fa
    for name in new.1.bt2 new.rev.2.bt2.partial new.4.bt2.replaced; do
        ln ref.fa $name
        expect_failure 'would overwrite' -- nvBWT -q ref.fa new
        rm $name
    done
    ln -s ref.fa new.3.bt2
    expect_failure 'would overwrite' -- nvBWT -q - new <ref.fa
    expect_same_files kept.fa ref.fa
    ln -s out/index.4.bt2 soft
    ln out/index.2.bt2 hard
    expect_failure 'name of an index file' -- nvBWT --inspect -o out/index.1.bt2 out/index
    expect_failure 'name of an index file' -- nvBWT --inspect -o soft out/index
    expect_failure 'would overwrite' -- nvBWT --inspect -o hard out/index
    expect_failure 'would overwrite' -- nvBWT --inspect out/index >>hard
    expect_only_old_index
}

test_inspected_output_is_whole_or_absent() {
    genome 1 900 >ref.fa
    nvBWT -q ref.fa index
    echo kept >out.fa
    ulimit -f 20
    expect_failure 'out.fa: File too large' -- nvBWT --inspect -o out.fa index
    expect_equal 'out.fa kept' "$(echo out*) $(<out.fa)"
}

run_tests "$@"
