#include "stats/graph.h"

#include "base/memory.h"

#include <math.h>

enum { SWEEPS = 200 };

constexpr double GOLDEN_ANGLE = 2.39996322972865;

/* Floyd and Warshall's. */
static void find_shortest_paths(double *lengths, size_t count)
{
    for (size_t via = 0; via < count; via++)
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < count && isfinite(lengths[i * count + via]); j++)
                lengths[i * count + j] = fmin(lengths[i * count + j],
                                              lengths[i * count + via] + lengths[via * count + j]);
}

/* To the mean, weighted by 1 / d^2, of the places that are at distance d from each other node. */
static void move_node(GraphNode *nodes, size_t count, size_t i, const double *distances)
{
    double x = 0, y = 0, total = 0;
    for (size_t j = 0; j < count; j++) {
        if (j == i || !isfinite(distances[j]))
            continue;
        double dx = nodes[i].x - nodes[j].x, dy = nodes[i].y - nodes[j].y;
        double stretch = distances[j] / fmax(sqrt(dx * dx + dy * dy), 1e-9);
        double weight = 1 / (distances[j] * distances[j]);
        x += weight * (nodes[j].x + stretch * dx);
        y += weight * (nodes[j].y + stretch * dy);
        total += weight;
    }
    if (total > 0) {
        nodes[i].x = x / total;
        nodes[i].y = y / total;
    }
}

GraphNode *graph_layout(double *lengths, size_t count)
{
    find_shortest_paths(lengths, count);
    GraphNode *nodes = NEW(GraphNode, count);
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (first < i && !isfinite(lengths[i * count + first]))
            first++;
        double radius = first == i ? 0 : lengths[i * count + first];
        nodes[i] = (GraphNode){radius * cos(GOLDEN_ANGLE * (double)i),
                               radius * sin(GOLDEN_ANGLE * (double)i), first};
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t i = 0; i < count; i++)
            move_node(nodes, count, i, lengths + i * count);
    return nodes;
}
