# The myoblast data of Trapnell et al. (2014) and GO's process terms, from Debian's packages:
# r-bioc-hsmmsinglecell, r-bioc-org.hs.eg.db, r-bioc-go.db and r-bioc-limma.
# The example data and the benchmark's inputs are both cut with these functions.

# log2(FPKM + 1) of the genes at FPKM >= 1 in `least_cells` cells, one row per symbol.
hsmm_load <- function(least_cells) {
  parts <- new.env()
  data("HSMM_expr_matrix", "HSMM_gene_annotation", "HSMM_sample_sheet",
       package = "HSMMSingleCell", envir = parts)
  fpkm <- parts$HSMM_expr_matrix
  rownames(fpkm) <- as.character(parts$HSMM_gene_annotation$gene_short_name)
  fpkm <- fpkm[rowSums(fpkm >= 1) >= least_cells, ]
  sheet <- parts$HSMM_sample_sheet
  list(expression = log2(fpkm[!duplicated(rownames(fpkm)), ] + 1),
       samples = data.frame(sample = colnames(fpkm), hours = paste0("T", sheet$Hours),
                            media = sheet$Media, pseudotime = round(sheet$Pseudotime, 2)))
}

# Moderated t of each later time against 0 h, and the mean.
hsmm_ranks <- function(hsmm) {
  design <- model.matrix(~hours, hsmm$samples)
  t <- limma::eBayes(limma::lmFit(hsmm$expression, design))$t[, -1]
  colnames(t) <- sub("hours", "", colnames(t))
  signif(cbind(t[, c("T24", "T72", "T48")], mean = rowMeans(hsmm$expression)), 6)
}

# Each process term's symbols, with those of its descendants.
go_process_sets <- function() {
  genes <- AnnotationDbi::toTable(org.Hs.eg.db::org.Hs.egGO2ALLEGS)
  genes <- genes[genes$Ontology == "BP", ]
  symbol <- unlist(AnnotationDbi::as.list(org.Hs.eg.db::org.Hs.egSYMBOL))
  lapply(split(unname(symbol[genes$gene_id]), genes$go_id), \(x) sort(unique(x), method = "radix"))
}

write_lines <- function(lines, path) {
  file <- if (endsWith(path, ".gz")) gzfile(path, "w", compression = 9) else file(path, "w")
  writeLines(lines, file)
  close(file)
}

write_rows <- function(table, path) {
  rows <- do.call(paste, c(unname(as.list(table)), sep = "\t"))
  write_lines(c(paste(names(table), collapse = "\t"), rows), path)
}

write_matrix <- function(values, path) {
  write_rows(data.frame(gene = rownames(values), values, check.names = FALSE), path)
}

write_gmt <- function(sets, path, descriptions = AnnotationDbi::Term(GO.db::GOTERM)[names(sets)]) {
  members <- vapply(sets, paste, "", collapse = "\t")
  write_lines(paste(names(sets), descriptions, members, sep = "\t"), path)
}
