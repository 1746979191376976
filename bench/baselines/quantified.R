# usage: quantified.R PROGRAM FOLDER [GTF]
source("baselines/common.R")
program <- arguments[1]
files <- list.files(arguments[2], full.names = TRUE, recursive = TRUE)
names(files) <- sub(".*/(S[0-9]+).*", "\\1", files)
if (program %in% c("star", "htseq")) {
  tables <- lapply(files, \(file) fread(file, header = FALSE)[!startsWith(V1, "N_")])
  counts <- sapply(tables, \(table) table[[ncol(table)]])
  rownames(counts) <- tables[[1]][[1]]
} else {
  map <- NULL
  if (length(arguments) > 2) {
    attributes <- fread(arguments[3], header = FALSE, quote = "")[V3 == "transcript", V9]
    value <- \(key) sub(paste0(".*", key, ' "([^"]*)".*'), "\\1", attributes, perl = TRUE)
    map <- data.frame(value("transcript_id"), value("gene_name"))
  }
  counts <- tximport::tximport(files, program, tx2gene = map, txIn = program != "rsem",
                               txOut = program != "rsem" && is.null(map), dropInfReps = TRUE,
                               importer = \(file) fread(file, data.table = FALSE))$counts
}
write_matrix(counts)
