#!/usr/bin/env bash
# The harness itself: a test must not pass for want of output, or because a status was lost.
source "$(dirname "$0")/harness.bash"

# verdict BODY: of a test with that body.
verdict() {
    printf 'source %q\ntest_it() { %s; }\nrun_tests\n' "$NVBIO_ROOT/nvbio-test/cli/harness.bash" "$1" >inner.sh
    { bash inner.sh || true; } | awk 'NR == 1 { print $2 }'
}

test_what_must_fail() {
    local body
    while read -r body; do
        expect_equal "$body FAILED" "$body $(verdict "$body")"
    done <<'END'
expect_equal "$(true)" "$(true)"
expect_same_files <(true) <(true)
expect_same_files <(echo a) <(echo b)
expect_equal a "$(echo a; false)"
expect_empty "$(false)"
expect_empty a
expect_same_files <(echo a) <(echo a; false)
echo "$(fail why)"
expect_empty "$(matches a absent)"
END
}

test_what_must_pass() {
    expect_equal passed "$(verdict 'expect_same_files - <(yes | head -n 1) <<<y')"
    expect_equal passed "$(verdict 'matches a </dev/null; false || true')"
}

run_tests "$@"
