/* Sets as plain lists of members, where only who belongs matters. Weights are left aside. */
#ifndef IMPORT_MEMBERSHIP_H
#define IMPORT_MEMBERSHIP_H

#include "io/collection.h"

/* Reads a table with a row for each `set` and `gene`, as pc1-score --genes writes. */
Collection membership_read(const char *path);

/* Makes one gene of those that differ only in letter case, in sets read without a universe. */
void membership_fold_case(Collection *collection);

#endif
