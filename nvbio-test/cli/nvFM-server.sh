#!/usr/bin/env bash
# nvFM-server and its clients, on the GPU if there is one.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

PAIRS=(-1 1.fq -2 2.fq)
NAME="test $$"

# serve COMMAND...: returns when the server is ready, with its process in `server`.
serve() {
    local line
    exec {from_server}< <(exec "$@")
    server=$!
    servers+=("$server")
    trap 'kill -9 "${servers[@]}" 2>/dev/null || true' EXIT
    read -r -u "$from_server" line
    expect_contains "$line" 'Serving /'
}

# stop SIGNAL: returns when the server is gone.
stop() {
    kill "-$1" "$server"
    wait "$server" || [[ $1 == KILL ]]
}

prepare() {
    plant 40
    records "${PAIRS[@]}" >expected.sam
}

# expect_attached yes|no ARGUMENT...: the client's records are right; its warnings are left in `log`.
expect_attached() {
    local attached=no
    NVBIO_LOG=debug nvBowtie --quiet --no-hd "${PAIRS[@]}" "${@:2}" >out.sam 2>verbose
    expect_same_files expected.sam out.sam
    if grep -q 'attached to nvFM-server' verbose && ! grep -q 'loading the index' verbose; then attached=yes; fi
    expect_equal "$1" $attached
    grep -v ^debug verbose >log || true
}

listed() {
    nvFM-server --list | grep -F "$PWD/" || true
}

test_bad_commands() {
    expect_contains "$(nvFM-server --help)" 'usage: nvFM-server' --list
    expect_contains "$(nvFM-server --version)" 'nvFM-server version '
    expect_failure 'no index' -- nvFM-server
    expect_failure 'no index is called absent' -- nvFM-server absent
    expect_failure "unexpected argument 'c'" -- nvFM-server a b c
    expect_failure "unexpected argument 'a'" -- nvFM-server --list a
    expect_failure '--memroy; the nearest is --memory' -- nvFM-server --memroy 1G a
    expect_failure 'ambiguous option -xy' -- nvFM-server a -xy
    expect_failure "'0,' is not auto" -- nvFM-server --device 0, a
    expect_failure 'a NAME has 1 to 64' -- nvFM-server a "$(printf %065d 0)"
    plant 1
    expect_failure 'too little memory' 'raise --memory' -- nvFM-server --device cpu --memory 1M index
    expect_failure 'ulimit -f' -- bash -c 'ulimit -f 1; exec nvFM-server --device cpu index'
    expect_failure GPU -- nvFM-server --device 99 index
    truncate -s 100 index.2.bt2
    expect_failure index.2.bt2 -- nvFM-server index
}

test_clients_attach_by_any_path_or_by_name() {
    local file
    prepare
    mkdir links copies
    for file in index.*; do ln -s "../$file" "links/other${file#index}"; done
    cp index.* copies
    serve nvFM-server index "$NAME"
    for file in index "$PWD/copies/../index" links/other "$NAME"; do
        expect_attached yes -x "$file"
        expect_empty "$(<log)"
    done
    BOWTIE2_INDEXES=links expect_attached yes -x other
    expect_attached yes -x "$NAME" --device cpu
    expect_attached no -x copies/index
    expect_empty "$(<log)"
    cp ref.fa "$NAME"
    expect_attached no -x "$NAME"
}

test_a_served_index_gives_the_same_header_and_cram() {
    need samtools
    plant 400
    sed -i 's/^>chr2/NNNN&/; s/NNNN>/NNNNACGTNN\n>/' ref.fa
    nvBWT -q --large-index ref.fa large
    nvBowtie -x large "${PAIRS[@]}" --quiet --sort -S own.sam
    serve nvFM-server large
    NVBIO_LOG=debug nvBowtie -x large "${PAIRS[@]}" --quiet --sort -S shared.cram 2>verbose
    grep -q attached verbose
    expect_same_files <(grep ^@SQ own.sam) <(samtools view -H shared.cram | grep ^@SQ | cut -f 1-3)
    expect_same_files <(samtools view own.sam | cut -f 1-4,6,10) \
        <(REF_PATH=$PWD samtools view shared.cram | cut -f 1-4,6,10)
}

test_list_and_second_servers() {
    plant 1
    nvBWT -q -c ACGTACGTAA other
    expect_empty "$(listed)"
    serve nvFM-server index "$NAME"
    expect_contains "$(listed)" "$server"$'\t'"$NAME"$'\t'"$PWD/index"$'\tcurrent\t' 'M on the CPU'
    expect_failure 'cannot serve ./index' 'another server has it' -- nvFM-server ./index
    expect_failure "cannot serve $NAME" 'another server has it' -- nvFM-server other "$NAME"
    serve nvFM-server other
    expect_equal 2 "$(listed | wc -l)"
}

test_the_servers_folder_may_go() {
    prepare
    mkdir -p job/deeper
    serve env -C job/deeper nvFM-server ./..//../index "$NAME"
    rm -r job
    expect_attached yes -x "$NAME"
    expect_contains "$(listed)" $'\t'"$PWD/index"$'\tcurrent'
}

# eventually COMMAND...
eventually() {
    for _ in {1..500}; do
        if "$@"; then return; fi
        sleep 0.02
    done
    fail "never: $*"
}

is_loading() {
    [[ $(listed) == *$'\tloading\t'* ]]
}

# A lease on one of the files holds up the server.
test_a_client_waits_for_a_loading_server() {
    local client lessee
    need python3
    prepare
    exec {from_lessee}< <(exec python3 -c '
import fcntl, os, signal, time
signal.signal(signal.SIGIO, signal.SIG_IGN)
fcntl.fcntl(os.open("index.2.bt2", os.O_RDONLY), fcntl.F_SETLEASE, fcntl.F_WRLCK)
print(flush=True)
time.sleep(30)')
    lessee=$!
    read -r -u "$from_lessee" || skip 'this file system has no leases'
    nvFM-server index "$NAME" >/dev/null &
    server=$!
    trap 'kill -9 "$server"' EXIT
    eventually is_loading
    expect_attached yes -x "$NAME" &
    client=$!
    eventually grep -qs 'waiting for nvFM-server' verbose
    kill $lessee
    wait $client
}

test_changed_files_are_noticed() {
    prepare
    mkdir new
    mv index.* new
    tr ACGT TGCA <ref.fa >other.fa
    nvBWT -q -t 4 other.fa index
    cp -p index.1.bt2 time
    serve nvFM-server index "$NAME"
    cp new/* .
    touch -r time index.*
    for name in index "$NAME"; do
        expect_attached no -x "$name"
        expect_contains "$(<log)" 'not sharing' 'files have changed'
    done
    expect_contains "$(listed)" 'changed since loading'
}

test_times_say_whose_index_was_used() {
    prepare
    expect_contains "$(records -U 1.fq -t 2>&1 >/dev/null)" 'to start and load the index'
    serve nvFM-server index
    expect_contains "$(records -U 1.fq -t 2>&1 >/dev/null)" "attach to the index of nvFM-server $server,"
}

test_a_client_outlives_its_server() {
    local signal client
    prepare
    mkfifo reads
    records -U 1.fq >expected-single.sam
    for signal in TERM KILL; do
        serve nvFM-server index "$NAME"
        NVBIO_LOG=debug nvBowtie -x "$NAME" --quiet --no-hd -U reads >late.sam 2>late.log &
        client=$!
        exec {to_client}>reads
        stop $signal
        cat 1.fq >&"$to_client"
        exec {to_client}>&-
        wait $client
        grep -q attached late.log
        expect_same_files expected-single.sam late.sam
        expect_empty "$(listed)"
        expect_attached no -x index
        expect_empty "$(<log)"
        expect_failure 'no index is called' -- nvBowtie -x "$NAME" -U 1.fq
    done
    serve nvFM-server index "$NAME"
    expect_attached yes -x "$NAME"
}

test_a_suspended_server_is_done_without() {
    prepare
    serve nvFM-server index "$NAME"
    kill -STOP "$server"
    expect_failure 'does not answer' "give -x the index's prefix" -- nvBowtie -x "$NAME" -U 1.fq
    expect_attached no -x index
    expect_contains "$(<log)" 'not sharing' 'does not answer'
    kill -CONT "$server"
    expect_attached yes -x index
}

test_a_gpu_with_no_copy_loads_its_own() {
    need_card
    prepare
    serve nvFM-server --device cpu index "$NAME"
    expect_attached no -x "$NAME" --device 0
    expect_contains "$(<log)" 'not sharing' 'no copy on GPU 0'
    stop TERM
    serve nvFM-server --device 0,0 index
    expect_attached yes -x index --device 0,0
}

# bytes_from USER ADDRESS: how much a server sends that user.
bytes_from() {
    python3 -c '
import os, socket, sys
link = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
os.setuid(int(sys.argv[1]))
link.connect("\0" + sys.argv[2])
print(len(link.recv(64)))' "$@"
}

test_only_the_same_user_is_served_or_believed() {
    ((EUID == 0)) || skip 'changing users needs root'
    need python3
    prepare
    serve nvFM-server index "$NAME"
    expect_equal 64 "$(bytes_from 0 "nvFM-server/0/name/$NAME")"
    expect_equal 0 "$(bytes_from 65534 "nvFM-server/0/name/$NAME")"
    stop TERM
    serve python3 -c '
import os, signal, socket, sys
link = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
os.setuid(65534)
link.bind("\0" + sys.argv[1])
link.listen()
print("Serving /", flush=True)
signal.pause()' "nvFM-server/0/name/$NAME"
    expect_failure "it is another user's" -- nvBowtie -x "$NAME" -U 1.fq
}

run_tests "$@"
