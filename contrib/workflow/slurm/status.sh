#!/usr/bin/env bash
# Tells Snakemake how a job stands, or it would wait for ever for one that Slurm has ended. Not every
# cluster has sacct, and squeue remembers a job for some minutes.
case $(LC_ALL=C squeue --noheader --states=all --format=%T --jobs="${1%%;*}" 2>&1) in
COMPLETED) echo success ;;
BOOT_FAIL | CANCELLED | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | PREEMPTED | TIMEOUT | *'Invalid job id'*) echo failed ;;
*) echo running ;;
esac
