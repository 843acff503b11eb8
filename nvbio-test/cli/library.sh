#!/usr/bin/env bash
# The installed library, as another project builds against it.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

# Installs into `usr`, by way of a move.
install_library() {
    need cmake cc nm
    [[ -e $NVBIO_BIN/../cmake_install.cmake ]] || skip 'the programs are not in their build folder'
    [[ $(nm "$NVBIO_BIN/nvBWT") != *__asan_init* ]] || skip 'a sanitized library needs its runtime'
    cmake --install "$NVBIO_BIN/.." --prefix elsewhere >/dev/null
    mv elsewhere usr
    LIBRARY=$(find "$PWD/usr" -name libnvbio.so)
}

# maps_two_reads PROGRAM
maps_two_reads() {
    plant 1
    expect_equal $'chr2:101 + score 0, MAPQ 42\nunaligned' \
        "$("$1" index "$(sed -n 4p ref.fa | cut -c 101-160)" GATTACAGATTACAGATTACAGATTACAGATTACA)"
}

test_exports_are_what_the_headers_declare() {
    install_library
    cat usr/include/nvbio/*.h | tr '\n' ' ' | grep -oE 'NVB_API [^(;]*\(' | grep -oE 'nvb_\w+\($' | tr -d '(' | sort >declared
    nm -D --defined-only "$LIBRARY" | awk '{ print $3 }' | sort | expect_same_files declared -
    (($(wc -l <declared) > 50))
}

test_each_header_stands_alone_in_c99_and_has_a_page() {
    local header
    install_library
    for header in usr/include/nvbio/*.h; do
        cc -std=c99 -pedantic-errors -Wall -Wextra -Werror -I usr/include -fsyntax-only -include "$header" -x c - <<<'int main(void);'
        grep -q "${header#usr/include/}" "$NVBIO_ROOT/docs/library/README.md"
    done
}

test_pkg_config() {
    local flags
    need pkg-config
    install_library
    read -ra flags < <(PKG_CONFIG_PATH=${LIBRARY%/*}/pkgconfig pkg-config --cflags --libs nvbio)
    cc "$NVBIO_ROOT/contrib/examples/map.c" "${flags[@]}" -o shared
    maps_two_reads ./shared
    rm "$LIBRARY"*
    read -ra flags < <(PKG_CONFIG_PATH=${LIBRARY%/*}/pkgconfig pkg-config --static --cflags --libs nvbio)
    cc "$NVBIO_ROOT/contrib/examples/map.c" "${flags[@]}" -o static
    maps_two_reads ./static
}

test_examples_through_the_cmake_package() {
    install_library
    cmake -S "$NVBIO_ROOT/contrib/examples" -B examples "-DCMAKE_PREFIX_PATH=$PWD/usr"
    cmake --build examples --parallel 2
    maps_two_reads examples/map
    maps_two_reads examples/map_static
    expect_equal 'read 0: TACAGGCTTAACCG at first:3
read 0: GGCTTAACC at second:8
read 1: GTTGCATCC at first:25
read 1: TTGACCATG at second:0' "$(examples/mems)"
    expect_contains "$(examples/protein_search)" 'CCTS: 1 found, protein 0 at 5' 'YL: 2 found' 'CNFV: 0 found'
    expect_contains "$(examples/align)" 'score 30: 15M' 'score 36: 12M3D13M' '[4, 25) on [15, 34), score 27: 9M2I10M'
    [[ ! -e examples/queue ]] || expect_equal 5 "$(examples/queue | grep -c '77031 takes longest, 350 steps')"
    printf '@a\n%s\n+\n%s\n' "$(sed -n 4p ref.fa | cut -c 101-160)" "$(printf 'I%.0s' {1..60})" >one.fq
    expect_equal '1 of 1 reads aligned' "$(examples/job ref.fa built one.fq job.sam)"
    expect_equal "$(nvBowtie --quiet --no-hd --local -x index -U one.fq)" "$(grep -v ^@ job.sam)"
    [[ -e examples/search ]] || return 0
    printf '>a\nGGATTACANGATT\n>b\nACAGATTACAC\n' >small.fa
    expect_equal $'GATTACA: 2 found, first at a:2\nACAC: 1 found, first at b:8\nTTT: 0 found' \
        "$(examples/search small.fa GATTACA ACAC TTT)"
}

# Only their own folders are copied, so no private header can be found.
test_the_programs_need_only_what_is_installed() {
    local program
    install_library
    cp -r "$NVBIO_ROOT"/{programs,nvBowtie,nvBWT,nvFM-server,contrib/programs/*} .
    mkdir bin
    for program in nv*; do
        cc -D_GNU_SOURCE -Werror -I . -I usr/include "$program"/*.c "$LIBRARY" "-Wl,-rpath,${LIBRARY%/*}" -lm -pthread -o "bin/$program"
    done
    plant 1
    bin/nvBWT -q ref.fa own
    expect_same_files index.4.bt2 own.4.bt2
    expect_equal $'chr2\t101' "$(bin/nvBowtie --quiet --no-hd -x own -c "$(sed -n 4p ref.fa | cut -c 101-160)" | cut -f 3,4)"
    expect_contains "$(bin/nvFM-server --list)" Process
}

run_tests "$@"
