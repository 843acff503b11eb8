#!/usr/bin/env bash
# The programs, with their calls failing in turn. They are the twins that cmake/Faults.cmake links.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

# The twins count their own blocks. A search for the libraries' would double the time.
[[ ${NVBIO_FAULTS:-} == all ]] || export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0
CAUSES='memory|thread|device failed|Too many open files|temporarily unavailable'

# digest FILE...: does not depend on where compressed blocks end.
digest() {
    local file
    for file; do
        echo "$file"
        case $file in
        *.gz | *.bam) gzip -dc "$file" ;;
        *.bz2) bzip2 -dc "$file" ;;
        *.lz4) lz4 -dc "$file" ;;
        *.zst) zstd -dc "$file" ;;
        *) cat "$file" ;;
        esac
    done | cksum
}

twin() {
    "$NVBIO_BIN/faults/$1" "${@:2}"
}

# fail_in_turn COMMAND...: each run gives the usual output and files, or else one line and nothing
# in out/. Side files in side/ may then stay, if all are whole.
fail_in_turn() {
    local status failure=first usual usual_sides lines files sides runs=0
    shopt -s nullglob dotglob
    mkdir -p out side
    "$@" >stdout
    usual=$(digest stdout out/* side/*) usual_sides=$(digest side/*)
    rm -f out/* side/*
    for (( ; ${#failure}; runs++)); do
        status=0
        NVBIO_FAULT_FILE=history "$@" >stdout 2>stderr || status=$?
        read -rd '' failure <history
        mapfile -t lines <stderr
        if [[ ${lines[0]:-} =~ ^(Warning: not sharing|nvLighter: warning) ]]; then lines=("${lines[@]:1}"); fi
        files=(out/*) sides=(side/*)
        if ((status == 0)); then
            [[ $(digest stdout out/* side/*) == "$usual" ]] || fail "wrong output after $failure"
        else
            [[ $status == 1 && ${#lines[@]} == 1 && ${lines[0]} =~ $CAUSES ]] ||
                fail "status $status and '${lines[*]}' after $failure"
            [[ ! ${files[*]} && (! ${sides[*]} || $(digest side/*) == "$usual_sides") ]] ||
                fail "${files[*]} ${sides[*]} left after $failure"
        fi
        if [[ ${files[*]}${sides[*]} ]]; then rm out/* side/*; fi
    done
    ((runs > 1)) || fail "nothing failed in $*"
}

test_nvBWT() {
    plant 1
    gzip ref.fa
    fail_in_turn twin nvBWT --inspect index
    fail_in_turn twin nvBWT --device cpu --verify index
    fail_in_turn twin nvBWT -q --device cpu -t 4 --threads 1 ref.fa.gz out/index
}

test_nvBowtie() {
    need bzip2 lz4 zstd
    plant 3
    local align=(twin nvBowtie --device cpu --quiet -p 2)
    echo 'rg-id = a' >config
    fail_in_turn "${align[@]}" -x index -1 1.fq -2 2.fq -S out/a.bam --config config --rg SM:b \
        --sam-opt-config -md --un-conc-bz2 side/u.bz2 --al-conc-lz4 side/a.lz4
    fail_in_turn "${align[@]}" -x index -U 1.fq -S /dev/null --stats /dev/null --report /dev/null
    bzip2 -k 1.fq
    zstd -q 1.fq
    lz4 -q 1.fq 1.fq.lz4
    fail_in_turn "${align[@]}" -x index -U 1.fq.bz2,1.fq.zst,1.fq.lz4 --al-zst side/a.zst -S out/a.sam
    nvBowtie --device cpu --quiet -x index -c NNNN -S unaligned.bam
    fail_in_turn "${align[@]}" -x index -b unaligned.bam -S out/a.sam --sort
}

test_nvBowtie_in_one_pass() {
    plant 70
    printf 'chr2\t1\t9\n' >regions.bed
    fail_in_turn twin nvBowtie --device cpu --quiet -p 1 -x index -1 1.fq -2 2.fq -S out/a.sam --sort --trim \
        --variant-calling --read-group '@RG\tID:a' --mark-duplicates --exclude regions.bed \
        --coverage side/a.bw --fragments side/a.gz
}

test_smaller_programs() {
    plant 10
    fail_in_turn twin nvSetBWT --device cpu --quiet -p 1 1.fq -o out/a.bwt
    for _ in {1..30}; do cat 1.fq; done | gzip >deep.fq.gz
    fail_in_turn twin nvLighter --device cpu --quiet -p 2 -g 1k deep.fq.gz -o out
    nvBowtie -x index --quiet -U 1.fq -S a.sam
    nvBowtie -x index --quiet -U 1.fq --local -S b.bam
    fail_in_turn twin nvbio-aln-diff -p 1 a.sam b.bam --report out/a.html --differences out/a.tsv
}

# serve_once SERVER CLIENT: each is `twin` or `command`. Prints the client's records.
serve_once() {
    local from_server server status=0 folder=$NVBIO_BIN
    if [[ $1 == twin ]]; then folder+=/faults; fi
    exec {from_server}< <(exec "$folder/nvFM-server" --device cpu index)
    server=$!
    if read -r -u "$from_server"; then
        "$2" nvBowtie --device cpu --quiet --no-hd -p 1 -x index -U 1.fq || status=$?
        kill "$server"
    fi
    exec {from_server}<&-
    wait "$server" || status=$?
    return $status
}

test_nvFM-server() {
    plant 1
    fail_in_turn serve_once twin command
    fail_in_turn serve_once command twin
}

# CUDA's other calls only register kernels, before main.
test_every_cuda_call_has_a_wrapper() {
    need nm
    local missing
    missing=$(comm -23 <(nm -uj "$NVBIO_BIN/../libnvbio.a" | matches -E '^(__)?cuda[A-Z]' | sort -u) \
        <(nm -j "$NVBIO_BIN/nvbio-test" | sed -n 's/^__wrap_//p' | sort -u) |
        sed -E '/^__cuda(Register|Unregister|InitModule|PopCallConfiguration)/d')
    expect_empty "$missing"
}

run_tests "$@"
