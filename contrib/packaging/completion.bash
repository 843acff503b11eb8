# Completes the options that the program's --help lists, and otherwise file names.
_nvbio() {
    [[ $2 == -* ]] || return 0
    mapfile -t COMPREPLY < <(compgen -W "$("$1" --help | grep -oE -- '--[a-z0-9][a-z0-9-]*' | sort -u)" -- "$2")
}
complete -o default -F _nvbio nvBowtie nvBWT nvFM-server nvbio-aln-diff nvSetBWT nvLighter nvbio-test
