/* Average-linkage clustering, and its dendrogram. */
#ifndef VIEW_TREE_H
#define VIEW_TREE_H

#include "view/svg.h"

/* The time is cubic in the leaves. */
enum { TREE_MOST_LEAVES = 600 };

/* Nodes 0 to count - 1 are the leaves, and the joins follow from the lowest. */
typedef struct {
    struct TreeNode {
        size_t first, second, leaves;
        double height, place; /* `place` is along the leaves, from 0 to count */
    } * nodes;
    size_t *order; /* of the leaves */
    size_t count;
} Tree;

/* Joins the rows of `points` by their Euclidean distances. count > 0. */
Tree tree_build(const double *points, size_t count, size_t dimensions);
void tree_free(Tree *tree);

/* The leaves are along the bottom of the box, or sideways, along its right. */
void tree_draw(Buffer *out, const Tree *tree, Box box, bool sideways);

#endif
