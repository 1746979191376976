/* Cells chosen, or summed into samples, by their labels. */
#ifndef IMPORT_PSEUDOBULK_H
#define IMPORT_PSEUDOBULK_H

#include "import/assay.h"

/* Adds the columns of a sample sheet to the cells' labels, in place of any of the same names. */
void pseudobulk_add_sheet(Assay *assay, const char *path);

/* Keeps the cells that meet a condition: "type=B", "type=B,T" or "type!=B". */
void pseudobulk_select(Assay *assay, const char *condition);

/* Replaces the cells by a sum for each combination of the labels `by`, such as "donor,type", in the
 * order of their first cells. The labels that are left are those on which every sum's cells agree,
 * and `cells`, their number. Cells that lack one of `by` are left out. */
void pseudobulk_sum(Assay *assay, const char *by);

#endif
