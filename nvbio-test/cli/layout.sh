#!/usr/bin/env bash
# The rules of docs/design.md for the library's folders.
source "$(dirname "$0")/harness.bash"

# shellcheck disable=SC2016 # The backquotes are Markdown's.
folders() { sed -n 's/^| `nvbio\/\([a-z]*\)` |.*/\1/p' "$NVBIO_ROOT/docs/design.md"; }

test_every_folder_is_in_the_design() {
    expect_equal "$(folders | sort)" "$(find "$NVBIO_ROOT/nvbio" -mindepth 1 -type d ! -empty -printf '%P\n' | sort)"
}

test_a_folder_uses_only_those_above_it() {
    local folder above=''
    for folder in $(folders); do
        above+="${above:+|}$folder"
        expect_equal none "$(grep -rE '#include "nvbio/[a-z]+/' "$NVBIO_ROOT/nvbio/$folder" | grep -vE "\"nvbio/($above)/" || echo none)"
    done
}

test_the_mapper_has_no_files_or_threads() {
    expect_equal none "$(grep -rE '"nvbio/(file|codec)/|<(stdio|unistd|pthread)|nvb_(task_start|run_threads|run_stages)' "$NVBIO_ROOT/nvbio/mapper" || echo none)"
}

test_only_the_pool_starts_threads() {
    expect_equal "$NVBIO_ROOT/nvbio/base/thread_pool.c" "$(grep -rl pthread_create "$NVBIO_ROOT/nvbio")"
}

# The two kinds of lanes offer the same names, so each has a run of its own.
test_all_headers_compile_together() {
    local lanes
    need cc
    for lanes in 'enum { LANES = 8 };\n#include "nvbio/align/lanes_vector.h"' '#include "nvbio/align/lanes_halves.h"\n#include "nvbio/align/band_halves.h"'; do
        printf '%b\n' "$lanes" >all.c
        (cd "$NVBIO_ROOT" && find nvbio -name '*.h' ! -name lanes_vector.h ! -name '*_halves.h' ! -name banded_lanes.h -printf '#include "%p"\n') >>all.c
        cc -fsyntax-only -D_GNU_SOURCE -DNVB_CUDA=0 '-DNVB_VERSION=""' -I "$NVBIO_ROOT" -I "$NVBIO_ROOT/.deps/usr/include" all.c
    done
}

run_tests "$@"
