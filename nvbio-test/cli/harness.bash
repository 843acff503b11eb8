# The harness of the command-line tests. A script nvbio-test/cli/NAME.sh looks like this:
#
#   #!/usr/bin/env bash
#   source "$(dirname "$0")/harness.bash"
#
#   test_missing_reference() {
#       expect_failure absent.fa 'No such file' -- nvBWT absent.fa index
#   }
#
#   run_tests "$@"
#
# Each test_* function runs in an empty folder of its own. It fails if a command does, also inside
# $(...) or <(...). `! command` and the left side of `&&` never count: use `command || fail WHY`.
# Its output is shown only if it fails. Arguments pick the tests whose names contain them.
#
# NVBIO_BIN      the folder of the programs under test, put first on PATH (default: build/bin)
# NVBIO_BOWTIE2  the folder of Bowtie 2 2.5.4's programs, for tests that call need_bowtie2

NVBIO_ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
NVBIO_BIN=$(realpath -m "${NVBIO_BIN:-$NVBIO_ROOT/build/bin}")
NVBIO_BOWTIE2=${NVBIO_BOWTIE2:+$(realpath -m "$NVBIO_BOWTIE2")}
export PATH=$NVBIO_BIN:$PATH LC_ALL=C

# In a file, since a subshell's status and messages may go nowhere.
harness_record() {
    echo "$*" >>"$harness_folder/failures"
}

# fail WHY...
fail() {
    # The outermost calls are main, run_tests, harness_run and the test.
    harness_record "line ${BASH_LINENO[-5]}: $*"
    exit 1
}

# skip WHY...
skip() {
    echo "$*" >"$harness_folder/skipped"
    exit 0
}

# need PROGRAM...: skips the test unless all are installed.
need() {
    local program
    for program; do
        command -v "$program" >/dev/null || skip "$program is not installed"
    done
}

# Puts bowtie2, bowtie2-build and bowtie2-inspect on PATH, or skips the test.
need_bowtie2() {
    [[ $NVBIO_BOWTIE2 ]] || skip "NVBIO_BOWTIE2 is not set"
    [[ -x $NVBIO_BOWTIE2/bowtie2 ]] || fail "NVBIO_BOWTIE2 has no bowtie2: $NVBIO_BOWTIE2"
    PATH=$NVBIO_BIN:$NVBIO_BOWTIE2:$PATH
}

need_card() {
    [[ $(nvBowtie --list-devices --device 0) == *'compute capability'* ]] || skip 'there is no GPU'
}

# expect_equal EXPECTED ACTUAL: two commands that print nothing do not agree.
expect_equal() {
    [[ $1 ]] || fail "nothing to compare with '$2'"
    [[ $1 == "$2" ]] || fail "expected '$1', got '$2'"
}

expect_empty() {
    [[ ! $1 ]] || fail "expected nothing, got '$1'"
}

# matches ARGUMENT...: grep, where no match is no failure.
matches() {
    grep "$@" || (($? == 1))
}

# expect_contains TEXT WORDS...
expect_contains() {
    local text=$1 words
    for words in "${@:2}"; do
        [[ $text == *"$words"* ]] || fail "no '$words' in '$text'"
    done
}

# expect_same_files A B: either may be a pipe, and neither may be empty.
expect_same_files() {
    local first=$harness_folder/first.$BASHPID second=$harness_folder/second.$BASHPID
    cat "$1" >"$first"
    cat "$2" >"$second"
    [[ -s $first ]] || fail "$1 is empty"
    cmp -s "$first" "$second" || fail "$1 and $2 differ: $(diff "$first" "$second" | head -n 20 || true)"
}

# expect_failure WORDS... -- COMMAND...: the command exits with an error, not a signal, and its
# stderr is exactly one line that contains all the WORDS.
expect_failure() {
    local words=() status=0 log=$harness_folder/stderr
    while [[ ${1?expect_failure needs --} != -- ]]; do
        words+=("$1")
        shift
    done
    shift
    "$@" 2>"$log" || status=$?
    ((status > 0 && status < 126)) || fail "status $status from $*: $(<"$log")"
    [[ $(wc -l <"$log") == 1 && $(awk 'END { print NR }' "$log") == 1 ]] ||
        fail "not one line on stderr from $*: $(<"$log")"
    expect_contains "$(<"$log")" "${words[@]}"
}

# Prints the names of the tests that contain any argument, or of all, in the script's order.
harness_list() {
    local name word
    shopt -s extdebug # Makes `declare -F` give line numbers.
    for name in $(compgen -A function test_); do
        for word in "${@:-test_}"; do
            if [[ $name == *"$word"* ]]; then declare -F "$name"; fi
        done
    done | sort -k2,2n | uniq | cut -d' ' -f1
}

# Bash ignores errexit under `if`, `&&` and `||`, so this must be called as a plain command.
harness_run() (
    set -Eeuo pipefail
    shopt -s inherit_errexit
    # SIGPIPE only means that a reader such as `head` had enough.
    local harness_status
    trap 'harness_status=$?; ((harness_status == 141)) ||
        harness_record "line $LINENO: status $harness_status from $BASH_COMMAND"' ERR
    cd "$harness_folder/work"
    "$1"
)

# run_tests [WORD...]: the last command of a script. Fails if a test fails or none is found.
run_tests() {
    local name status passed=0 failed=0 skipped=0
    set +e
    harness_root=$(mktemp -d) || exit
    trap 'chmod -R u+rwX "$harness_root"; rm -rf "$harness_root"' EXIT
    for name in $(harness_list "$@"); do
        harness_folder=$harness_root/$name
        mkdir -p "$harness_folder/work"
        printf '%-64s ' "${name#test_}"
        harness_run "$name" </dev/null >"$harness_folder/log" 2>&1
        status=$?
        if ((status != 0)) || [[ -e $harness_folder/failures ]]; then
            echo FAILED
            cat "$harness_folder"/{log,failures} 2>/dev/null | tail -n 60 | awk '{ print "    " $0 }'
            ((++failed))
        elif [[ -e $harness_folder/skipped ]]; then
            echo "skipped ($(<"$harness_folder/skipped"))"
            ((++skipped))
        else
            echo passed
            ((++passed))
        fi
    done
    echo "$passed passed, $failed failed, $skipped skipped"
    ((failed == 0 && passed + skipped > 0))
}
