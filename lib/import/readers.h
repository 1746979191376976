/* The text files of other programs, each in a source file of its own. Those that take an Input read
 * it from its start, and close it. */
#ifndef IMPORT_READERS_H
#define IMPORT_READERS_H

#include "base/options.h"
#include "import/assay.h"

/* GCT, GEO, featureCounts or an annotated table. `flags` are as for matrix_read(). */
Assay import_table(Input *input, RoleRules rules, unsigned flags);

/* One sample's counts, from salmon, kallisto, RSEM, STAR or, in the plain dialect, htseq-count. The
 * request's `layer` names another column than the counts, or STAR's strand. */
Assay quant_read(Input *input, Dialect dialect, const AssayRequest *request);

/* The file of counts that one of those programs left in a folder, kept in `arena`; or nullptr. */
const char *quant_find_in(const char *folder, Arena *arena);

/* MaxQuant's proteinGroups.txt, or a matrix of DIA-NN's. Contaminants and decoys are left out, and
 * a zero is missing. A group is named by its first gene, or else its first protein. The request's
 * `layer` is what MaxQuant's columns start with; `drop` lists samples to leave out, or is nullptr.
 */
Assay proteins_read(Input *input, const AssayRequest *request, const char *drop);

/* 10x Genomics' matrix.mtx, features.tsv or genes.tsv, and barcodes.tsv, each gzipped or not. The
 * path is their folder or the .mtx file, whose prefix the others share. They are added to `paths`.
 */
bool tenx_is_at(const char *path);
Assay tenx_read(const char *path, GeneNaming naming, Paths *paths);

/* Gives an assay that is not finished, and whose values are not text. */
typedef Assay AssayReader(const char *path, void *context);

/* Reads each path in turn, and joins them by id, in the first one's order. A single column is
 * named after its file or folder; cells get that name before their own, and as the label `sample`.
 * Fails if the ids differ. One path of many columns is returned as it is. */
Assay join_assays(char *const *paths, size_t count, AssayReader *read, void *context);

#endif
