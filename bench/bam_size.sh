#!/usr/bin/env bash
# bam_size.sh NVBOWTIE_ARGUMENT...: prints the size of nvBowtie's BAM, unsorted and sorted, as a
# percentage of what `samtools view -1` makes of the same records. Takes nvBowtie from PATH.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
for order in --reorder --sort; do
    nvBowtie --quiet "$@" $order -S "$folder/ours.bam"
    samtools view -1 -@ 4 -o "$folder/theirs.bam" "$folder/ours.bam"
    stat -c %s "$folder"/{ours,theirs}.bam | xargs | awk '{ printf "%.1f%% ", 100 * $1 / $2 }'
done
echo
