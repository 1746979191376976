# For the Snakefile. Paths start from the folder where snakemake runs.
out: results
shards: 4

# For each job. The memory, in MB, must hold the matrix.
threads: 2
mem_mb: 2000
runtime: 60 # minutes

# Any options of the command: a list repeats one, and true gives a flag. Delete a method's section
# to leave it out.
roma:
  matrix: data/myoblasts.tsv.gz
  sets: data/go-process.gmt.gz
  samples: data/samples.tsv

# More options of roma, which can change without a new null.
groups:
  by: hours
  contrast: ["T24,T0", "T72,T0"]

md-gsa:
  ranks: data/ranks.tsv
  sets: data/go-process.gmt.gz

# For single stages, as typed in a shell, such as "--method by".
options:
  pc1-score: ""
  null-grid: ""
  logit-gsa: ""
  bh-adjust: ""
  pattern-call: ""
