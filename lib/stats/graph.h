/* Places the nodes of a small graph in the plane. */
#ifndef STATS_GRAPH_H
#define STATS_GRAPH_H

#include <stddef.h>

typedef struct {
    double x, y;
    size_t component; /* the first node that it is connected to, perhaps itself */
} GraphNode;

/* `lengths` is count x count, with infinity where there is no edge, and is overwritten. Each
 * connected component is laid out on its own around the origin, by stress majorisation (Gansner,
 * Koren and North 2004). The time is cubic in the count. The caller frees the nodes. */
GraphNode *graph_layout(double *lengths, size_t count);

#endif
