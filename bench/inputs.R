#!/usr/bin/env Rscript
# Writes the benchmark's real inputs from Debian's data packages.
# usage, from the top of the source tree: bench/inputs.R FOLDER
source("examples/hsmm.R")
folder <- commandArgs(TRUE)[1]
inside <- function(name) file.path(folder, name)
table_of <- AnnotationDbi::toTable

hsmm <- hsmm_load(least_cells = 10)
write_matrix(round(hsmm$expression, 4), inside("hsmm.tsv"))
write_rows(hsmm$samples, inside("samples.tsv"))
write_matrix(hsmm_ranks(hsmm), inside("ranks.tsv"))
write_gmt(go_process_sets(), inside("go.gmt"))

data("ALL", package = "ALL")
write_matrix(signif(Biobase::exprs(ALL), 7), inside("all.tsv"))

symbol <- unlist(AnnotationDbi::as.list(org.Hs.eg.db::org.Hs.egSYMBOL))
ensembl <- table_of(org.Hs.eg.db::org.Hs.egENSEMBL)
ensembl <- ensembl[!duplicated(ensembl$ensembl_id), ]
write_rows(data.frame(ensembl = ensembl$ensembl_id, symbol = symbol[ensembl$gene_id]),
           inside("ensembl.tsv"))

# Every direct human annotation, as GAF 2.2.
notes <- table_of(org.Hs.eg.db::org.Hs.egGO)
write_lines(c("!gaf-version: 2.2", paste(
  "NCBIGene", notes$gene_id, symbol[notes$gene_id],
  c(BP = "involved_in", MF = "enables", CC = "located_in")[notes$Ontology], notes$go_id,
  "GO_REF:0000024", notes$Evidence, "", c(BP = "P", MF = "F", CC = "C")[notes$Ontology],
  unlist(AnnotationDbi::as.list(org.Hs.eg.db::org.Hs.egGENENAME))[notes$gene_id], "", "protein",
  "taxon:9606", "20220701", "GO_Central", "", "", sep = "\t")), inside("go.gaf"))

# The whole ontology, as OBO 1.2.
terms <- table_of(GO.db::GOTERM)[-1]
terms <- terms[terms$go_id != "all", ]
links <- do.call(rbind, lapply(c(GO.db::GOBPPARENTS, GO.db::GOMFPARENTS, GO.db::GOCCPARENTS),
                               \(map) setNames(table_of(map), c("child", "parent", "kind"))))
links <- links[links$parent != "all", ]
quoted <- function(text) paste0('"', gsub('"', "'", text), '"')
tagged <- function(id, tag, value, present = TRUE) data.frame(id, line = paste0(tag, value))[present, ]
lines <- unique(rbind(
  tagged(terms$go_id, "\n[Term]\nid: ", terms$go_id),
  tagged(terms$go_id, "name: ", terms$Term),
  tagged(terms$go_id, "namespace: ", c(BP = "biological_process", MF = "molecular_function",
                                       CC = "cellular_component")[terms$Ontology]),
  tagged(terms$go_id, "alt_id: ", terms$Secondary, !is.na(terms$Secondary)),
  tagged(terms$go_id, "def: ", paste(quoted(terms$Definition), "[]"), !is.na(terms$Definition)),
  tagged(terms$go_id, "synonym: ", paste(quoted(terms$Synonym), "EXACT []"), !is.na(terms$Synonym)),
  tagged(links$child, ifelse(links$kind %in% c("isa", "is_a"), "is_a: ",
                             paste0("relationship: ", gsub(" ", "_", links$kind), " ")),
         links$parent)))
write_lines(c("format-version: 1.2", "ontology: go", lines$line[order(lines$id, method = "radix")]),
            inside("go.obo"))
