#include "stats/linkage.h"

#include "base/memory.h"

#include <math.h>

static double *distances_of(const double *points, size_t count, size_t dimensions)
{
    double *distances = NEW(double, (count * count));
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++) {
            const double *a = points + i * dimensions, *b = points + j * dimensions;
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (size_t k = 0; k < dimensions; k++)
                sum += (a[k] - b[k]) * (a[k] - b[k]);
            distances[i * count + j] = distances[j * count + i] = sqrt(sum);
        }
    return distances;
}

/* Joins the nearest two of the `open` clusters, whose nodes are in `node_of`, and moves the last
 * cluster into the row that falls free. */
static TreeNode join_nearest(const Tree *tree, double *distances, size_t *node_of, size_t open)
{
    size_t count = tree->count, kept = 0, gone = 1, last = open - 1;
    double least = distances[count];
    for (size_t i = 1; i < open; i++)
        for (size_t j = 0; j < i; j++)
            if (distances[i * count + j] < least) {
                least = distances[i * count + j];
                gone = i;
                kept = j;
            }
    TreeNode join = {node_of[kept], node_of[gone], .height = least};
    join.leaves = tree->nodes[join.first].leaves + tree->nodes[join.second].leaves;
    double share = (double)tree->nodes[join.first].leaves / (double)join.leaves;
    for (size_t i = 0; i < open; i++)
        distances[kept * count + i] = distances[i * count + kept] =
            share * distances[kept * count + i] + (1 - share) * distances[gone * count + i];
    for (size_t i = 0; i < open; i++)
        distances[gone * count + i] = distances[i * count + gone] = distances[last * count + i];
    node_of[kept] = 2 * count - open;
    node_of[gone] = node_of[last];
    return join;
}

static void place_leaves(Tree *tree, size_t index, size_t start)
{
    TreeNode *node = &tree->nodes[index];
    if (index < tree->count) {
        tree->order[start] = index;
        node->place = (double)start + 0.5;
        return;
    }
    place_leaves(tree, node->first, start);
    place_leaves(tree, node->second, start + tree->nodes[node->first].leaves);
    node->place = (tree->nodes[node->first].place + tree->nodes[node->second].place) / 2;
}

Tree tree_build(const double *points, size_t count, size_t dimensions)
{
    Tree tree = {NEW(TreeNode, 2 * count), NEW(size_t, count), count};
    double *distances = distances_of(points, count, dimensions);
    size_t *node_of = NEW(size_t, count);
    for (size_t i = 0; i < count; i++) {
        node_of[i] = i;
        tree.nodes[i].leaves = 1;
    }
    for (size_t open = count; open > 1; open--)
        tree.nodes[2 * count - open] = join_nearest(&tree, distances, node_of, open);
    place_leaves(&tree, 2 * count - 2, 0);
    free(node_of);
    free(distances);
    return tree;
}

void tree_free(Tree *tree)
{
    free(tree->nodes);
    free(tree->order);
    *tree = (Tree){};
}
