#!/usr/bin/env bash
# The line of progress, through a real terminal.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

ERASE=$'\r\033[K'

# on_terminal COMMAND: all that it writes there, which also goes to the file `terminal` at once.
on_terminal() {
    need script
    SHELL=$BASH script -qefc "$1" terminal
}

# What stays on the screen.
screen() {
    sed 's/\r$//; s/.*\r\x1b\[K//'
}

# halted COMMAND: its line once it has written some records to a pipe that nobody reads. The pipe is
# drained a little at a time, until the line shows some reads.
halted() {
    rm -f terminal
    on_terminal "$1 --device cpu -p 1 |
        for ((i = 0; i < 400; i++)); do
            grep -q '[0-9] reads, ' terminal && break
            head -c 100000 >/dev/null
            sleep 0.05
        done" | tr '\r' '\n' | grep -a '[0-9] reads, ' | sed -n '1s/.*aligning/aligning/p'
}

# expect_share READS LINE: the line's percentage is near its reads' share of READS.
expect_share() {
    local pattern='^aligning: ([0-9]+) reads [0-9]+/s ([0-9]+)% [0-9]+:[0-5][0-9] left$' error
    [[ ${2//,/} =~ $pattern ]] || fail "no time left in '$2'"
    error=$((BASH_REMATCH[2] - 100 * BASH_REMATCH[1] / $1))
    ((BASH_REMATCH[1] < $1 && error >= -3 && error <= 3)) || fail "'$2' is not of $1 reads"
}

# Writes all.fq, of 20,000 reads.
plant_many() {
    plant 500
    for _ in {1..40}; do cat 1.fq; done >all.fq
}

test_stages_show_and_leave_no_trace() {
    local run='nvBowtie -x index -1 1.fq -2 2.fq --rg SM:a --sam-opt-config ZZ --sort -S out.bam' shown
    plant 20
    sed -i '1s/.*/@stranger/' 2.fq
    shown=$(on_terminal "$run")
    expect_contains "$shown" "${ERASE}loading: " "${ERASE}aligning: " "${ERASE}sorting: "
    $run 2>log
    expect_equal 3 "$(grep -c Warning log)"
    expect_equal "$(<log)" "$(screen <<<"$shown")"
    sed -i '$d' 2.fq
    $run 2>log && fail 'a cut file was taken'
    expect_equal "$(<log)" "$(on_terminal "! $run" | screen)"
}

test_only_a_spare_terminal_shows_it() {
    local run='nvBowtie -x index -U 1.fq' ending
    plant 10
    for ending in '--quiet >out.sam' '2>&1 >out.sam | cat' '' '-S /dev/tty >out.sam' \
        '-S out.sam --al /dev/stderr' '-S out.sam --stats -'; do
        [[ $(on_terminal "$run $ending") != *$'\033'* ]] || fail "it shows with '$ending'"
    done
    [[ $(on_terminal "set -m; $run >out.sam & wait") != *$'\033'* ]] || fail 'a background job shows it'
    expect_contains "$(on_terminal "stty cols 8; $run >out.sam")" "${ERASE}alignin$ERASE"
}

test_time_left_follows_the_input() {
    local run='nvBowtie -x index'
    plant_many
    gzip -1 <all.fq >all.gz
    expect_share 20000 "$(halted "$run -U - <all.fq")"
    expect_share 60000 "$(halted "$run -1 all.gz -2 all.fq -U all.gz")"
    expect_share 15000 "$(halted "$run -U all.gz -s 5000 -u 90000")"
    expect_share 15000 "$(halted "cat all.fq | $run -U - -u 15000")"
    [[ $(halted "cat all.fq | $run -U -") == aligning:*/s ]] || fail 'a pipe has a time left'
}

run_tests "$@"
