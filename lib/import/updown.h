/* Signed sets from pairs such as NAME_UP and NAME_DN. */
#ifndef IMPORT_UPDOWN_H
#define IMPORT_UPDOWN_H

#include "io/collection.h"

/* A pair becomes NAME, in the place of its first half; other sets stay as they are. Adds to
 * `summary` what was merged. */
Collection updown_merge(const Collection *sets, Buffer *summary);

#endif
