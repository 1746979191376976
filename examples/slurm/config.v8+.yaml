# For Snakemake 8 and later, with snakemake-executor-plugin-slurm.
executor: slurm
jobs: 100
latency-wait: 60
keep-going: true
rerun-incomplete: true
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
