#!/usr/bin/env bash
# What CMake makes of toolkits, compilers and GPUs that do not fit each other.
source "$(dirname "$0")/harness.bash"
unset CUDACXX CUDAHOSTCXX CUDAARCHS CUDAFLAGS

# stand_in NAME SCRIPT: puts a program first on PATH.
stand_in() {
    mkdir -p bin
    printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
    PATH=$PWD/bin:$PATH
}

# toolkit VERSION: an nvcc that knows its version and architectures, and compiles nothing.
toolkit() {
    local -A knows=([11.8]='35 50 60 70 75 80 86 89 90' [12.0]='50 52 60 61 70 75 80 86 89 90'
        [12.9]='50 60 61 70 75 80 86 90 100 103 120 121' [13.0]='75 80 86 90 100 110 103 120 121')
    stand_in nvcc "case \$1 in
        --version) echo 'Cuda compilation tools, release $1, V$1.0' ;;
        --list-gpu-arch) printf 'compute_%s\n' ${knows[$1]} ;;
        esac"
}

# GPUs CAPABILITY...
cards() {
    stand_in nvidia-smi "printf '%s\n' $*"
}

# configure OPTION...: runs cmake/Cuda.cmake short of its last step, which takes seconds.
configure() {
    need cmake
    printf '%s\n' 'cmake_minimum_required(VERSION 3.22)' 'project(choice NONE)' 'macro(enable_language)' \
        'endmacro()' "include([[$NVBIO_ROOT/cmake/Cuda.cmake]])" >CMakeLists.txt
    cmake -B build "$@" >said 2>&1
}

# chooses ARCHITECTURES OPTION...: in a new build folder.
chooses() {
    rm -rf build
    configure "${@:2}" || fail "$(<said)"
    expect_equal "$1" "$(sed -n 's/.*nvbio: CUDA architectures //p' said)"
}

# refuses CAUSE REMEDY OPTION...
refuses() {
    if configure "${@:3}"; then fail "no error: $(<said)"; fi
    expect_contains "$(<said)" "$1" "$2" -DNVBIO_CUDA=OFF
    (($(wc -l <said) < 15)) || fail "too much to read: $(<said)"
}

test_host_compiler_too_new() {
    need nvcc g++
    stand_in g++-99 'exec g++ -U__GNUC__ -D__GNUC__=99 "$@"'
    CUDAHOSTCXX=g++-99 refuses 'takes no g++ later than' CUDAHOSTCXX=g++-
    CUDAHOSTCXX=g++-99 configure -DNVBIO_CUDA=OFF
    expect_contains "$(<said)" 'CPU only'
}

test_host_compiler_missing() {
    need nvcc
    refuses 'finds no C++ compiler' 'Install g++' "-DCMAKE_CUDA_HOST_COMPILER=$PWD/absent/g++"
    stand_in gcc "echo \"gcc: fatal error: cannot execute 'cc1plus': execvp: No such file or directory\" >&2; exit 1"
    CUDAHOSTCXX=$PWD/bin/gcc refuses 'finds no C++ compiler' 'Install g++'
}

test_host_headers_that_nvcc_cannot_read() {
    need nvcc g++
    echo 'static_assert(false, "a later dialect");' >functional
    CUDAFLAGS=-I$PWD refuses 'a later dialect' CUDAHOSTCXX
}

test_toolkit_that_is_old_broken_or_absent() {
    toolkit 11.8
    refuses 'CUDA 11.8' 'CUDA 12 or later'
    stand_in nvcc 'exit 1'
    refuses 'does not run' CUDACXX
    toolkit 13.0
    CUDACXX=$PWD/absent/nvcc refuses 'absent/nvcc was not found' CUDACXX
}

test_build_folder_keeps_its_toolkit() {
    toolkit 12.0
    mv bin/nvcc chosen-nvcc
    toolkit 13.0
    CUDACXX=$PWD/chosen-nvcc chooses 60 -DCMAKE_CUDA_ARCHITECTURES=60
    configure
    expect_contains "$(<said)" 'CUDA 12.0'
    rm chosen-nvcc
    refuses 'chosen-nvcc was not found' CUDACXX
}

test_named_architectures() {
    toolkit 13.0
    refuses 'architecture 70 ' 'need CUDA 12' '-DCMAKE_CUDA_ARCHITECTURES=70;90'
    refuses 'architecture 8.6 ' '75 80 86 90 100 103 110' -DCMAKE_CUDA_ARCHITECTURES=8.6
    chooses '75-virtual;90a-real' '-DCMAKE_CUDA_ARCHITECTURES=75-virtual;90a-real'
    CUDAARCHS=all-major chooses all-major
}

test_release_architectures() {
    toolkit 13.0
    CUDAARCHS=release chooses '75;80-real;90-real;100-real;120'
    toolkit 12.9
    chooses '60;70-real;75-real;80-real;90-real;100-real;120' -DCMAKE_CUDA_ARCHITECTURES=release
    toolkit 12.0
    chooses '60;70-real;75-real;80-real;90' -DCMAKE_CUDA_ARCHITECTURES=release
}

test_this_machines_gpus() {
    toolkit 13.0
    cards 8.6 12.0 8.6
    chooses '86;120'
    stand_in nvidia-smi 'echo "NVIDIA-SMI has failed: version 580.6"; exit 9'
    chooses '75;80;90'
}

test_gpu_too_old() {
    toolkit 13.0
    cards 6.1
    refuses 'capability 6.1, which is too old for CUDA 13.0' 'CUDA 12 in CUDACXX'
    toolkit 12.9
    configure
    expect_contains "$(<said)" 'architectures 61'
    cards 5.2 9.0
    chooses 90
    expect_contains "$(<said)" Warning 'capability 5.2, and nvbio needs 6.0'
}

test_gpu_too_new() {
    toolkit 12.0
    cards 12.0
    chooses 90
    expect_contains "$(<said)" Warning 'capability 12.0, which CUDA 12.0' 'later nvcc'
}

run_tests "$@"
