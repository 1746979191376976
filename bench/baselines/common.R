# Every baseline reads and writes with data.table on all CPUs, the fastest way that R users have.
library(data.table)
setDTthreads(0)
arguments <- commandArgs(TRUE)

read_matrix <- function(path) as.matrix(fread(path), rownames = 1)
write_table <- function(table) fwrite(table, "/dev/stdout", sep = "\t", quote = FALSE, na = "NA")
write_matrix <- function(values) write_table(as.data.table(values, keep.rownames = "gene"))

read_gmt <- function(path) {
  cells <- strsplit(readLines(path), "\t", fixed = TRUE)
  setNames(lapply(cells, \(line) line[-(1:2)]), vapply(cells, \(line) line[1], ""))
}
