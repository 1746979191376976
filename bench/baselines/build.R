# usage: build.R GAF OBO
source("baselines/common.R")
notes <- fread(arguments[1], skip = 1, header = FALSE, sep = "\t", quote = "", select = c(3:5, 9),
               col.names = c("gene", "relation", "term", "aspect"))
notes <- unique(notes[!startsWith(relation, "NOT"), .(gene, term)])

lines <- readLines(arguments[2])
is_id <- startsWith(lines, "id: ")
ids <- substring(lines[is_id], 5)
term_names <- setNames(substring(lines[startsWith(lines, "name: ")], 7), ids)
is_link <- startsWith(lines, "is_a: ") | startsWith(lines, "relationship: part_of ")
links <- data.table(above = ids[cumsum(is_id)[is_link]],
                    parent = sub(".*(GO:[0-9]+).*", "\\1", lines[is_link]))

# Each term's ancestors, a generation at a time.
generations <- list(data.table(term = ids, above = ids))
while (nrow(last <- generations[[length(generations)]]) > 0)
  generations[[length(generations) + 1]] <- unique(
    links[last, .(term, above = parent), on = "above", nomatch = NULL, allow.cartesian = TRUE])
members <- unique(unique(rbindlist(generations))[notes, .(above, gene), on = "term", nomatch = NULL,
                                                 allow.cartesian = TRUE])
sets <- members[, .(genes = paste(gene, collapse = "\t")), above]
writeLines(paste(sets$above, term_names[sets$above], sets$genes, sep = "\t"))
