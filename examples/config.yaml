# For the Snakefile. Paths start from the folder where snakemake runs.
out: results
shards: 4

# For each job that computes. The memory, in MB, must hold the matrix.
threads: 2
mem_mb: 2000
runtime: 60 # minutes

# Delete a method's section to leave it out.
roma:
  matrix: data/myoblasts.tsv.gz
  sets: data/go-process.gmt.gz

md-gsa:
  ranks: data/ranks.tsv
  sets: data/go-process.gmt.gz

# As typed in a shell, such as "--min 15 --center standard".
options:
  pc1-score: ""
  null-grid: ""
  logit-gsa: ""
  bh-adjust: ""
  pattern-call: ""
