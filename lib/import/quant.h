/* One sample's counts, from salmon, kallisto, RSEM, STAR or htseq-count. */
#ifndef IMPORT_QUANT_H
#define IMPORT_QUANT_H

#include "import/assay.h"

/* The file of counts that one of these programs left in a folder, kept in `arena`; or NULL. */
const char *quant_find_in(const char *folder, Arena *arena);

/* Reads from the start of the input, and closes it. The request's `layer` names another column than
 * the counts, or STAR's strand. A plain dialect stands for htseq-count's. */
Assay quant_read(Input *input, Dialect dialect, const AssayRequest *request);

#endif
