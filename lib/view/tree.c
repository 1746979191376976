#include "view/tree.h"

#include <math.h>

typedef struct TreeNode Node;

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
static Node join_nearest(const Tree *tree, double *distances, size_t *node_of, size_t open)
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
    Node join = {node_of[kept], node_of[gone], .height = least};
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
    Node *node = &tree->nodes[index];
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
    Tree tree = {NEW(Node, 2 * count), NEW(size_t, count), count};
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
    *tree = (Tree){0};
}

void tree_draw(Buffer *out, const Tree *tree, Box box, bool sideways)
{
    double width = box.right - box.left, height = box.bottom - box.top;
    for (size_t i = tree->count; i + 1 < 2 * tree->count; i++) {
        const Node *join = &tree->nodes[i], *root = &tree->nodes[2 * tree->count - 2];
        const Node *a = &tree->nodes[join->first], *b = &tree->nodes[join->second];
        Point bracket[] = {{a->place, a->height},
                           {a->place, join->height},
                           {b->place, join->height},
                           {b->place, b->height}};
        for (Point *at = bracket; at < bracket + COUNT_OF(bracket); at++) {
            double along = at->x / (double)tree->count;
            double up = root->height > 0 ? at->y / root->height : 0;
            *at = sideways ? (Point){box.right - up * width, box.top + along * height}
                           : (Point){box.left + along * width, box.bottom - up * height};
        }
        svg_path(out, bracket, COUNT_OF(bracket), (Paint){.stroke = COLOR_NOTE, .width = 0.6});
    }
}
