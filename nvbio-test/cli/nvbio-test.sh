#!/usr/bin/env bash
# The test driver's own command line.
source "$(dirname "$0")/harness.bash"

test_list_names_suites_without_running_them() {
    nvbio-test --list >list
    expect_equal device "$(awk '$0 == "device"' list)"
    expect_empty "$(awk '/[0-9] passed, /' list)"
}

test_gpu_tests_are_skipped_with_the_reason() {
    nvbio-test --device cpu device >report
    expect_contains "$(<report)" 'gpu  skipped (--device cpu)'
    expect_contains "$(tail -n 1 report)" ' passed, 0 failed, '
}

# sabotage SIGNAL: sends it to the process that runs the first test. Prints the driver's status.
sabotage() {
    local driver status=0
    nvbio-test --device cpu --time-limit 3 --json sufsort sum-tree >report 2>/dev/null &
    driver=$!
    until grep -q back_end report; do sleep 0.01; done
    kill "-$1" "$(xargs <"/proc/$driver/task/$driver/children")"
    wait $driver || status=$?
    echo $status
}

test_a_crash_or_a_hang_fails_one_test() {
    local signal
    need python3
    for signal in 'KILL crashed: Killed' 'STOP still running after the limit of 3 s'; do
        rm -f report
        expect_equal 1 "$(sabotage "${signal%% *}")"
        expect_contains "$(python3 -c 'if True:
            import json
            report = json.load(open("report"))
            print([t["reason"] for t in report["tests"] if t["verdict"] == "failed"][0], report["passed"] > 0)')" "${signal#* } True"
    done
}

test_starts_with_the_machine_and_measures_on_request() {
    nvbio-test --device cpu string-set >report
    expect_contains "$(head -n 4 report)" 'GPU: none; --device cpu' 'Compiled for: ' 'under a minute'
    expect_equal 0 "$(matches -c symbols/s report)"
    expect_contains "$(nvbio-test --device cpu --bench string-set)" 'packing text' 'M symbols/s'
}

test_unknown_suite() {
    expect_failure nonesuch --list -- nvbio-test nonesuch
}

test_unknown_device() {
    expect_failure abacus -- nvbio-test --device abacus
}

run_tests "$@"
