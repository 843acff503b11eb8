#!/usr/bin/env bash
# An installation, the tarball and the .deb, away from the checkout.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

need_build_folder() {
    need cmake cpack nm
    [[ -e $NVBIO_BIN/../CPackConfig.cmake ]] || skip 'the programs are not in their build folder'
    [[ $(nm "$NVBIO_BIN/nvBWT") != *__asan_init* ]] || skip 'sanitized programs are not packaged'
}

# package GENERATOR
package() {
    need_build_folder
    cpack --config "$NVBIO_BIN/../CPackConfig.cmake" -G "$1" -B "$PWD/made"
}

# does_the_main_job PREFIX
does_the_main_job() {
    local program line
    for program in "$1"/bin/*; do
        [[ -s $1/share/man/man1/${program##*/}.1 ]] || fail "$program has no man page"
        grep -q "^complete .* ${program##*/}\b" "$1/share/bash-completion/completions/${program##*/}"
    done
    plant 20
    env -i "$1/libexec/nvbio/compat/bowtie2-build" -q ref.fa new
    env -i "$1/bin/nvBowtie" -x new -1 1.fq -2 2.fq --quiet --no-hd -S out.sam
    expect_same_files <(records -1 1.fq -2 2.fq) out.sam

    coproc SERVER { exec env -i "$1/bin/nvFM-server" new "packaged $$"; }
    trap 'kill "$SERVER_PID"' EXIT
    read -r -u "${SERVER[0]}" line
    expect_contains "$line" Serving
    env -i "$1/bin/nvBowtie" -x "packaged $$" -1 1.fq -2 2.fq --quiet --no-hd -S served.sam
    expect_same_files out.sam served.sam
}

test_installation_can_be_moved() {
    need_build_folder
    cmake --install "$NVBIO_BIN/.." --prefix first
    mv first 'some where'
    does_the_main_job "$PWD/some where"
    expect_empty "$(ldd 'some where'/bin/* | matches -F "$NVBIO_ROOT/")"
}

test_tarball_carries_its_libraries() {
    package TGZ
    mkdir 'some where'
    tar -xf made/nvbio-*.tar.gz -C 'some where' --strip-components 1
    does_the_main_job "$PWD/some where"
    expect_empty "$(ldd 'some where'/{bin/nvBowtie,lib/libnvbio.so} | matches '=>' |
        matches -vE 'some where|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\.so')"
    [[ -e 'some where/share/doc/nvbio/docs/library/README.md' ]]
}

# The loader and the C library are those of RHEL 8, and see none of this machine's libraries.
test_portable_tarball_runs_on_glibc_2_28() {
    local old program
    need_build_folder
    old=$(sed -n 's/^NVBIO_SYSROOT:.*=//p' "$NVBIO_BIN/../CMakeCache.txt")
    [[ $old ]] || skip 'the build is not that of make package'
    old+=/x86_64-conda-linux-gnu/sysroot/lib64
    package TGZ
    mkdir new bin
    tar -xf made/nvbio-*.tar.gz -C new --strip-components 1
    expect_empty "$(objdump -T new/bin/* new/lib/*.so new/lib/nvbio/* |
        matches -E 'UND.*(GLIBC_2\.(29|[3-9][0-9])|GLIBCXX)')"
    expect_empty "$(objdump -p new/bin/* | matches "PATH .*$NVBIO_ROOT")"
    for program in new/bin/*; do
        printf '#!/bin/sh\nexec %q --inhibit-cache --library-path %q %q "$@"\n' \
            "$old/ld-2.28.so" "$old" "$PWD/$program" >"bin/${program##*/}"
    done
    chmod +x bin/*
    expect_empty "$("$old/ld-2.28.so" --inhibit-cache --library-path "$old" --list new/bin/nvbio-test |
        matches -vF -e "$PWD/new" -e "$old" -e vdso)"
    NVBIO_BIN=$PWD/bin bash "$NVBIO_ROOT/nvbio-test/cli/nvBowtie-output.sh" equal cram link
    NVBIO_BIN=$PWD/bin bash "$NVBIO_ROOT/nvbio-test/cli/compressed.sh"
    bin/nvbio-test sufsort
}

test_deb_names_its_libraries() {
    need dpkg-shlibdeps file
    [[ ! -d $NVBIO_ROOT/.deps/usr/include ]] || skip 'a .deb needs the libraries installed, not in .deps/'
    package DEB
    expect_contains "$(dpkg-deb --field made/nvbio_*.deb Depends)" libhts libisal libzstd
    dpkg-deb --extract made/nvbio_*.deb root
    [[ ! -e root/usr/lib/nvbio ]]
    does_the_main_job "$PWD/root/usr"
}

test_man_page_has_every_option() {
    local page option
    need man
    "$NVBIO_ROOT/contrib/packaging/man-page" "$NVBIO_BIN/nvBowtie" 1.0 'align reads' page.1
    page=$(MANWIDTH=300 man --warnings -l page.1 2>log)
    expect_empty "$(<log)"
    while read -r option; do expect_contains "$page" "$option"; done < <(nvBowtie --help | sed -E 's/ {2,}/\n/g')
}

test_completion() {
    # shellcheck source=contrib/packaging/completion.bash
    source "$NVBIO_ROOT/contrib/packaging/completion.bash"
    _nvbio nvBowtie --very
    expect_equal '--very-fast --very-sensitive' "${COMPREPLY[*]}"
    _nvbio nvBWT --ver
    expect_equal '--verify --version' "${COMPREPLY[*]}"
    _nvbio nvFM-server --l
    expect_equal --list "${COMPREPLY[*]}"
}

run_tests "$@"
