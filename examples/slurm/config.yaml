# For Snakemake 7; later versions read config.v8+.yaml. Add your --account and --partition to sbatch.
cluster: >-
  mkdir -p logs && sbatch --parsable --job-name={rule} --output=logs/%x.%j.log
  --cpus-per-task={threads} --mem={resources.mem_mb} --time={resources.runtime}
cluster-status: job-status
cluster-cancel: scancel
jobs: 100
latency-wait: 60
keep-going: true
rerun-incomplete: true
