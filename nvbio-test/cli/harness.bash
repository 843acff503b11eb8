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
# Each test_* function runs in an empty folder of its own, and fails at its first failing command
# (`! command`, and the left side of `&&`, never count as failing: use `command || fail WHY`).
# Its output is shown only if it fails. Arguments pick the tests whose names contain them.
#
# NVBIO_BIN      the folder of the programs under test, put first on PATH (default: build/bin)
# NVBIO_BOWTIE2  the folder of Bowtie 2 2.5.4's programs, for tests that call need_bowtie2

NVBIO_ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
NVBIO_BIN=$(realpath -m "${NVBIO_BIN:-$NVBIO_ROOT/build/bin}")
NVBIO_BOWTIE2=${NVBIO_BOWTIE2:+$(realpath -m "$NVBIO_BOWTIE2")}
export PATH=$NVBIO_BIN:$PATH LC_ALL=C

# fail WHY...
fail() {
    # The outermost calls are main, run_tests, harness_run and the test.
    echo "line ${BASH_LINENO[-5]}: $*" >&2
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

# expect_equal EXPECTED ACTUAL
expect_equal() {
    [[ $1 == "$2" ]] || fail "expected '$1', got '$2'"
}

# expect_contains TEXT WORDS...
expect_contains() {
    local text=$1 words
    for words in "${@:2}"; do
        [[ $text == *"$words"* ]] || fail "no '$words' in '$text'"
    done
}

# expect_same_files A B
expect_same_files() {
    local first second
    first=$(sha256sum <"$1")
    second=$(sha256sum <"$2")
    [[ $first == "$second" ]] || fail "$1 and $2 differ"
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
    trap 'echo "line $LINENO: status $? from $BASH_COMMAND" >&2' ERR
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
        if ((status != 0)); then
            echo FAILED
            tail -n 60 "$harness_folder/log" | awk '{ print "    " $0 }'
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
