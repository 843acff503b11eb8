#!/usr/bin/env bash
# Choosing devices, sharing a GPU, and what is said when one cannot be used.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

PAIRS=(-1 1.fq -2 2.fq)

prepare() {
    plant "${1:-40}"
    records --device cpu "${PAIRS[@]}" >expected.sam
}

# expect_unusable WORDS...: a named GPU fails, "auto" warns and uses the CPU, and the list says why.
expect_unusable() {
    expect_failure "$@" '--device cpu' -- records --device 0 "${PAIRS[@]}"
    expect_failure "$@" '--device cpu' -- records --device gpu "${PAIRS[@]}"
    expect_failure "$@" '--device cpu' -- nvBWT --device 0 ref.fa again
    records "${PAIRS[@]}" >out.sam 2>log
    expect_same_files expected.sam out.sam
    expect_equal 1 "$(wc -l <log)"
    expect_contains "$(<log)" Warning "$@" 'Using the CPU instead'
    nvBWT -q -t 4 ref.fa again 2>log
    expect_same_files index.1.bt2 again.1.bt2
    expect_contains "$(<log)" warning "$@" 'Using the CPU instead'
    expect_contains "$(nvBowtie --list-devices)" "$@"
}

# leave_free MIB: another program takes the rest of GPU 0 until the test ends.
leave_free() {
    need python3
    exec {from_hog}< <(exec python3 -c '
import signal, sys
from ctypes import CDLL, byref, c_size_t, c_void_p
cuda, context, memory, free, total = CDLL("libcuda.so.1"), c_void_p(), c_void_p(), c_size_t(), c_size_t()
assert not (cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(byref(context), 0)
            or cuda.cuCtxSetCurrent(context) or cuda.cuMemGetInfo_v2(byref(free), byref(total))
            or cuda.cuMemAlloc_v2(byref(memory), c_size_t(free.value - (int(sys.argv[1]) << 20))))
print(flush=True)
signal.pause()' "$1")
    hog=$!
    trap 'kill "$hog"; wait "$hog" || true' EXIT
    read -r -u "$from_hog"
}

test_bad_lists() {
    local list
    for list in '' '0,' ,0 0,,1 '0 1' 0,cpu all,0 -1 99999999999; do
        expect_failure "--device: '$list' is not auto" -- nvBowtie -x index -U 1.fq --device "$list"
    done
    expect_failure 'the limit is 16' -- nvBowtie -x index -U 1.fq --device "$(seq -s , 0 16)"
    expect_failure "'0,1' is not auto" -- nvBWT --device 0,1 ref.fa index
}

test_no_visible_gpu_is_no_fault() {
    prepare
    export CUDA_VISIBLE_DEVICES=
    records "${PAIRS[@]}" >out.sam 2>log
    expect_same_files expected.sam out.sam
    expect_empty "$(<log)"
    expect_failure 'no GPU: ' ', or use --device cpu' -- records --device 0 "${PAIRS[@]}"
    expect_failure 'no GPU: ' -- records --device all "${PAIRS[@]}"
    expect_failure 'no GPU: ' -- records --device gpu "${PAIRS[@]}"
    expect_failure 'no GPU: ' -- nvBWT --device gpu ref.fa again
    expect_contains "$(nvBowtie --list-devices)" "CUDA_VISIBLE_DEVICES is ''" 'cpu ' 'no GPU: '
}

test_an_old_driver() {
    need cc
    [[ $(nvBowtie --list-devices) == *'GPU architectures'* ]] || skip 'this build has no CUDA'
    prepare
    echo 'int cuDriverGetVersion(int *version) { *version = 11040; return 0; }' >driver.c
    cc -shared -fPIC driver.c -o libcuda.so.1
    export LD_LIBRARY_PATH=$PWD:${LD_LIBRARY_PATH:-}
    expect_unusable 'driver is for CUDA 11.4' 'update the driver'
}

test_the_debug_log_changes_nothing_else() {
    prepare
    NVBIO_LOG=debug records "${PAIRS[@]}" >out.sam 2>log
    expect_same_files expected.sam out.sam
    expect_contains "$(<log)" 'loading the index with' 'for batches of'
    expect_empty "$(matches -v '^debug: ' log)"
}

test_a_gpu_with_no_code() {
    need_card
    prepare
    export CUDA_FORCE_PTX_JIT=1 CUDA_DISABLE_PTX_JIT=1
    expect_unusable 'this build has code only for' -DCMAKE_CUDA_ARCHITECTURES=
}

test_a_full_gpu() {
    need_card
    prepare
    leave_free 100
    expect_unusable 'out of memory' "free some of the GPU's memory"
}

test_several_gpus_change_nothing() {
    local devices
    need_card
    prepare 3000
    nvBowtie -x index --device cpu "${PAIRS[@]}" --un-conc cpu.%.fq -S /dev/null 2>expected.log
    for devices in 0,0 all gpu; do
        nvBowtie -x index --device $devices --memory 4M --no-hd "${PAIRS[@]}" --un-conc gpu.%.fq \
            >out.sam 2>log
        expect_same_files expected.sam out.sam
        expect_same_files expected.log log
        expect_same_files cpu.2.fq gpu.2.fq
    done
    expect_failure 'is a pipe' -- nvBowtie --device 0,0 -x <(cat ref.fa) -U 1.fq
}

test_four_at_once_in_little_memory() {
    local job jobs=()
    need_card
    prepare 3000
    leave_free 1300
    for job in 1 2 3 4; do
        records --device 0 "${PAIRS[@]}" >$job.sam &
        jobs+=($!)
    done
    for job in 1 2 3 4; do
        wait "${jobs[job - 1]}"
        expect_same_files expected.sam $job.sam
    done
}

run_tests "$@"
