/* Hierarchical clustering by average linkage (UPGMA). */
#ifndef STATS_LINKAGE_H
#define STATS_LINKAGE_H

#include <stddef.h>

/* The time is cubic in the leaves. */
enum { TREE_MOST_LEAVES = 600 };

typedef struct {
    size_t first, second, leaves;
    double height, place; /* `place` is along the leaves, from 0 to count */
} TreeNode;

/* Nodes 0 to count - 1 are the leaves, and the joins follow from the lowest. */
typedef struct {
    TreeNode *nodes;
    size_t *order; /* of the leaves */
    size_t count;
} Tree;

/* Joins the rows of `points` by their Euclidean distances. count > 0. */
Tree tree_build(const double *points, size_t count, size_t dimensions);
void tree_free(Tree *tree);

#endif
