#!/usr/bin/env Rscript
# Writes the influenza challenge study (Huang et al. 2011) and KEGG's pathways, both from Debian's
# r-bioc-qusage, in the current folder.
data("fluExample", "GeneSets", package = "qusage")
save <- \(table, name) write.table(table, name, sep = "\t", quote = FALSE, row.names = FALSE)
save(data.frame(gene = rownames(eset.full), signif(eset.full, 7), check.names = FALSE), "flu.tsv")
save(with(flu.meta, data.frame(sample = SampleID, subject = Subject, hours = Hours, outcome = Condition)),
     "flu-samples.tsv")
writeLines(paste(names(MSIG.geneSets), "", sapply(MSIG.geneSets, paste, collapse = "\t"), sep = "\t"),
           "kegg.gmt")
