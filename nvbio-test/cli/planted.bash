# A small genome with no repeats, and reads planted in it, for the tests of nvBowtie.

AWK_DNA='
    # Exact in doubles, so every awk draws the same numbers.
    function below(n) { return int((state = state * 16807 % 2147483647) / 2147483647 * n) }
    function letters(alphabet, n,    text) {
        while (n-- > 0) text = text substr(alphabet, 1 + below(length(alphabet)), 1)
        return text
    }
    function flip(text,    i, flipped) {
        for (i = length(text); i > 0; i--)
            flipped = flipped substr("TGCA", index("ACGT", substr(text, i, 1)), 1)
        return flipped
    }
'

# plant COUNT [fr|rf|ff]: writes ref.fa, its index `index`, and COUNT pairs in 1.fq and 2.fq. Errors
# keep clear of each read's first 40 bases, so that any preset of either aligner finds it.
plant() {
    awk -v count="$1" -v layout="${2:-fr}" "$AWK_DNA"'
        function splice(text, at, removed, added) {
            return substr(text, 1, at) added substr(text, at + removed + 1)
        }
        function emit(mate, text,    kind, errors, file) {
            kind = below(8)
            if (kind == 0) text = splice(text, 45 + below(10), 1 + below(3), "")
            if (kind == 1) text = splice(text, 45 + below(10), 0, letters("ACGT", 1 + below(3)))
            for (errors = below(3); errors > 0; errors--)
                text = splice(text, 40 + below(length(text) - 40), 1, letters("ACGTN", 1))
            file = mate ".fq"
            print "@r" pair "/" mate " comment\n" text "\n+\n" letters("#+5?II", length(text)) >file
        }
        BEGIN {
            state = 20240229
            split("2000 -20 30 1", shifts) # Far apart, dovetailed, overlapping and nested.
            for (c = 0; c < 2; c++)
                print ">chr" c + 1 " planted\n" (contig[c] = letters("ACGT", 6000)) >"ref.fa"
            for (pair = 0; pair < count; pair++) {
                c = below(2)
                at = 100 + below(3000)
                size = 90 + below(20)
                kind = pair % 10
                shift = kind < 4 ? shifts[kind + 1] : 150 + below(100)
                up = substr(contig[c], at, size)
                down = substr(contig[kind == 4 ? 1 - c : c], at + shift, size + 15)
                if (kind == 5) down = letters("ACGT", size)
                if (layout == "fr") down = flip(down)
                if (layout == "rf") up = flip(up)
                swapped = kind != 5 && below(2)
                emit(1 + swapped, swapped && layout == "ff" ? flip(up) : up)
                emit(2 - swapped, swapped && layout == "ff" ? flip(down) : down)
            }
        }'
    nvBWT -q --device cpu -t 4 ref.fa index
}

# records ARGUMENT...: what nvBowtie makes of the reads, without the header.
records() {
    nvBowtie -x index --quiet --no-hd "$@"
}
