/* The significant rows of a result table, strongest first. */
#ifndef IO_HITS_H
#define IO_HITS_H

#include "io/table.h"

typedef struct {
    size_t row;
    Text name;
    double p, z; /* the smallest p; then the larger z_L1 and the name break ties */
} Hit;

typedef struct {
    Hit *hits; /* for the caller to free */
    size_t count;
} Hits;

/* A row counts when one of the listed columns is below alpha. Without a list, it counts when it has
 * a pattern or, in a table with no such column, when q or any q_* is. Adds the rule to `rule`. */
Hits hits_find(const Table *table, const char *list, double alpha, Buffer *rule);

#endif
