#!/usr/bin/env bash
# -k, -a and -N, on references that are made of repeats.
source "$(dirname "$0")/harness.bash"
source "$(dirname "$0")/planted.bash"

# repeats COUNT LENGTH: writes ref.fa, its index, its bases alone, and COUNT pairs. It has families
# of copies up to 12% apart, on both strands, and tandem arrays with units of 2 to 57 bases.
repeats() {
    awk -v count="$1" -v size="$2" "$AWK_DNA"'
        function mutate(text, rate,    i, kind, changed) {
            for (i = 1; i <= length(text); i++) {
                kind = below(1000) < rate ? below(10) : -1
                if (kind != 0) changed = changed (kind > 1 ? letters("ACGT", 1) : substr(text, i, 1))
                if (kind == 1) changed = changed letters("ACGT", 1 + below(2))
            }
            return changed
        }
        function emit(mate, text,    qualities) {
            qualities = text
            gsub(/./, "I", qualities)
            print "@r" pair "\n" text "\n+\n" qualities >(mate ".fq")
        }
        BEGIN {
            state = 20240301
            for (family = 0; family < 3; family++) units[family] = letters("ACGT", 300)
            for (copy = 0; copy < 24; copy++) {
                text = mutate(units[copy % 3], copy < 6 ? 0 : below(120))
                genome = genome letters("ACGT", 30) (below(2) ? text : flip(text))
            }
            for (period = 2; period < 60; period += 11) {
                unit = letters("ACGT", period)
                for (text = ""; length(text) < 300;) text = text unit
                genome = genome letters("ACGT", 50) mutate(text, 30)
            }
            print ">repeats\n" genome letters("ACGT", 400) >"ref.fa"
            for (pair = 0; pair < count; pair++) {
                at = 1 + below(length(genome) - 250)
                emit(1, mutate(substr(genome, at, size), 15))
                emit(2, mutate(flip(substr(genome, at + 150, size)), 15))
            }
        }'
    tail -n 1 ref.fa >bases
    nvBWT -q --device cpu -t 4 ref.fa index
}

test_all_against_brute_force() {
    local size options exist ours theirs faults
    need_bowtie2
    need cc
    cc -O2 -o brute_force "$NVBIO_ROOT/bench/brute_force.c"
    for options in '80' '36' '28 -N 1 -L 18'; do
        read -r size options <<<"$options"
        read -ra options <<<"-x index -U 1.fq -a --ignore-quals --quiet $options"
        repeats 100 "$size"
        read -r exist theirs _ < <(bowtie2 "${options[@]}" | ./brute_force bases)
        read -r _ ours faults < <(nvBowtie "${options[@]}" | ./brute_force bases)
        echo "Of $exist alignments, Bowtie 2 finds $theirs and nvBowtie $ours"
        ((ours >= theirs && theirs > 200)) || fail 'too few'
        expect_equal 0 "$faults"
    done
}

# Prints each read's first $1 alignments, or each pair's, with the tags that depend on no other.
first_of() {
    awk -v most="$1" '++seen[$1, int($2 / 64) % 4] <= most { print $1, $2, $3, $4, $6, $7, $8, $9, $12 }'
}

# The budgets of both reach every copy here.
test_k_is_the_start_of_a() {
    repeats 100 80
    records -1 1.fq -2 2.fq -U 1.fq -a -X 300 | sed 's/^r\([0-9]*\t\(0\|4\|16\|256\|272\)\t\)/s\1/' >all.sam
    records -1 1.fq -2 2.fq -U 1.fq -k 30 -X 300 | sed 's/^r\([0-9]*\t\(0\|4\|16\|256\|272\)\t\)/s\1/' >some.sam
    (($(wc -l <all.sam) > $(wc -l <some.sam))) || fail 'no read reached the cap'
    expect_same_files <(first_of 30 <all.sam) <(first_of 1000 <some.sam)
}

test_pairs_come_best_first_and_point_at_each_other() {
    repeats 100 80
    records -1 1.fq -2 2.fq -k 4 --no-mixed --no-discordant --no-unal --nh-tag --mate-tags >out.sam
    expect_equal 0 "$(awk -F '\t' '
        function tag(name) { match($0, "\t" name ":.:[^\t]*"); return substr($0, RSTART + 6, RLENGTH - 6) }
        NR % 2 { split($0, first); own = tag("AS"); mates = tag("YS") " " tag("MC") " " tag("MQ"); next }
        {
            nth = ++seen[$1]
            total[$1] = tag("NH")
            sum = own + tag("AS")
            faults += $1 != first[1] || $4 != first[8] || $8 != first[4] || $9 != -first[9]
            faults += mates != tag("AS") " " $6 " " $5 || tag("MC") != first[6]
            faults += (nth > 1) != ($2 > 255) || nth > 4 || (nth > 1 && (sum > last || $5 != 255))
            faults += taken[$1, $2 % 256, $4, $6, $8, first[6]]++
            last = sum
            capped += nth == 4
        }
        END {
            for (name in seen) faults += seen[name] != total[name]
            print faults + (capped < 20)
        }' out.sam)"
}

test_memory_and_threads_change_no_record() {
    repeats 300 80
    records -1 1.fq -2 2.fq -a -N 1 >expected.sam
    records -1 1.fq -2 2.fq -a -N 1 --device cpu -p 3 --memory 60M >out.sam
    expect_same_files expected.sam out.sam
}

# Not in the tandem arrays, where a band gives one of many overlapping alignments.
test_more_effort_never_finds_less() {
    local size options
    places() { records -U 1.fq -a --no-unal "$@" | awk '$4 < 7800 { print $1, $2 % 256, $4 }' | sort; }
    for size in 25 36 60 100; do
        repeats 200 $size
        places >usual
        (($(wc -l <usual) > 300)) || fail 'too few'
        for options in '-N 1' '--very-sensitive' '--very-sensitive -N 1'; do
            read -ra options <<<"$options"
            expect_empty "$(places "${options[@]}" | comm -23 usual -)"
        done
    done
}

# Every base of a short read in turn is wrong, or an N.
test_one_mismatch_anywhere() {
    local size options
    plant 1
    for options in '20' '23 --very-fast' '31' '39 -R 0' '44 -L 32 -N 1 -R 0 --no-1mm-upfront'; do
        read -r size options <<<"$options"
        read -ra options <<<"$options"
        sed -n 2p ref.fa | awk -v size="$size" '{
            for (i = 0; i < 2 * size; i++) {
                read = substr($0, 100 + i, size)
                at = i % size
                wrong = i < size ? substr("CGTA", index("ACGT", substr(read, at + 1, 1)), 1) : "N"
                print ">" 100 + i "\n" substr(read, 1, at) wrong substr(read, at + 2)
            }
        }' >reads.fa
        expect_equal $((2 * size)) "$(records -f -U reads.fa "${options[@]}" | awk '$1 == $4 && /NM:i:1\t/' | wc -l)"
    done
}

run_tests "$@"
