# For Snakemake 7. Add your cluster's --partition and --account to the command.
cluster: >-
  sbatch --parsable --job-name=nvbio-{rule} --cpus-per-task={threads} --mem={resources.mem_mb}M
  --gres=gpu:{resources.gpu} --time=120 --output=.snakemake/log/slurm-%j.out
cluster-status: status.sh
cluster-cancel: scancel
jobs: 100
latency-wait: 60
