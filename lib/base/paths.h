/* The files of one run, checked so that none is overwritten while it is still wanted. */
#ifndef BASE_PATHS_H
#define BASE_PATHS_H

#include <stdbool.h>
#include <stddef.h>

/* Start from {0}. */
typedef struct {
    struct PathUse *uses;
    size_t count;
} Paths;

/* Each fails with a usage error if the path clashes with an earlier one. "-" is a standard stream.
 */
void paths_add_input(Paths *paths, const char *path);
void paths_add_output(Paths *paths, const char *path);

void paths_free(Paths *paths);

#endif
