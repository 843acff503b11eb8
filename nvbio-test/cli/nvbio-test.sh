#!/usr/bin/env bash
# The test driver's own command line.
source "$(dirname "$0")/harness.bash"

test_list_names_suites_without_running_them() {
    nvbio-test --list >list
    expect_equal device "$(awk '$0 == "device"' list)"
    expect_equal "" "$(awk '/[0-9] passed, /' list)"
}

test_card_tests_are_skipped_with_the_reason() {
    nvbio-test --device cpu device >report
    expect_contains "$(<report)" 'gpu  skipped (--device cpu)'
    expect_contains "$(tail -n 1 report)" ' passed, 0 failed, '
}

test_unknown_suite() {
    expect_failure nonesuch --list -- nvbio-test nonesuch
}

test_unknown_device() {
    expect_failure abacus -- nvbio-test --device abacus
}

run_tests "$@"
