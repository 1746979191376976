/* CLS, the phenotype labels of GSEA and GenePattern: categorical or #numeric. */
#ifndef IMPORT_CLS_H
#define IMPORT_CLS_H

#include "import/labels.h"

/* GenePattern gives label 0 the first class name; GSEA gives it to the label that comes first.
 * CLS_AGREED refuses a file on which the two differ. */
typedef enum { CLS_AGREED, CLS_BY_NUMBER, CLS_BY_APPEARANCE } ClsOrder;

/* Sets the column `class`, or one for each numeric profile, in place of any of the same name. Fails
 * unless it has `samples` labels. */
void cls_read(const char *path, size_t samples, ClsOrder order, Labels *labels);

#endif
